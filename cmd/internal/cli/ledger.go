package cli

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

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
	var asJSON bool
	verify := sub("verify", "Check every event, and that replay gives the stored state", "verify", 0,
		func(ctx context.Context, dir statedir.Dir, _ []string) error { return a.verifyLedger(ctx, dir, asJSON) })
	jsonFlag(verify, &asJSON)
	export := sub("export", "Print every event as JSON lines", "export >ledger.jsonl", 0, a.exportLedger)
	export.Flags().Bool("json", true, "print JSON, as it always does")
	return parent("ledger", "Check, back up, export or import the ledger", verify, export,
		sub("backup FILE", "Copy the ledger to a new file, even while the daemon runs", "backup ledger-copy.db", 1, a.backUpLedger),
		sub("import FILE", "Build a ledger from an export; - is standard input", "import ledger.jsonl", 1, a.importLedger),
	)
}

// replaying begins a long step that takes no ctx and is safe to cut short, so
// that the first Ctrl-C ends the process.
func (a *app) replaying(ctx context.Context, doing string) (stop func()) {
	signal.Reset(os.Interrupt, syscall.SIGTERM)
	return a.progress().spin(ctx, func() string { return doing })
}

func (a *app) verifyLedger(ctx context.Context, dir statedir.Dir, asJSON bool) error {
	stop := a.replaying(ctx, "replaying the ledger")
	tally, err := control.Verify.Call(ctx, dir, control.None{})
	switch stop(); {
	case err != nil:
		return err
	case asJSON:
		return a.printJSON(tally)
	}
	a.say("ok: %d events of %d signals, and replay gives the stored state", tally.Events, tally.Signals)
	return nil
}

func (a *app) backUpLedger(ctx context.Context, dir statedir.Dir, args []string) error {
	path, err := filepath.Abs(args[0])
	if err != nil {
		return err
	}
	if _, err := control.Backup.Call(ctx, dir, path); err != nil {
		return err
	}
	a.say("Wrote %s. To restore it, stop sentinel, copy it to %s and delete %[2]s.head.", path, dir.Ledger())
	return nil
}

func (a *app) exportLedger(ctx context.Context, dir statedir.Dir, _ []string) error {
	p, err := control.Ping.Call(ctx, dir, control.None{})
	if err != nil {
		return err
	}
	if err := a.printJSON(journal.Header{Format: ledger.Format, Events: p.Seq}); err != nil {
		return err
	}
	return (&feed{dir: dir, use: a.printLines}).upTo(ctx, p.Seq)
}

func (a *app) importLedger(ctx context.Context, dir statedir.Dir, args []string) error {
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
	stop := a.replaying(ctx, "importing")
	tally, err := journal.Import(dir.Ledger(), export)
	if stop(); err != nil {
		return fmt.Errorf("%s: %w", args[0], err)
	}
	fmt.Fprintf(a.out, "Imported %d events of %d signals.\n", tally.Events, tally.Signals)
	return nil
}
