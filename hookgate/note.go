package hookgate

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"sentinel/hookgate/channel"
	"sentinel/hookgate/journal"
)

var noteKinds = []string{"plan", "decision", "observation", "blocker", "resolution", "result"}

// note records a typed comment. A dispatched agent's goes to its runner too.
func (in invocation) note(args []string) error {
	flags := newFlags()
	kind, issue := flags.String("kind", "", ""), flags.String("issue", "", "")
	words, err := parseFlags(flags, args, math.MaxInt)
	if err != nil {
		return err
	}
	e := journal.Entry{Type: journal.Note, Subject: strings.ToLower(*kind), Text: strings.TrimSpace(strings.Join(words, " "))}
	switch {
	case !slices.Contains(noteKinds, e.Subject):
		return usageError{fmt.Errorf("--kind is %q; use one of %s", *kind, strings.Join(noteKinds, ", "))}
	case e.Text == "":
		return usageError{fmt.Errorf("the note is empty; give its text after --kind %s", e.Subject)}
	case len(e.Text) > channel.MaxText:
		return fmt.Errorf("the note is over %d KiB; shorten it, or split it in two", channel.MaxText>>10)
	}
	g, err := in.openTracked()
	switch {
	case err != nil:
		return err
	case g.role == dispatched:
		e.Issue = g.activeIssue()
		err = channel.Send(in.channel, channel.Message{Kind: channel.Note, Subject: e.Subject, Text: mask(e.Text, channel.MaxText)})
	case *issue != "":
		e.Issue, err = journal.ParseIssue(*issue)
	default:
		e.Issue = g.activeIssue()
	}
	if err == nil {
		err = g.record(e)
	}
	if err != nil {
		return err
	}
	if e.Issue == "" {
		in.printf("Recorded the %s, but under no issue, since none is active.\n", e.Subject)
	} else {
		in.printf("Recorded the %s.\n", e.Subject)
	}
	return nil
}
