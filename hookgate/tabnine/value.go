package tabnine

import (
	"fmt"
	"iter"
	"strings"

	"github.com/tidwall/gjson"

	"sentinel/hookgate/userhook"
)

// object calls visit for each of the named keys that has a value.
func (l *layer) object(v gjson.Result, what, names string, visit func(name string, value gjson.Result)) {
	for key, value := range l.members(v, what) {
		if !l.member(key, value, names, visit) {
			l.report(false, key, "unknown key %q is ignored; use one of %s", key.Str, strings.ReplaceAll(names, " ", ", "))
		}
	}
}

func (l *layer) members(v gjson.Result, what string) iter.Seq2[gjson.Result, gjson.Result] {
	if !v.IsObject() {
		l.report(true, v, "%s must be an object", what)
		v = gjson.Result{}
	}
	return v.ForEach
}

// member reports whether key is one of the names, in any letter case, and then
// calls visit unless the value is empty.
func (l *layer) member(key, value gjson.Result, names string, visit func(name string, value gjson.Result)) bool {
	for name := range strings.FieldsSeq(names) {
		if !strings.EqualFold(strings.TrimSpace(key.Str), name) {
			continue
		}
		outer := l.misspelt
		if l.misspells(key, name) {
			l.misspelt = true
		}
		if strings.TrimSpace(value.String()) != "" {
			visit(name, value)
		}
		l.misspelt = outer
		return true
	}
	return false
}

// misspells reports whether a word that is read as name is not just that.
func (l *layer) misspells(word gjson.Result, name string) bool {
	if word.Str != name {
		l.report(false, word, "%q is read as %q, which is the only spelling that Tabnine knows", word.Str, name)
	}
	return word.Str != name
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

func (l *layer) boolean(name string, value gjson.Result) bool {
	text := strings.ToLower(value.String())
	if text != "true" && text != "false" {
		l.report(true, value, "%s is %s; use true or false", name, value.Raw)
	}
	return text == "true"
}

func (l *layer) text(name string, value gjson.Result) string {
	if value.Type != gjson.String {
		l.report(true, value, "%s must be a string", name)
	}
	return value.Str
}

func (l *layer) source(v gjson.Result) userhook.Source { return userhook.At(l.name, l.doc.Line(v)) }

func (l *layer) report(fatal bool, at gjson.Result, format string, args ...any) {
	l.problems = append(l.problems, userhook.Problem{
		Path: l.path, Source: l.source(at), Text: fmt.Sprintf(format, args...), Fatal: fatal,
	})
}
