package hookgate

import (
	"errors"
	"fmt"

	"sentinel/hookgate/journal"
	"sentinel/internal/config"
)

// work sets, shows or closes the active issue.
func (in invocation) work(args []string) error {
	flags := newFlags()
	done := flags.Bool("done", false, "")
	operands, err := parseFlags(flags, args, 1)
	if err != nil {
		return err
	}
	g, err := in.openTracked()
	switch {
	case err != nil:
		return err
	case g.role == dispatched:
		in.printf("sentinel keeps this task's issue; there is nothing to do.\n")
		return nil
	case *done && len(operands) > 0:
		return usageError{errors.New("--done closes the active issue, and takes no other")}
	case *done:
		return g.closeIssue()
	case len(operands) > 0:
		issue, err := journal.ParseIssue(operands[0])
		if err != nil {
			return usageError{err}
		}
		if err := journal.SetIssue(g.root, issue); err != nil {
			return err
		}
	}
	if issue := g.activeIssue(); issue != "" {
		in.printf("Working on issue %s.\n", issue)
	} else {
		in.printf("There is no active issue.\n")
	}
	return nil
}

func (g *gate) closeIssue() error {
	issue := journal.ActiveIssue(g.root)
	if issue == "" {
		g.printf("There is no active issue to close.\n")
		return nil
	}
	if g.Gate.Comments == config.CommentsRequired {
		if missing := g.missingNote(issue, "result"); missing != "" {
			return fmt.Errorf("issue %s stays open: %s", issue, missing)
		}
	}
	if err := journal.SetIssue(g.root, ""); err != nil {
		return err
	}
	g.issue = new("")
	g.printf("Done with issue %s.\n", issue)
	if missing := g.missingNote(issue, "result"); missing != "" {
		g.printf("Reminder: %s\n", missing)
	}
	return nil
}
