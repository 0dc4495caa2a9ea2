package xedant

import (
	"strings"

	"go.yaml.in/yaml/v3"

	"sentinel/hookgate/userhook"
)

// entry is one item of a tool's list, of either type.
type entry struct {
	kind, pattern, message, command string
	regex                           bool
}

func (r *reader) rules(selector userhook.Selector, list *yaml.Node) {
	if list.Kind != yaml.SequenceNode {
		r.report(true, list.Line, `hooks must be a list; start each with "- type:"`)
		return
	}
	// Claude Code, for which these hooks are written, runs them at once.
	group := userhook.Group{Selector: selector}
	for _, item := range list.Content {
		var e entry
		r.mapping(item, "a hook", func(key, value *yaml.Node) { r.field(&e, key, value) })
		source := userhook.At(File, item.Line)
		switch r.kind(e, item.Line) {
		case "deny":
			r.set.Denials = append(r.set.Denials, userhook.Denial{
				Selector: selector, Pattern: e.pattern, Regex: e.regex, Message: e.message, Source: source,
			})
		case "execute":
			group.Hooks = append(group.Hooks, userhook.Hook{Command: e.command, Timeout: userhook.DefaultTimeout, Source: source})
		}
	}
	if len(group.Hooks) > 0 {
		r.set.Groups = append(r.set.Groups, group)
	}
}

func (r *reader) field(e *entry, key, value *yaml.Node) {
	switch strings.ToLower(key.Value) {
	case "type":
		e.kind = strings.ToLower(value.Value)
	case "pattern":
		// A block, as in "pattern: |", ends in a newline that nobody means.
		e.pattern = strings.TrimSuffix(value.Value, "\n")
		// Text copied from a web page has these, and the rule would never apply.
		if strings.Contains(e.pattern, "\u00a0") {
			r.report(false, value.Line, "the pattern holds a no-break space, which an ordinary one does not match; type it again")
		}
		if value.Style == 0 && strings.IndexAny(e.pattern, "“‘") == 0 {
			r.report(false, value.Line, "the pattern's curly quotes are part of the text to match; use straight ones")
		}
	case "message":
		e.message = strings.TrimSpace(value.Value)
	case "command":
		e.command = value.Value
	case "regex":
		switch strings.ToLower(value.Value) {
		case "true", "yes", "on":
			e.regex = true
		case "false", "no", "off", "":
		default:
			r.report(true, value.Line, "regex is %q; use true or false", value.Value)
		}
	default:
		r.report(false, key.Line, "unknown key %q is ignored; use type, pattern, regex, message or command", key.Value)
		return
	}
	if value.Kind != yaml.ScalarNode {
		r.report(true, value.Line, "%s must be text; put it in quotes", key.Value)
	}
}

// kind returns the entry's type, or "" if it cannot be used.
func (r *reader) kind(e entry, line int) string {
	switch {
	case e.kind == "" && e.pattern != "":
		r.report(false, line, `the hook has no type, and is taken as "deny"; add "type: deny"`)
		e.kind = "deny"
		return r.kind(e, line)
	case e.kind == "":
		r.report(false, line, `the hook has no type, and is ignored; add "type: deny" or "type: execute"`)
	case e.kind == "deny" && e.pattern == "":
		r.report(true, line, `the deny hook has no pattern; give one, or ".*" to deny every call`)
	case e.kind == "deny" && e.regex:
		if err := userhook.CheckRegex(e.pattern); err != nil {
			r.report(true, line, "%v", err)
			return ""
		}
		return e.kind
	case e.kind == "execute" && strings.TrimSpace(e.command) == "":
		r.report(true, line, "the execute hook has no command; give one")
	case e.kind == "deny", e.kind == "execute":
		return e.kind
	default:
		r.report(true, line, "type is %q; use deny or execute", e.kind)
	}
	return ""
}
