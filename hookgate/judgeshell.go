package hookgate

import (
	"sentinel/hookgate/dialect"
	"sentinel/hookgate/rule"
	"sentinel/hookgate/shell"
	"sentinel/internal/config"
	"sentinel/internal/text"
)

func (g *gate) judgeShell(c dialect.Call) verdict {
	dir := c.Uses[0].Dir
	line, err := analyze(c.Uses[0].Command)
	if err != nil && g.tracked {
		return refuse("the command line cannot be checked: %v", err)
	}
	if line.onlyOwn() {
		return verdict{}
	}
	for _, command := range line.Commands {
		if hit, ok := rule.Match(g.Gate.Blocked, command, dir, g.root); ok {
			return g.refuseBlocked(command, hit).by("blocked_git_commands", hit.Entry)
		}
		if g.role != person && removesGate(command) {
			return refuse("%s would switch off the rules for agents, so only a person runs it.", quote(command))
		}
		if command.Interactive && c.Agent == dialect.Codex && g.tracked {
			return refuse("what is typed into %s later cannot be checked. Give it the commands or a script as arguments.", quote(command))
		}
	}
	if v := g.judgePatterns(c, line.spelled()); v.denial != "" {
		return v
	}
	if g.ReadOnly && !rule.OnlyReads(line.Script) {
		return refuse("a review only reads. Use git diff, git log, git show, cat, grep or ls.")
	}
	v := g.judgeGated(line, dir)
	switch {
	case v.denial != "" || v.basis.key != "":
		return v
	case g.Gate.Tracking != config.Relaxed && rule.Allowed(g.Gate.AllowedPrefixes, line.Script):
		return v.by("allowed_bash_prefixes", "")
	}
	return g.track(v)
}

func (g *gate) refuseBlocked(command shell.Command, hit rule.Hit) verdict {
	if hit.Unclear {
		return refuse("%s may turn out to be %q, which is blocked. Spell the command out, with no computed words.", quote(command), hit.Entry)
	}
	advice := "Go on without it, and ask the user to run it if it is needed."
	if g.role != person {
		advice = "Reach the goal without it, or report that it is needed."
	}
	return refuse("%s falls under %q in blocked_git_commands, however it is spelled. %s", quote(command), hit.Entry, advice)
}

// quote returns a command for a message.
func quote(command shell.Command) string {
	const longest = 200
	spelled := command.String()
	if len(spelled) > longest {
		spelled = text.Cut(spelled, longest) + "…"
	}
	return "`" + text.Line(spelled) + "`"
}
