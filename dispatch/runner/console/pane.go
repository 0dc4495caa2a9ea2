package console

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"golang.org/x/term"
)

const (
	ctrlC = 0x03
	ctrlD = 0x04
	ctrlU = 0x15
)

// Pane takes over the process's terminal. What is written to the result appears
// above a prompt, and each line entered there goes to typed, whose error is shown.
func Pane(typed func(line string) error) io.Writer {
	// Raw mode also keeps Ctrl-C, which people press to leave, from ending a run.
	fd := int(os.Stdin.Fd())
	if _, err := term.MakeRaw(fd); err != nil {
		return os.Stdout
	}
	keys := &keyboard{}
	terminal := term.NewTerminal(struct {
		io.Reader
		io.Writer
	}{keys, os.Stdout}, "say> ")
	keys.hint = terminal

	resized := make(chan os.Signal, 1)
	resized <- syscall.SIGWINCH
	signal.Notify(resized, syscall.SIGWINCH)
	go func() {
		for range resized {
			if width, height, err := term.GetSize(fd); err == nil {
				_ = terminal.SetSize(width, height)
			}
		}
	}()
	go func() {
		for {
			line, err := terminal.ReadLine()
			if err != nil && !errors.Is(err, term.ErrPasteIndicator) {
				return
			}
			if strings.TrimSpace(line) == "" {
				continue
			}
			if err := typed(line); err != nil {
				fmt.Fprintln(terminal, "Not sent:", err)
			}
		}
	}()
	return terminal
}

// keyboard turns the keys that would end the line editor into "clear the line".
type keyboard struct{ hint io.Writer }

func (k *keyboard) Read(p []byte) (int, error) {
	n, err := os.Stdin.Read(p)
	if bytes.IndexByte(p[:n], ctrlC) >= 0 {
		fmt.Fprintln(k.hint, "Press Ctrl-b d to leave; the run goes on.")
	}
	for i, key := range p[:n] {
		if key == ctrlC || key == ctrlD {
			p[i] = ctrlU
		}
	}
	return n, err
}
