package tabnine

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"syscall"

	"github.com/tidwall/gjson"

	"sentinel/hookgate/dialect"
	"sentinel/hookgate/jsonc"
	"sentinel/hookgate/userhook"
)

// layer is one settings file.
type layer struct {
	path string
	// name stands for path in messages, if it is set.
	name string
	// extension is the folder of the extension that the file belongs to.
	extension string

	doc                    jsonc.Doc
	groups                 []userhook.Group
	enabled, notifications setting
	disabled               []string
	problems               []userhook.Problem
}

// setting is a switch that is on unless a file turns it off.
type setting struct {
	source userhook.Source
	off    bool
}

func (l *layer) read() {
	l.name = cmp.Or(l.name, l.path)
	var err error
	if l.doc, err = jsonc.Read(l.path); err != nil {
		problem := userhook.Problem{Path: l.path, Source: userhook.At(l.name, 1), Text: err.Error(), Fatal: true}
		if syntax, ok := errors.AsType[*jsonc.SyntaxError](err); ok {
			problem.Source, problem.Text = userhook.At(l.name, syntax.Line), syntax.Cause
		}
		if !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR) {
			l.problems = append(l.problems, problem)
		}
		return
	}
	for key := range l.doc.Root.ForEach {
		for _, name := range [...]string{"hooks", "hooksConfig"} {
			if key.Str != name && strings.EqualFold(strings.TrimSpace(key.Str), name) {
				l.report(false, key, "unknown key %q is ignored; Tabnine calls it %s", key.Str, name)
			}
		}
	}
	l.object(l.doc.Root.Get("hooks"), "hooks", func(key, value gjson.Result) {
		switch event := dialect.EventNamed(key.Str); {
		case string(event) == key.Str && event != "":
			l.array(value, key.Str, func(group gjson.Result) { l.group(event, group) })
		// An older form of the settings keeps the switches among the events.
		case l.switches(key, value):
		case event != "":
			l.report(false, key, "unknown event %q is ignored; Tabnine calls it %s", key.Str, event)
		default:
			l.report(false, key, "unknown event %q is ignored; use one of %s", key.Str, strings.Join(dialect.Gemini.Events(), ", "))
		}
	})
	l.object(l.doc.Root.Get("hooksConfig"), "hooksConfig", func(key, value gjson.Result) {
		if !l.switches(key, value) {
			l.report(false, key, "unknown key %q is ignored; use enabled, disabled or notifications", key.Str)
		}
	})
}

// switches reads a key of hooksConfig, and reports whether it is one.
func (l *layer) switches(key, value gjson.Result) bool {
	switch {
	// An extension may add hooks but not turn off the user's.
	case l.extension != "":
		return false
	case key.Str == "enabled":
		l.enabled = setting{l.source(key), !l.boolean(key, value)}
	case key.Str == "notifications":
		l.notifications = setting{l.source(key), !l.boolean(key, value)}
	case key.Str == "disabled":
		l.array(value, key.Str, func(id gjson.Result) { l.disabled = append(l.disabled, id.String()) })
	default:
		return false
	}
	return true
}

// object calls visit for each key that has a value.
func (l *layer) object(v gjson.Result, what string, visit func(key, value gjson.Result)) {
	if !v.IsObject() {
		if v.Type != gjson.Null {
			l.report(true, v, "%s must be an object", what)
		}
		return
	}
	for key, value := range v.ForEach {
		if value.Type != gjson.Null {
			visit(key, value)
		}
	}
}

func (l *layer) array(v gjson.Result, what string, visit func(gjson.Result)) {
	if !v.IsArray() {
		l.report(true, v, "%s must be a list", what)
		return
	}
	for _, item := range v.ForEach {
		visit(item)
	}
}

func (l *layer) boolean(key, value gjson.Result) bool {
	text := strings.ToLower(value.String())
	if text != "true" && text != "false" {
		l.report(true, value, "%s is %s; use true or false", key.Str, value.Raw)
	}
	return text == "true"
}

func (l *layer) text(key, value gjson.Result) string {
	if value.Type != gjson.String {
		l.report(true, value, "%s must be a string", key.Str)
	}
	return value.Str
}

func (l *layer) source(v gjson.Result) userhook.Source { return userhook.At(l.name, l.doc.Line(v)) }

func (l *layer) report(fatal bool, at gjson.Result, format string, args ...any) {
	l.problems = append(l.problems, userhook.Problem{
		Path: l.path, Source: l.source(at), Text: fmt.Sprintf(format, args...), Fatal: fatal,
	})
}
