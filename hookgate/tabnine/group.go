package tabnine

import (
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"sentinel/hookgate/dialect"
	"sentinel/hookgate/userhook"
)

const maxTimeout = 24 * time.Hour

func (l *layer) group(event dialect.Event, definition gjson.Result) {
	g := userhook.Group{Selector: userhook.Selector{Agent: dialect.Tabnine, Event: event}}
	listed := false
	l.object(definition, "a hook definition", "matcher sequential hooks", func(name string, value gjson.Result) {
		switch name {
		case "matcher":
			g.Selector.Matcher = strings.TrimSpace(l.text(name, value))
			if err := g.Selector.Check(); err != nil {
				l.report(true, value, "%v", err)
			}
		case "sequential":
			g.Sequential = l.boolean(name, value)
		case "hooks":
			listed = true
			l.array(value, name, func(item gjson.Result) {
				if h, ok := l.hook(item); ok {
					g.Hooks = append(g.Hooks, h)
				}
			})
		}
	})
	if definition.IsObject() && !listed {
		l.report(false, definition, `the definition has no "hooks" list, and is ignored`)
	}
	l.groups = append(l.groups, g)
}

func (l *layer) hook(item gjson.Result) (userhook.Hook, bool) {
	h := userhook.Hook{Timeout: userhook.DefaultTimeout, Source: l.source(item)}
	var kind string
	l.object(item, "a hook", "type command name description timeout env", func(name string, value gjson.Result) {
		switch name {
		case "type":
			kind = strings.ToLower(strings.TrimSpace(l.text(name, value)))
			h.Misspelt = kind == "command" && l.misspells(value, kind) || l.misspelt || h.Misspelt
		case "command":
			h.Command, h.Misspelt = l.text(name, value), l.misspelt || h.Misspelt
		case "name":
			h.Name = l.text(name, value)
		case "description":
			h.Description = strings.TrimSpace(value.String())
		case "timeout":
			h.Timeout = l.timeout(value)
		case "env":
			for variable, text := range l.members(value, name) {
				h.Env = append(h.Env, variable.Str+"="+text.String())
			}
		}
	})
	if l.extension != "" {
		h.Command = strings.ReplaceAll(h.Command, "${/}", "/")
		h.Env = append(h.Env, "extensionPath="+l.extension)
	}
	switch {
	case kind == "":
		l.report(false, item, `the hook has no type, so it never runs; add "type": "command"`)
	case kind != "command":
		l.report(false, item, `the hook's type is %q, so it never runs; use "command"`, kind)
	case h.Command == "":
		l.report(false, item, "the hook has no command, and is ignored")
	default:
		return h, true
	}
	return h, false
}

func (l *layer) timeout(value gjson.Result) time.Duration {
	milliseconds, err := strconv.ParseFloat(strings.TrimSpace(value.String()), 64)
	if err == nil && milliseconds >= 1 {
		if milliseconds < 100 {
			l.report(false, value, "timeout is %s milliseconds, in which few commands finish; for seconds, multiply by 1000", value.Raw)
		}
		return time.Duration(min(milliseconds, float64(maxTimeout.Milliseconds()))) * time.Millisecond
	}
	l.report(true, value, "timeout is %s; use a number of milliseconds above 0", value.Raw)
	return 0
}
