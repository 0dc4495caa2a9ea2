package cli

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"sentinel/ledger"
	"sentinel/orchestrator/control"
	"sentinel/orchestrator/journal"
	"sentinel/orchestrator/statedir"
)

func (a *app) ledgerCommand() *cobra.Command {
	sub := func(use, short, example string, args int, run func(context.Context, statedir.Dir, []string) error) *cobra.Command {
		return &cobra.Command{
			Use: use, Short: short, Example: "  sentinel ledger " + example, Args: cobra.ExactArgs(args),
			RunE: func(cmd *cobra.Command, args []string) error {
				dir, err := stateDir(cmd.Context())
				if err != nil {
					return err
				}
				return run(cmd.Context(), dir, args)
			},
		}
	}
	return parent("ledger", "Check, back up, export or import the ledger",
		sub("verify", "Check every event, and that replay gives the stored state", "verify", 0, a.verifyLedger),
		sub("backup FILE", "Copy the ledger to a new file, even while the daemon runs", "backup ledger-copy.db", 1, a.backUpLedger),
		sub("export", "Print every event as JSON lines", "export >ledger.jsonl", 0, a.exportLedger),
		sub("import FILE", "Build a ledger from an export; - is standard input", "import ledger.jsonl", 1, a.importLedger),
	)
}

func (a *app) verifyLedger(ctx context.Context, dir statedir.Dir, _ []string) error {
	tally, err := control.Verify.Call(ctx, dir, control.None{})
	if err == nil {
		fmt.Fprintf(a.out, "ok: %d events of %d signals, and replay gives the stored state\n", tally.Events, tally.Signals)
	}
	return err
}

func (a *app) backUpLedger(ctx context.Context, dir statedir.Dir, args []string) error {
	path, err := filepath.Abs(args[0])
	if err != nil {
		return err
	}
	if _, err := control.Backup.Call(ctx, dir, path); err != nil {
		return err
	}
	fmt.Fprintf(a.out, "Wrote %s. To restore it, stop sentinel and copy it to %s.\n", path, dir.Ledger())
	return nil
}

// errEnough ends an export at the event that its header promised.
var errEnough = errors.New("enough")

func (a *app) exportLedger(ctx context.Context, dir statedir.Dir, _ []string) error {
	snap, err := control.State.Call(ctx, dir, 0)
	if err != nil {
		return err
	}
	out := bufio.NewWriter(a.out)
	lines := json.NewEncoder(out)
	if err := lines.Encode(journal.Header{Format: ledger.Format, Events: snap.State.Seq}); err != nil {
		return err
	}
	_, err = eachEvent(ctx, dir, control.Page{}, func(entry journal.Entry) error {
		if entry.Seq > snap.State.Seq {
			return errEnough
		}
		return lines.Encode(entry)
	})
	if err != nil && !errors.Is(err, errEnough) {
		return err
	}
	return out.Flush()
}

func (a *app) importLedger(_ context.Context, dir statedir.Dir, args []string) error {
	lock, err := dir.Lock("sentinel ledger import")
	if err != nil {
		return err
	}
	defer lock.Close()
	if _, err := os.Lstat(dir.Ledger()); err == nil {
		return fmt.Errorf("%s exists, and an import replaces nothing; move it aside first", dir.Ledger())
	}
	export := a.in
	if args[0] != "-" {
		file, err := os.Open(args[0])
		if err != nil {
			return err
		}
		defer file.Close()
		export = file
	}
	tally, err := journal.Import(dir.Ledger(), export)
	if err != nil {
		return fmt.Errorf("%s: %w", args[0], err)
	}
	fmt.Fprintf(a.out, "Imported %d events of %d signals.\n", tally.Events, tally.Signals)
	return nil
}
