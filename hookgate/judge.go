package hookgate

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"sentinel/hookgate/dialect"
	"sentinel/hookgate/userhook"
	"sentinel/internal/config"
)

// verdict is what the rules say about a call, before any user's hook has run.
type verdict struct {
	denial    string
	reminders []string
	// drift is set for a change that goes ahead with no active issue.
	drift bool
	// comments are those that the call gives to crosslink.
	comments []comment
	// basis is the rule that decided.
	basis basis
}

// basis names a key of the config and one of its items, or a user's rule.
type basis struct {
	key, item string
	source    userhook.Source
}

func refuse(format string, args ...any) verdict {
	return verdict{denial: "hookgate refused this: " + fmt.Sprintf(format, args...)}
}

func (v verdict) by(key, item string) verdict {
	v.basis = basis{key: key, item: item}
	return v
}

// judge applies the rules to c. It changes nothing.
func (g *gate) judge(c dialect.Call) verdict {
	switch {
	case c.Event == dialect.BeforeAgent:
		return g.judgePatterns(c, nil)
	case c.Event != dialect.BeforeTool:
		return verdict{}
	case c.Uses[0].Shell:
		return g.judgeShell(c)
	}
	changes := false
	for _, u := range c.Uses {
		if v := g.judgeUse(u); v.denial != "" {
			return v
		}
		changes = changes || u.Writes && !g.isAgentsOwn(u.Path)
	}
	if v := g.judgePatterns(c, nil); v.denial != "" || !changes {
		return v
	}
	return g.track(verdict{})
}

func (g *gate) judgeUse(u dialect.Use) verdict {
	admitted := g.Admitted
	if g.ReadOnly {
		admitted = nil
	}
	switch {
	case g.role == dispatched && !admitted.Admits(u):
		return refuse("this use of %s is not open to this task. Do without it; a maintainer can add it to kickoff.allowed_tools.", u.Tool)
	case !u.Writes:
	case g.ReadOnly:
		return refuse("a review changes no files. Describe the change instead.")
	case g.role == dispatched:
		if err := g.checkScope(u.Path); err != nil {
			return refuse("%v.", err)
		}
	case g.role == agent && isOneOf(u.Path, g.ruleFiles()):
		return refuse("%s decides what agents may do, so only a person changes it. Say what should change, and go on without.", u.Path)
	}
	return verdict{}
}

// judgePatterns applies the users' deny rules.
func (g *gate) judgePatterns(c dialect.Call, commands []string) verdict {
	d, denied := g.Hooks.Denies(c, g.root, commands)
	if !denied {
		return verdict{}
	}
	v := refuse("%s (%s)", cmp.Or(d.Message, fmt.Sprintf("it matches the denied pattern %q. Find another way.", d.Pattern)), d.Source)
	v.basis = basis{key: "deny", item: d.Pattern, source: d.Source}
	return v
}

// track applies the tracking mode to a change that nothing else has refused.
func (g *gate) track(v verdict) verdict {
	switch {
	case g.Gate.Tracking == config.Relaxed || g.activeIssue() != "":
	case g.Gate.Tracking == config.Strict:
		v = refuse("changes need an active issue. %s", g.howToWork())
	default:
		v.drift = true
	}
	return v.by("tracking_mode", string(g.Gate.Tracking))
}

func (g *gate) howToWork() string {
	return fmt.Sprintf("Run `%s work ISSUE` by itself first; ask the user which issue if you do not know.", g.self())
}

// isAgentsOwn reports whether path is among the plans and memories that an
// agent keeps in the home folder, which are no change to the project.
func (g *gate) isAgentsOwn(path string) bool {
	path = filepath.Clean(path)
	_, inProject := under(g.root, path)
	return !inProject && slices.ContainsFunc(dialect.Agents, func(a dialect.Agent) bool {
		_, ok := under(filepath.Join(os.Getenv("HOME"), a.Folder()), path)
		return ok
	})
}
