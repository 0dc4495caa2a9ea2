package testdiff

import (
	"path"
	"slices"
	"strings"

	"sentinel/dispatch/verify/lazy"
	"sentinel/dispatch/verify/runlog"
)

// helpers are the names that a change to the source brings in. The value is
// true for a script, and for a top-level name that the source itself never uses.
type helpers map[string]bool

var (
	definition = lazy.Regexp(`^\s*(?:export )?(?:default )?(?:pub )?(?:async )?(?:def|class|function|func|fn|const|let|var|type) +([A-Za-z_]\w*)|` +
		`^(?:module\.)?exports\.(\w+) *=|^\s*(\w+) *\([\w, ]*\) *\{|^([A-Za-z_]\w*) *= |^\s*(\w+): *(?:async )?(?:function|\(.*\) *=>)`)
	export = lazy.Regexp(`^\s*(?:module\.exports *=|export \{|__all__|from \S+ import |import |#|//|\*|['"]?\w+['"]?,?$)`)
	probe  = lazy.Regexp(`\b(?:hasattr|getattr|callable|typeof|toBeDefined|toHaveProperty|toBeTypeOf|MethodByName|command -v)\b|\bdir\(|['"] in `)
	local  = lazy.Regexp(`^\s+(?:const|let|var|if|while|switch|catch)\b`)
	word   = lazy.Regexp(`[A-Za-z_]\w*`)
)

func newHelpers(source []File) helpers {
	source = slices.DeleteFunc(source, func(f File) bool { return !isCode(f.Path) })
	known, used := map[string]bool{}, map[string]bool{}
	for _, f := range source {
		for _, name := range word().FindAllString(f.Old, -1) {
			known[name] = true
		}
	}
	found := helpers{}
	for _, f := range source {
		decorated := false // a decorator may put a function to use
		for line := range strings.SplitSeq(f.New, "\n") {
			defined := ""
			if m := definition().FindStringSubmatch(line); m != nil {
				if defined = strings.Join(m[1:], ""); !known[defined] && !local().MatchString(line) {
					found[defined] = indent(line) == 0 && !decorated
				}
			}
			decorated = strings.HasPrefix(line, "@")
			if !export().MatchString(line) {
				for _, name := range word().FindAllString(line, -1) {
					used[name] = used[name] || name != defined
				}
			}
		}
	}
	for name := range found {
		found[name] = found[name] && !used[name]
	}
	found.addScripts(source)
	return found
}

// addScripts adds the new files that a test can run as programs, and so get round
// importing. Without its ending, such a name may mean something else, so that
// form counts only if no file that was there before has it.
func (h helpers) addScripts(source []File) {
	mentioned := map[string]bool{}
	for _, f := range source {
		if !f.Added {
			for _, name := range wordsAndFiles(f.New) {
				mentioned[name] = true
			}
		}
	}
	for _, f := range source {
		if !f.Added || !isScript(f) {
			continue
		}
		name := path.Base(f.Path)
		stem := strings.TrimSuffix(name, path.Ext(name))
		h[name] = true
		h[stem] = h[stem] && stem != name || !mentioned[stem]
	}
}

func isScript(f File) bool {
	if path.Ext(f.Path) == "" {
		return strings.HasPrefix(f.New, "#!")
	}
	lang, _ := languageOf(f.Path)
	return lang.comment == "#" || runlog.Node.Runs(f.Path)
}

func wordsAndFiles(text string) []string {
	return append(word().FindAllString(text, -1), fileName().FindAllString(text, -1)...)
}

// in returns a new name that the lines test for its own sake: one that nothing
// else uses, or whose mere existence they ask about.
func (h helpers) in(lines []string) string {
	for _, line := range lines {
		for _, name := range wordsAndFiles(line) {
			if unused, isNew := h[name]; unused || isNew && probe().MatchString(line) {
				return name
			}
		}
	}
	return ""
}

// Helper returns the name of new code that the failed test exercises in the
// place of what was there before, or "". The zero Failure stands for a runner
// that names no tests.
func (c *Change) Helper(f runlog.Failure) string {
	edits := c.edits
	if f.Runner != "" {
		edits = c.holders(f)
	}
	for _, e := range edits {
		for _, name := range f.Declared() {
			if body, declared := e.after.tests[name]; declared {
				// What is new around a test may do the asking for it.
				return c.helpers.in(slices.Concat(body, missing(e.after.shared, e.before.shared)))
			}
		}
	}
	for _, e := range edits {
		if name := c.helpers.in(missing(e.after.lines(), e.before.lines())); name != "" {
			return name
		}
	}
	return ""
}

func (o outline) lines() []string {
	lines := slices.Clone(o.shared)
	for _, name := range o.names {
		lines = append(lines, o.tests[name]...)
	}
	return lines
}
