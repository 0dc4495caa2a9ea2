package hookgate

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"sentinel/hookgate/dialect"
	"sentinel/hookgate/shell"
	"sentinel/internal/config"
	"sentinel/internal/text"
)

// explain shows how a command line would be judged. It runs and records nothing.
func (in invocation) explain(args []string) error {
	flags := newFlags()
	asAgent := flags.Bool("agent", false, "")
	if err := flags.Parse(args); err != nil {
		return usageError{err}
	}
	command := strings.Join(flags.Args(), " ")
	if command == "" {
		return usageError{errors.New(`give the command line in quotes, as in: explain "git push -f"`)}
	}
	g, err := in.openHere(*asAgent)
	if err != nil {
		return err
	}
	if g.broken != nil {
		return fmt.Errorf("every command is refused, because the rules cannot be read:\n%w", g.broken)
	}
	dir, err := os.Getwd()
	if err != nil {
		return err
	}
	c := dialect.ShellCall(dir, command)
	field := func(name, value string) { in.printf("%-9s %s\n", name+":", text.Line(value)) }

	field("Session", [...]string{person: "person", agent: "agent", dispatched: "dispatched agent"}[g.role])
	// A line that cannot be analysed shows its fault as the verdict's reason.
	script, _ := shell.Analyze(command)
	for _, found := range script.Commands {
		field("Runs", found.String())
	}
	for _, file := range script.Writes {
		field("Writes", shell.Command{Args: []string{file}}.String())
	}
	v := g.judge(c)
	switch {
	case v.denial != "":
		field("Verdict", "block")
		field("Reason", v.denial)
	case v.drift:
		field("Verdict", "allow, with a reminder that there is no active issue")
	default:
		field("Verdict", "allow")
	}
	for _, reminder := range v.reminders {
		field("Reminder", reminder)
	}
	if v.basis.item != "" {
		field("Rule", fmt.Sprintf("%s: %q", v.basis.key, v.basis.item))
	} else if v.basis.key != "" {
		field("Rule", v.basis.key)
	}
	if origin := g.origin(v.basis); origin != "" {
		field("File", origin)
	}
	if v.denial == "" {
		for _, group := range slices.Concat(g.dueHooks(c)...) {
			for _, h := range group.Hooks {
				field("Hook", fmt.Sprintf("%s (%s) would run, and could refuse it", h.ID(), h.Source))
			}
		}
	}
	return nil
}

// origin returns where a rule is written.
func (g *gate) origin(b basis) string {
	switch {
	case b.source != "" || b.key == "":
		return string(b.source)
	case g.role == dispatched:
		return g.policy
	}
	// Only a list has items with places of their own.
	if !strings.HasSuffix(b.key, "_commands") {
		b.item = ""
	}
	const byDefault = "the default, which " + config.File + " can replace"
	if g.role == agent {
		// These three have defaults of their own for agents; the rest are inherited.
		own := b.key == "tracking_mode" || b.key == "blocked_git_commands" || b.key == "gated_git_commands"
		if place := config.Origin(g.root, "agent_overrides."+b.key, b.item); place != "" || own {
			return cmp.Or(place, byDefault+" under agent_overrides")
		}
	}
	return cmp.Or(config.Origin(g.root, b.key, b.item), byDefault)
}
