package testdiff

import (
	"path"
	"slices"
	"strings"

	"sentinel/dispatch/verify/lazy"
	"sentinel/internal/scope"
)

// strayFixtures returns the new data files that lie outside the test folders,
// and that only tests name. Left out of the unfixed tree, one would make its
// test fail there whatever the code does.
func strayFixtures(files []File, s scope.Scope) map[string]bool {
	byTests, bySource := map[string]bool{}, map[string]bool{}
	// A shell script may well check a data file for its own sake, when that is
	// all that changed.
	dataIsFix := true
	for _, f := range files {
		named := byTests
		lang, _ := languageOf(f.Path)
		dataIsFix = dataIsFix && lang.test == nil
		if !s.IsTest(f.Path) {
			if !isCode(f.Path) {
				continue
			}
			named, dataIsFix = bySource, false
		}
		for _, name := range fileName().FindAllString(f.New, -1) {
			named[name] = true
		}
	}
	found := map[string]bool{}
	for _, f := range files {
		// A test may read a whole folder, or put the name together. So may the
		// source, and then the data is the fix if no code is.
		name := path.Base(f.Path)
		forms := []string{name, path.Base(path.Dir(f.Path))}
		if len(bySource) > 0 {
			forms = append(forms, strings.TrimSuffix(name, path.Ext(name)))
		}
		in := func(named map[string]bool) bool {
			return slices.ContainsFunc(forms, func(form string) bool { return named[form] })
		}
		if !dataIsFix && f.Added && !isCode(f.Path) && in(byTests) && !in(bySource) {
			found[f.Path] = true
		}
	}
	return found
}

// plainShellTests returns the new scripts that only their folder marks as tests.
// One that another reads in is a helper.
func plainShellTests(edits []edit, known []string) (found []string) {
	skip := map[string]bool{}
	for _, file := range known {
		skip[path.Base(file)] = true
	}
	for _, e := range edits {
		for _, m := range readsIn().FindAllStringSubmatch(e.New, -1) {
			skip[m[1]] = true
		}
	}
	for _, e := range edits {
		if e.Added && shellTest().MatchString(e.Path) && !skip[path.Base(e.Path)] {
			found = append(found, e.Path)
		}
	}
	return found
}

var (
	shellTest = lazy.Regexp(`(?:^|/)tests?/[^/]+\.(?:sh|bash)$`)
	readsIn   = lazy.Regexp(`(?m)^\s*(?:\.|source) .*?([\w.-]+\.(?:sh|bash))\b`)
	fileName  = lazy.Regexp(`[\w.-]*\w`)
	token     = lazy.Regexp(`[\w./-]+|&&|\n|\S`)
)

// newTestNames returns the ways in which a harness may name the new test files.
func newTestNames(files []File, s scope.Scope) map[string]bool {
	names := map[string]bool{}
	for _, f := range files {
		if name := path.Base(f.Path); f.Added && s.IsTest(f.Path) {
			names[name], names[strings.TrimSuffix(name, path.Ext(name))] = true, true
		}
	}
	return names
}

// registers reports whether all that an edit does is to add new tests to a
// harness that lists them one by one. Besides their names, it may bring in only
// the words that the file has already, and nothing that swallows a failure.
func registers(f File, tests map[string]bool) bool {
	if f.Added || f.Deleted {
		return false
	}
	old, known := token().FindAllString(f.Old, -1), map[string]bool{"&&": true, "\n": true, "\\": true}
	for _, t := range old {
		known[t] = !slices.Contains([]string{"|", ";", "&", "#", "-", "exit", "true"}, t)
	}
	added, extends := insertions(old, token().FindAllString(f.New, -1))
	isTest := func(t string) bool { return tests[path.Base(t)] }
	return extends && slices.ContainsFunc(added, isTest) &&
		!slices.ContainsFunc(added, func(t string) bool { return !known[t] && !isTest(t) })
}

// insertions returns what after adds to before, if it keeps all of that in order.
func insertions(before, after []string) (added []string, extends bool) {
	for _, t := range after {
		if len(before) > 0 && before[0] == t {
			before = before[1:]
		} else {
			added = append(added, t)
		}
	}
	return added, len(before) == 0
}
