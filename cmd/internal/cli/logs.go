package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/spf13/cobra"

	"sentinel/orchestrator/core"
)

type logsOptions struct {
	follow bool
	run    int
}

func (a *app) logsCommand() *cobra.Command {
	var o logsOptions
	cmd := &cobra.Command{
		Use:   "logs SIGNAL",
		Short: "Print an agent's transcript",
		Long:  "Print the transcript of a signal's latest run.\n\n" + addressHelp,
		Example: `  sentinel logs 42 --follow
  sentinel logs 42 --run 1`,
		Args: cobra.ExactArgs(1),
		RunE: onSignal(func(ctx context.Context, t target, _ []string) error { return a.logs(ctx, t, o) }),
	}
	cmd.Flags().BoolVarP(&o.follow, "follow", "f", false, "keep printing until the run ends")
	cmd.Flags().IntVar(&o.run, "run", 0, "the signal's `N`th run, counted over all its attempts and rounds")
	return cmd
}

func (a *app) logs(ctx context.Context, t target, o logsOptions) error {
	if o.run == 0 {
		o.run = t.Runs
	}
	if o.run < 1 || o.run > t.Runs {
		return fmt.Errorf("%s is %s, and has had %d runs", t.ID, t.Phase, t.Runs)
	}
	pool, err := runs(t.dir)
	if err != nil {
		return err
	}
	defer pool.Close()
	id := core.RunID(t.ID, o.run)
	for sig, offset := t.Signal, int64(0); ; {
		live := sig.Live != nil && sig.Live.ID == id
		n, err := copyFrom(a.out, pool.LogPath(id), offset)
		switch offset += n; {
		case errors.Is(err, fs.ErrNotExist) && !live:
			return fmt.Errorf("%s has no transcript: its agent never started, or the transcript is past its retention; see `sentinel events %s`", id, t.ID)
		case err != nil && !errors.Is(err, fs.ErrNotExist):
			return err
		case !live || !o.follow || wait(ctx, followInterval) != nil:
			return nil
		}
		if sig, err = find(ctx, t.dir, t.ID); err != nil {
			return err
		}
	}
}

func copyFrom(out io.Writer, path string, offset int64) (int64, error) {
	file, err := os.Open(path)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	if _, err := file.Seek(offset, io.SeekStart); err != nil {
		return 0, err
	}
	return io.Copy(out, file)
}
