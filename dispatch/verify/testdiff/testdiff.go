// Package testdiff reads a change for what it does to the tests: which are new
// or changed, which were deleted, skipped or weakened, and whether the harness
// was touched. It compares text; it knows nothing of git and runs nothing.
package testdiff

import (
	"path"
	"slices"
	"strings"

	"sentinel/dispatch/verify/lazy"
	"sentinel/dispatch/verify/runlog"
	"sentinel/internal/config"
	"sentinel/internal/scope"
)

// File is one changed path, with its content before and after.
type File struct {
	Path           string
	Old, New       string
	Added, Deleted bool
	// Unread is set if the content was too large to be given.
	Unread bool
}

// Case is a test as its file declares it.
type Case struct{ File, Name string }

// Change is what a set of changed files does to the tests.
type Change struct {
	// Tests and Source divide the changed paths.
	Tests, Source []string
	// Runnable are the files in Tests that are tests themselves, not their support.
	Runnable []string
	// Cases are the new and changed tests in Tests.
	Cases []Case
	// Tampering has a sentence for each test or harness file that now checks less.
	Tampering []string
	// Reaches is set when the edits in Tests could alter how existing tests end,
	// which only running those as they were can settle.
	Reaches bool
	// InSource is set when Source holds new or changed tests, as Rust files may.
	InSource bool

	scope    scope.Scope
	commands config.Commands
	edits    []edit
	support  bool // a fixture or helper changed, which any test may use
	helpers  helpers
}

// edit is a changed file that holds test code.
type edit struct {
	File
	before, after outline
	changed       map[string]bool // the new and changed tests
	changesShared bool
}

func newEdit(f File) edit {
	e := edit{File: f, before: newOutline(f.Path, f.Old), after: newOutline(f.Path, f.New), changed: map[string]bool{}}
	for name, body := range e.after.tests {
		e.changed[name] = squeeze(body...) != squeeze(e.before.tests[name]...)
	}
	e.changesShared = squeeze(e.after.shared...) != squeeze(e.before.shared...)
	return e
}

func (e edit) changes(name string) bool { return e.changed[name] }

// changesFrame reports whether an edit changes imports, the interpreter or, with
// the text as it was, the file's mode.
func (e edit) changesFrame() bool {
	return e.Old == e.New || squeeze(e.after.frame...) != squeeze(e.before.frame...)
}

// switchesOn reports whether a test has only lost a mark that skips it. As it was,
// it may fail for no longer failing.
func (e edit) switchesOn(name string) bool {
	return squeeze(slices.DeleteFunc(slices.Clone(e.before.tests[name]), skip().MatchString)...) == squeeze(e.after.tests[name]...)
}

// Analyze reads a change. The commands say which scripts are the harness.
func Analyze(files []File, s scope.Scope, commands config.Commands) *Change {
	c := &Change{scope: s, commands: commands}
	var source []File
	var inSource []edit
	fixtures, newTests := strayFixtures(files, s), newTestNames(files, s)
	for _, f := range files {
		f.Old, f.New = plain(f.Old), plain(f.New)
		e := edit{File: f}
		script := runsScript(commands.Test, f.Path) && !s.NamesTest(f.Path)
		test := script || s.IsTest(f.Path) || fixtures[f.Path]
		if test || path.Ext(f.Path) == ".rs" {
			e = newEdit(f)
		}
		if changesHarness(e, script, test, commands) {
			if registers(f, newTests) {
				// The new tests do not run without it, so it goes where they go.
				c.Tests, c.Reaches = append(c.Tests, f.Path), true
				continue
			}
			c.Tampering = append(c.Tampering, f.Path+" changes how the checks are run.")
		}
		if test {
			c.addTest(e, script || s.NamesTest(f.Path) && path.Base(f.Path) != "conftest.py")
			continue
		}
		c.Source, source = append(c.Source, f.Path), append(source, f)
		e.before.shared, e.after.shared = nil, nil
		c.InSource = c.InSource || slices.ContainsFunc(e.after.names, e.changes)
		inSource = append(inSource, e)
	}
	c.Runnable = append(c.Runnable, plainShellTests(c.edits, c.Runnable)...)
	c.Tampering = append(c.Tampering, weakened(slices.Concat(c.edits, inSource))...)
	c.helpers = newHelpers(source)
	return c
}

func (c *Change) addTest(e edit, named bool) {
	c.Tests, c.edits = append(c.Tests, e.Path), append(c.edits, e)
	for _, name := range e.after.names {
		if e.changes(name) {
			c.Cases = append(c.Cases, Case{e.Path, name})
			c.Reaches = c.Reaches || e.before.tests[name] != nil && !e.switchesOn(name)
		}
	}
	support := !isCode(e.Path) || !named && len(e.after.names) == 0
	c.support = c.support || support
	if !support && !e.Deleted {
		c.Runnable = append(c.Runnable, e.Path)
	}
	// Go and Python load all of a suite's files into one process, and so may a
	// script, which a new test could then end early.
	ext := path.Ext(e.Path)
	shares := !e.Added || ext == ".go" || ext == ".py" || slices.ContainsFunc(e.after.shared, succeeds().MatchString)
	c.Reaches = c.Reaches || support && (!e.Added || strings.Contains(e.Path, "__mocks__/")) ||
		(e.Unread || e.changesShared) && shares || !e.Added && e.changesFrame()
}

var succeeds = lazy.Regexp(`\bexit(?: 0|\(0?\)|$)`)

// IsTest reports whether a file that a command's output names is a test or runs
// them. The command may have started in a folder below the root.
func (c *Change) IsTest(file string) bool {
	return c.scope.IsTest(file) || runsScript(c.commands.Test, file) ||
		!slices.Contains(c.Source, file) && slices.ContainsFunc(c.Tests, func(test string) bool { return strings.HasSuffix("/"+test, "/"+file) })
}

// Covers reports whether a failure is that of a new or changed test. A test
// also changes with the tables, helpers and fixtures that it may use.
func (c *Change) Covers(f runlog.Failure) bool {
	return c.support || slices.ContainsFunc(c.holders(f), func(e edit) bool {
		declared := slices.ContainsFunc(f.Declared(), func(name string) bool { return e.after.tests[name] != nil })
		computed := !declared && f.File != ""
		return computed || e.changesShared || slices.ContainsFunc(f.Declared(), e.changes)
	})
}

// Declares reports whether a failure is that of one of Cases.
func (c *Change) Declares(f runlog.Failure) bool {
	return slices.ContainsFunc(c.holders(f), func(e edit) bool { return slices.ContainsFunc(f.Declared(), e.changes) })
}

// OnlyAdds reports whether every file in Tests is new.
func (c *Change) OnlyAdds() bool {
	return !slices.ContainsFunc(c.edits, func(e edit) bool { return !e.Added })
}

// holders returns the changed test files that a failure may lie in.
func (c *Change) holders(f runlog.Failure) []edit {
	return slices.DeleteFunc(slices.Clone(c.edits), func(e edit) bool {
		if f.File == "" {
			return !f.Runner.Runs(e.Path)
		}
		return !strings.HasSuffix("/"+e.Path, "/"+f.File)
	})
}

// plain drops what editors add to a file without changing its meaning.
func plain(text string) string {
	return strings.ReplaceAll(strings.TrimPrefix(text, "\ufeff"), "\r\n", "\n")
}
