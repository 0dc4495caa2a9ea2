package testdiff

import (
	"path"
	"slices"
	"strings"

	"sentinel/dispatch/verify/lazy"
	"sentinel/dispatch/verify/runlog"
)

// helpers are the names that a change to the source brings in. The value is
// true for a top-level one that the source itself never uses.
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
	standsAlone := !slices.ContainsFunc(source, func(f File) bool { return !f.Added && path.Ext(f.Path) != ".md" })
	source = slices.DeleteFunc(source, func(f File) bool { return !isCode(f.Path) })
	known, used := map[string]bool{}, map[string]bool{}
	for _, f := range source {
		for _, name := range word().FindAllString(f.Old, -1) {
			known[name] = true
		}
	}
	found := helpers{}
	for _, f := range source {
		// A test can run a new module as a program, and so get round importing it.
		if ext := path.Ext(f.Path); standsAlone && (runlog.Pytest.Runs(ext) || runlog.Node.Runs(ext)) {
			found[strings.TrimSuffix(path.Base(f.Path), ext)] = true
		}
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
	return found
}

// in returns a new name that the lines test for its own sake: one that nothing
// else uses, or whose mere existence they ask about.
func (h helpers) in(lines []string) string {
	for _, line := range lines {
		for _, name := range word().FindAllString(line, -1) {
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
				return c.helpers.in(body)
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
