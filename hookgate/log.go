package hookgate

import (
	"encoding/json"
	"strings"
	"time"

	"sentinel/internal/text"
)

// log shows the notes and interventions, oldest first.
func (in invocation) log(args []string) error {
	flags := newFlags()
	asJSON, last := flags.Bool("json", false, ""), flags.Uint("n", 0, "")
	if _, err := parseFlags(flags, args, 0); err != nil {
		return err
	}
	g, err := in.openHere(false)
	if err != nil {
		return err
	}
	entries, err := g.journal.Entries()
	if err != nil {
		return err
	}
	if *last > 0 && *last < uint(len(entries)) {
		entries = entries[uint(len(entries))-*last:]
	}
	if len(entries) == 0 && !*asJSON {
		in.printf("Nothing has been recorded.\n")
	}
	for _, e := range entries {
		if *asJSON {
			if err := json.NewEncoder(in.stdout).Encode(e); err != nil {
				return err
			}
			continue
		}
		issue := ""
		if e.Issue != "" {
			issue = "#" + e.Issue + " "
		}
		in.printf("%s %-8s %s%s\n    %s\n", e.Time.Local().Format(time.DateTime), e.Type, issue, text.Line(e.Subject), strings.ReplaceAll(text.Terminal(e.Text), "\n", "\n    "))
	}
	return nil
}
