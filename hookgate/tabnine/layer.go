package tabnine

import (
	"cmp"
	"errors"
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
	// misspelt is set while reading under a key that Tabnine itself would skip.
	misspelt bool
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
	// The file holds other settings too.
	for key, value := range l.doc.Root.ForEach {
		l.member(key, value, "hooks hooksConfig", l.section)
	}
}

const switchNames = "enabled disabled notifications"

func (l *layer) section(name string, value gjson.Result) {
	if name == "hooksConfig" {
		l.object(value, name, switchNames, l.setSwitch)
		return
	}
	events := strings.Join(dialect.Gemini.Events(), " ")
	for key, groups := range l.members(value, name) {
		switch event := dialect.EventNamed(key.Str); {
		case l.member(key, groups, events, l.event):
		// An older form of the settings keeps the switches among the events.
		case l.member(key, groups, switchNames, l.setSwitch):
		case event != "":
			l.report(false, key, "unknown event %q is ignored; Tabnine calls it %s", key.Str, event)
		default:
			l.report(false, key, "unknown event %q is ignored; use one of %s", key.Str, strings.ReplaceAll(events, " ", ", "))
		}
	}
}

func (l *layer) event(name string, groups gjson.Result) {
	l.array(groups, name, func(group gjson.Result) { l.group(dialect.Event(name), group) })
}

func (l *layer) setSwitch(name string, value gjson.Result) {
	switch {
	case l.extension != "":
		l.report(false, value, "%s is ignored, since an extension may only add hooks", name)
	case name == "enabled":
		l.enabled = setting{l.source(value), !l.boolean(name, value)}
	case name == "notifications":
		l.notifications = setting{l.source(value), !l.boolean(name, value)}
	default:
		l.array(value, name, func(id gjson.Result) { l.disabled = append(l.disabled, id.String()) })
	}
}
