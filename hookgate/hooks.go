package hookgate

import (
	"slices"

	"sentinel/hookgate/install"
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

func firstFatal(problems []userhook.Problem) (userhook.Problem, bool) {
	for _, p := range problems {
		if p.Fatal {
			return p, true
		}
	}
	return userhook.Problem{}, false
}
