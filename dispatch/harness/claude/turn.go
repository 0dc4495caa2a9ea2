package claude

import (
	"bufio"
	"context"
	"io"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"sentinel/dispatch/harness"
	"sentinel/dispatch/process"
	"sentinel/dispatch/verdict"
)

const (
	// gateWait bounds the wait for the gate's first sign of life, beyond the time
	// that its hooks may take.
	gateWait = time.Minute
	// exitWait is how long a process that has been told to end may take to
	// report its cost and save its session.
	exitWait = 3 * time.Second
	// maxEvent cuts an event that carries, say, a whole image. Its head still
	// says what it is.
	maxEvent = 4 << 20
)

func (c *conversation) Take(ctx context.Context, turn harness.Turn) harness.Result {
	running, kill := context.WithCancel(context.WithoutCancel(ctx))
	defer kill()
	cmd := c.Command(running, c.argv(turn.BudgetUSD)...)
	cmd.Env = append(cmd.Env, c.environ()...)
	output, outputEnd := io.Pipe()
	complaints := process.NewOutput(0, 8<<10)
	cmd.Stdout, cmd.Stderr = outputEnd, io.MultiWriter(turn.Transcript, complaints)
	stdin, err := cmd.StdinPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return harness.Faulted(verdict.Launch, "start claude: "+err.Error())
	}
	defer func() { c.resume = true }()
	go func() {
		_ = cmd.Wait()
		outputEnd.Close()
	}()
	lines := make(chan string)
	go readLines(output, lines)

	s := &stream{conversation: c, Turn: turn, in: newInput(stdin)}
	defer s.in.close()
	var (
		gateLive <-chan struct{}
		inbox    = turn.Messages
		overdue  <-chan time.Time
		stop     = ctx.Done()
		gateLate = time.After(gateWait + c.Policy.HookTimeout())
	)
	for {
		select {
		case line, open := <-lines:
			if !open {
				// The last line is the cause; a warning may come before it.
				complaint := strings.TrimSpace(complaints.String())
				complaint = complaint[strings.LastIndexByte(complaint, '\n')+1:]
				return s.outcome(ctx.Err() != nil, cmd.ProcessState.String(), complaint)
			}
			c.Beat()
			s.handle(gjson.Parse(line))
		case <-gateLive:
			s.prompted, gateLate = true, nil
			s.in.say(s.Prompt)
		case <-gateLate:
			s.abort(harness.Faulted(verdict.Gate, gateSilent))
		case m := <-inbox:
			s.pass(m)
		case <-stop:
			stop, inbox, overdue = nil, nil, time.After(exitWait)
			s.stop()
		case <-overdue:
			kill()
		}
		gateLive = nil
		switch {
		case s.in.closed && overdue == nil:
			inbox, overdue = nil, time.After(s.patience())
		case !s.in.closed && s.hooked && !s.prompted:
			gateLive = c.GateLive
		}
	}
}

func (s *stream) pass(m harness.Message) {
	switch {
	case s.prompted:
		if m.Interrupt {
			s.in.control("interrupt")
		}
		s.in.say(m.Text)
	case !m.Interrupt: // before the prompt, there is no call to interrupt
		s.Prompt += "\n\n" + m.Text
	}
}

// patience is how long the process may live on once its input is closed. After
// a turn that ran to its end, the hooks of the session's end are still to come.
func (s *stream) patience() time.Duration {
	if s.stopped {
		return exitWait
	}
	return exitWait + s.Policy.HookTimeout()
}

func readLines(r io.Reader, lines chan<- string) {
	defer close(lines)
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
			lines <- string(line)
			line = line[:0]
		}
	}
}
