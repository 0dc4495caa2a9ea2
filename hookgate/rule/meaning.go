package rule

import (
	"slices"
	"strings"

	"sentinel/hookgate/shell/getopt"
)

// meaning is a call's arguments with what they imply spelled out.
type meaning struct {
	getopt.Args
	// verb is the subcommand's own subcommand, such as the pop of git stash pop.
	verb string
	// harmless is set for a form that only looks, or leaves the files alone.
	harmless bool
}

func interpret(c call, options getopt.Spec) meaning {
	m := meaning{Args: options.Parse(c.args)}
	m.harmless = c.git && m.Has("dry-run", "show-current-patch")
	switch c.action {
	case "push":
		m.push(c.settings)
	case "clean":
		for _, s := range c.settings {
			if s.Name == "clean.requireforce" && !enabled(s.Value) {
				m.imply("force")
			}
		}
	case "checkout":
		// What stands before "--" is a revision.
		if paths := c.args[slices.Index(c.args, "--")+1:]; m.Separated && len(paths) > 0 && len(paths) < len(m.Operands) {
			m.Operands = paths
		}
	case "restore":
		m.harmless = m.Has("staged") && !m.Has("worktree")
	case "branch":
		m.branch()
	case "tag":
		m.harmless = !m.Has("delete") && (len(m.Operands) == 0 || m.lists() || m.Has("n", "verify"))
	case "stash":
		m.verb = "push"
		if len(c.args) > 0 && !isOption(c.args[0]) {
			m.verb, m.Operands = c.args[0], m.Operands[1:]
		}
		m.harmless = m.verb == "list" || m.verb == "show"
	case "commit":
		m.harmless = m.Has("dry-run", "short", "porcelain", "long")
	case "apply":
		m.harmless = m.Has("check", "stat", "numstat", "summary") && !m.Has("apply")
	}
	return m
}

func (m *meaning) imply(name string) { m.Options = append(m.Options, getopt.Option{Name: name}) }

func (m *meaning) lists() bool {
	return m.Has("list", "contains", "no-contains", "merged", "no-merged", "points-at")
}

// push reads refspecs: +ref forces, :ref deletes, and from:to pushes to a branch.
func (m *meaning) push(settings []getopt.Option) {
	if m.Has("mirror") {
		m.imply("force")
	}
	for _, s := range settings {
		if strings.HasPrefix(s.Name, "remote.") && (strings.HasSuffix(s.Name, ".mirror") && enabled(s.Value) ||
			strings.HasSuffix(s.Name, ".push") && strings.HasPrefix(s.Value, "+")) {
			m.imply("force")
		}
	}
	m.Operands = slices.Clone(m.Operands)
	for i, operand := range m.Operands {
		refspec, forced := strings.CutPrefix(operand, "+")
		if forced {
			m.imply("force")
		}
		if len(refspec) > 1 && refspec[0] == ':' {
			m.imply("delete")
		}
		if i > 0 {
			m.Operands[i] = strings.TrimPrefix(refspec[strings.LastIndexByte(refspec, ':')+1:], "refs/heads/")
		}
	}
}

func (m *meaning) branch() {
	for i, o := range m.Options {
		if forced := slices.Index([]string{"D", "M", "C"}, o.Name); forced >= 0 {
			m.Options[i].Name = []string{"delete", "move", "copy"}[forced]
			m.imply("force")
		}
	}
	changes := m.Has("delete", "move", "copy", "force", "set-upstream-to", "unset-upstream", "edit-description")
	m.harmless = !changes && (len(m.Operands) == 0 || m.lists())
}

// enabled reads one of git's booleans.
func enabled(value string) bool {
	return !slices.Contains([]string{"false", "no", "off", "0", ""}, strings.ToLower(value))
}
