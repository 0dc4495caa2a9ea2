package harness

import (
	"bufio"
	"fmt"
	"io"
	"os/exec"
	"strings"

	"github.com/tidwall/gjson"

	"sentinel/dispatch/process"
)

const (
	// maxEvent cuts an event that carries, say, a whole image. Its head still
	// says what it is.
	maxEvent = 4 << 20
	// shownLines is how much of a tool's input or output is shown. Cuts fall between
	// lines, so that a secret is either whole, and masked, or absent.
	shownLines = 8
)

// Stream is a running program that prints one JSON event to a line.
type Stream struct {
	// Events must be read until it is closed, by when the program has been waited for.
	Events     <-chan gjson.Result
	complaints *process.Output
}

// StartStream starts cmd, with its stderr going to the transcript.
func StartStream(cmd *exec.Cmd, transcript io.Writer) (Stream, error) {
	output, outputEnd := io.Pipe()
	events := make(chan gjson.Result)
	s := Stream{events, process.NewOutput(0, 8<<10)}
	cmd.Stdout, cmd.Stderr = outputEnd, io.MultiWriter(transcript, s.complaints)
	if err := cmd.Start(); err != nil {
		return s, err
	}
	go func() {
		_ = cmd.Wait()
		outputEnd.Close()
	}()
	go readEvents(output, events)
	return s, nil
}

// Complaint returns the last line of stderr. That is the cause of a crash; a
// warning may come before it.
func (s Stream) Complaint() string {
	complaint := strings.TrimSpace(s.complaints.String())
	return complaint[strings.LastIndexByte(complaint, '\n')+1:]
}

func readEvents(r io.Reader, events chan<- gjson.Result) {
	defer close(events)
	buffered := bufio.NewReaderSize(r, 64<<10)
	var line []byte
	for {
		part, more, err := buffered.ReadLine()
		if err != nil {
			return
		}
		if len(line) < maxEvent {
			line = append(line, part...)
		}
		if !more {
			events <- gjson.ParseBytes(line)
			line = line[:0]
		}
	}
}

// ShowCall writes a tool call for people to read.
func ShowCall(w io.Writer, tool, subject, workspace string) {
	excerpt(w, "> "+tool+": ", strings.ReplaceAll(subject, workspace+"/", ""))
}

// ShowReply writes the start of a tool's reply.
func ShowReply(w io.Writer, content string, failed bool) {
	if failed {
		excerpt(w, "  ! ", content)
	} else {
		excerpt(w, "    ", content)
	}
}

// Subject picks the argument that says most about a call.
func Subject(input gjson.Result) string {
	for _, field := range []string{"command", "file_path", "pattern", "url", "summary"} {
		if value := input.Get(field).Str; value != "" {
			return value
		}
	}
	return input.Raw
}

func excerpt(w io.Writer, lead, content string) {
	if content = strings.TrimSpace(content); content == "" {
		return
	}
	lines := strings.SplitN(content, "\n", shownLines+1)
	if len(lines) > shownLines {
		lines[shownLines] = fmt.Sprintf("(%d more lines)", strings.Count(lines[shownLines], "\n")+1)
	}
	fmt.Fprintln(w, lead+strings.Join(lines, "\n    "))
}
