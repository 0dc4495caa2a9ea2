package hookgate

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"sentinel/hookgate/dialect"
	"sentinel/hookgate/install"
	"sentinel/hookgate/jsonc"
	"sentinel/hookgate/tabnine"
	"sentinel/hookgate/userhook"
	"sentinel/hookgate/xedant"
)

// loadHooks reads the users' rules in Xedant's and Tabnine's formats.
func loadHooks(root string) (userhook.Set, []userhook.Problem) {
	set, problems := xedant.Load(root)
	settings := tabnine.Load(root)
	for _, g := range settings.Groups {
		// The gate is itself one of Tabnine's hooks.
		g.Hooks = slices.DeleteFunc(g.Hooks, func(h userhook.Hook) bool { return install.IsGate(h.Command) })
		if len(g.Hooks) > 0 {
			set.Groups = append(set.Groups, g)
		}
	}
	return set, append(problems, settings.Problems...)
}

// runHooks runs the users' hooks for c. It returns their answer, within what
// the agent can act on, and their changes to the tool's arguments.
func (g *gate) runHooks(c dialect.Call) (reply dialect.Reply, changes string) {
	o := userhook.Run(g.dueHooks(c), c, g.root)
	reply = o.Reply
	reply.Notices = append(reply.Notices, o.Failures...)
	switch c.Event {
	case dialect.BeforeTool:
		// Claude Code runs the tool before it stops.
		reply.Denial = cmp.Or(reply.Denial, reply.Stop)
		if g.role == dispatched || !c.CanAsk() {
			reply.Denial = cmp.Or(reply.Denial, reply.Ask)
		}
		// Nobody is there to see that a guard has stopped guarding.
		if g.role != person && len(o.Failures) > 0 {
			reply.Denial = cmp.Or(reply.Denial, o.Failures[0]+". The call is refused; report this.")
		}
		return reply, o.Changes
	case dialect.SessionStart, dialect.SessionEnd, dialect.PreCompress, dialect.Notification:
		if reply.Denial != "" {
			reply.Denial, reply.Notices = "", append(reply.Notices, reply.Denial)
		}
	}
	reply.Ask = ""
	return reply, ""
}

func (g *gate) dueHooks(c dialect.Call) [][]userhook.Group {
	if os.Getenv(userhook.NestedVariable) != "" {
		return nil
	}
	native := sync.OnceValue(func() []string { return g.nativeCommands(c) })
	return g.Hooks.Due(c, func(group userhook.Group, h userhook.Hook) bool {
		// A dispatched agent reads no settings but the runner's.
		return g.role != dispatched && (c.Agent == dialect.Tabnine && group.Selector.Agent == dialect.Tabnine && !h.Misspelt ||
			slices.Contains(native(), strings.TrimSpace(h.Command)))
	})
}

// nativeCommands returns the hooks that the agent runs for c from its own
// settings. Xedant Code, for one, copies its hooks there.
func (g *gate) nativeCommands(c dialect.Call) []string {
	names := []string{c.Agent.Settings()}
	if c.Agent == dialect.Claude {
		names = append(names, ".claude/settings.json")
	}
	var commands []string
	for _, dir := range []string{g.root, os.Getenv("HOME")} {
		for _, name := range names {
			// The agent runs nothing from a file that it cannot read.
			settings, _ := jsonc.Read(filepath.Join(dir, name))
			for _, group := range settings.Root.Get("hooks." + c.Name).Array() {
				selector := userhook.Selector{Agent: c.Agent, Event: c.Event, Matcher: group.Get("matcher").Str}
				if name := cmp.Or(c.Tool, c.Trigger()); selector.Check() != nil || name != "" && !selector.Names(name) {
					continue
				}
				for _, command := range group.Get(`hooks.#(type=="command")#.command`).Array() {
					commands = append(commands, strings.TrimSpace(command.Str))
				}
			}
		}
	}
	return commands
}
