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
	l.object(definition, "a hook definition", func(key, value gjson.Result) {
		switch key.Str {
		case "matcher":
			g.Selector.Matcher = strings.TrimSpace(l.text(key, value))
			if err := g.Selector.Check(); err != nil {
				l.report(true, value, "%v", err)
			}
		case "sequential":
			g.Sequential = l.boolean(key, value)
		case "hooks":
			l.array(value, key.Str, func(item gjson.Result) {
				if h, ok := l.hook(item); ok {
					g.Hooks = append(g.Hooks, h)
				}
			})
		default:
			l.report(false, key, "unknown key %q is ignored; use matcher, sequential or hooks", key.Str)
		}
	})
	if definition.IsObject() && !definition.Get("hooks").Exists() {
		l.report(false, definition, `the definition has no "hooks" list, and is ignored`)
	}
	l.groups = append(l.groups, g)
}

func (l *layer) hook(item gjson.Result) (userhook.Hook, bool) {
	h := userhook.Hook{Timeout: userhook.DefaultTimeout, Source: l.source(item)}
	var kind string
	l.object(item, "a hook", func(key, value gjson.Result) {
		switch key.Str {
		case "type":
			kind = l.text(key, value)
		case "command":
			h.Command = l.text(key, value)
		case "name":
			h.Name = l.text(key, value)
		case "description":
			h.Description = strings.TrimSpace(value.String())
		case "timeout":
			h.Timeout = l.timeout(value)
		case "env":
			l.object(value, key.Str, func(name, text gjson.Result) { h.Env = append(h.Env, name.Str+"="+text.String()) })
		default:
			l.report(false, key, "unknown key %q is ignored; use type, command, name, description, timeout or env", key.Str)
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
	case strings.TrimSpace(h.Command) == "":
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
