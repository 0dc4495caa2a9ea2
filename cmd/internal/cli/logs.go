package cli

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"github.com/tidwall/gjson"

	"sentinel/cmd/internal/screen"
	"sentinel/internal/text"
	"sentinel/internal/timer"
	"sentinel/orchestrator/control"
	"sentinel/orchestrator/core"
)

type logsOptions struct {
	follow, json, all bool
	run, limit        int
}

// terminalLines is how much of a transcript a terminal gets by default.
const terminalLines = 1000

func (a *app) logsCommand() *cobra.Command {
	var o logsOptions
	cmd := a.onSignal(&cobra.Command{
		Use:   "logs SIGNAL",
		Short: "Print an agent's transcript",
		Long:  "Print the transcript of a signal's latest run: its last 1000 lines on a terminal, and\nall of it when piped.",
		Example: `  sentinel logs 42 --follow
  sentinel logs 42 --run 1 | less`,
		Args: cobra.ExactArgs(1),
	}, func(ctx context.Context, t target, _ []string) error { return a.logs(ctx, t, o) })
	cmd.Flags().BoolVarP(&o.follow, "follow", "f", false, "keep printing until the run ends, and wait for one that is about to start")
	cmd.Flags().Var((*positive)(&o.run), "run", "the signal's `N`th run, counted over all its attempts and rounds")
	cmd.Flags().BoolVar(&o.json, "json", false, "print a JSON object per line")
	limitFlags(cmd, &o.limit, &o.all, "print the last `N` lines")
	return cmd
}

func (a *app) logs(ctx context.Context, t target, o logsOptions) error {
	for o.follow && t.Runs == 0 && t.Active() {
		if err := errors.Join(timer.Sleep(ctx, followInterval), t.again(ctx)); err != nil {
			return err
		}
	}
	if o.run = cmp.Or(o.run, t.Runs); o.run < 1 || o.run > t.Runs {
		return fmt.Errorf("%s is %s, and has had %s; see `sentinel show %[1]s`", t.ID, t.Phase, count(t.Runs, "run"))
	}
	if !o.all && screen.Of(a.out).Terminal() {
		o.limit = cmp.Or(o.limit, terminalLines)
	}
	id := core.RunID(t.ID, o.run)
	path, err := control.Transcript.Call(ctx, t.dir, id)
	if err != nil {
		return err
	}
	for offset := int64(0); ; {
		live := t.Live != nil && t.Live.ID == id
		offset, err = a.printFrom(path, offset, o, id)
		switch {
		case errors.Is(err, fs.ErrNotExist) && !live:
			return fmt.Errorf("%s has no transcript: its agent never started, or the transcript is past its retention; see `sentinel show %s`", id, t.ID)
		case err != nil && !errors.Is(err, fs.ErrNotExist):
			return err
		case !live || !o.follow || timer.Sleep(ctx, followInterval) != nil:
			return nil
		}
		if err := t.again(ctx); err != nil && ctx.Err() == nil {
			return err
		}
	}
}

// printFrom returns the offset at which to go on. The limit holds only at the start.
func (a *app) printFrom(path string, offset int64, o logsOptions, run string) (int64, error) {
	file, err := os.Open(path)
	if err != nil {
		return offset, err
	}
	defer file.Close()
	if offset == 0 && o.limit > 0 {
		if offset, err = startOfLast(file, o.limit); err != nil {
			return 0, err
		}
		if offset > 0 {
			a.hint("These are the last %s; --limit N or --all prints more.", count(o.limit, "line"))
		}
	}
	if _, err := file.Seek(offset, io.SeekStart); err != nil {
		return offset, err
	}
	var n int64
	switch {
	case o.json:
		start := gjson.AppendJSONString([]byte(`{"run":`), run)
		start = append(start, `,"text":`...)
		n, err = copyLines(screen.JSON(a.out), file, func(out []byte, line string) []byte {
			return append(gjson.AppendJSONString(append(out, start...), line), "}\n"...)
		})
	case screen.Of(a.out).Terminal():
		// The runner has cleaned it, but a fleet's transcript was written elsewhere.
		n, err = copyLines(a.out, file, func(out []byte, line string) []byte { return append(append(out, text.Terminal(line)...), '\n') })
	default:
		n, err = io.Copy(a.out, file)
	}
	return offset + n, err
}

const chunkBytes = 256 << 10

// copyLines writes whole lines at a time, and returns how many bytes it read.
func copyLines(w io.Writer, r io.Reader, add func(out []byte, line string) []byte) (read int64, _ error) {
	var out []byte
	for lines := bufio.NewReaderSize(r, chunkBytes); ; {
		line, err := lines.ReadString('\n')
		if read += int64(len(line)); line != "" {
			out = add(out, strings.TrimSuffix(line, "\n"))
		}
		if err != nil || len(out) > chunkBytes {
			if _, err := w.Write(out); err != nil {
				return read, err
			}
			out = out[:0]
		}
		if errors.Is(err, io.EOF) {
			return read, nil
		} else if err != nil {
			return read, err
		}
	}
}

// startOfLast returns the offset of a file's last n lines, and reads only those.
func startOfLast(file *os.File, n int) (int64, error) {
	size, err := file.Seek(0, io.SeekEnd)
	if err != nil {
		return 0, err
	}
	buffer := make([]byte, chunkBytes)
	for end := size - 1; end > 0; end -= chunkBytes { // the last byte starts no line
		start := max(end-chunkBytes, 0)
		chunk := buffer[:end-start]
		if _, err := file.ReadAt(chunk, start); err != nil {
			return 0, err
		}
		for at := bytes.LastIndexByte(chunk, '\n'); at >= 0; at = bytes.LastIndexByte(chunk[:at], '\n') {
			if n--; n == 0 {
				return start + int64(at) + 1, nil
			}
		}
	}
	return 0, nil
}
