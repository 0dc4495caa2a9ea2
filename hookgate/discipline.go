package hookgate

import (
	"fmt"
	"path"
	"slices"

	"sentinel/hookgate/journal"
	"sentinel/hookgate/rule"
	"sentinel/hookgate/shell"
	"sentinel/hookgate/shell/getopt"
	"sentinel/internal/config"
)

// comment is a typed comment that crosslink keeps. It counts as a note.
type comment struct{ issue, kind, text string }

// judgeGated applies gated_git_commands and comment_discipline. Its verdict has
// a basis if either had a say.
func (g *gate) judgeGated(l line, dir string) verdict {
	var v verdict
	// A note that the line itself writes counts, as in "note && commit".
	var written []string
	for _, args := range l.own {
		if args[0] == "note" {
			written = append(written, kindOf(args))
		}
	}
	for _, command := range l.Commands {
		var issue, needed string
		if hit, gated := rule.Match(g.Gate.Gated, command, dir, g.root); gated {
			if g.activeIssue() == "" {
				return refuse("%s needs an active issue. %s", quote(command), g.howToWork()).by("gated_git_commands", hit.Entry)
			}
			v = v.by("gated_git_commands", hit.Entry)
			if _, commits := rule.Match([]string{"git commit"}, command); commits {
				issue, needed = g.activeIssue(), "plan"
			}
		}
		verb, id, rest := issueCommand(command)
		if verb != "" && (id == "" || g.role == dispatched) {
			id = g.activeIssue()
		}
		switch {
		case verb == "comment" && slices.Contains(noteKinds, kindOf(rest)):
			written = append(written, kindOf(rest))
			v.comments = append(v.comments, comment{id, kindOf(rest), "crosslink comment " + shell.Command{Args: rest}.String()})
		case verb == "close" && id != "":
			issue, needed = id, "result"
		}
		if needed == "" || slices.Contains(written, needed) {
			continue
		}
		if missing := g.missingNote(issue, needed); missing != "" && g.Gate.Comments == config.CommentsRequired {
			return refuse("%s", missing).by("comment_discipline", string(g.Gate.Comments))
		} else if missing != "" {
			v.reminders = append(v.reminders, "hookgate: "+missing)
		}
	}
	v.reminders = slices.Compact(v.reminders)
	return v
}

// missingNote says how to write the note that an issue lacks. It returns "" if
// the note is there, or nobody asks for it.
func (g *gate) missingNote(issue, kind string) string {
	if g.Gate.Comments == config.CommentsOff || g.journal.Noted(issue, kind) {
		return ""
	}
	command := g.self() + " note --kind " + kind
	if issue != g.activeIssue() {
		command += " --issue " + shell.Command{Args: []string{issue}}.String()
	}
	return fmt.Sprintf("the issue has no %s note. Record one with `%s \"TEXT\"`.", kind, command)
}

// issueCommand reads "crosslink [issue] VERB ID …" and "gh issue VERB ID …". The
// id is empty if it is known only at run time, and rest follows the verb.
func issueCommand(c shell.Command) (verb, id string, rest []string) {
	tool := shell.Program(c.Args[0])
	if tool != "crosslink" && tool != "gh" {
		return "", "", nil
	}
	words := getopt.Spec("R|repo= c|comment= r|reason= duplicate-of= kind=").Parse(c.Args[1:]).Operands
	if len(words) > 0 && words[0] == "issue" {
		words = words[1:]
	} else if tool == "gh" {
		return "", "", nil
	}
	if len(words) < 2 {
		return "", "", nil
	}
	// gh also takes the issue's URL.
	id, _ = journal.ParseIssue(path.Base(words[1]))
	return words[0], id, c.Args[slices.Index(c.Args, words[0])+1:]
}
