package verify

import (
	"context"
	"slices"
	"strings"

	"sentinel/dispatch/verify/narrow"
	"sentinel/dispatch/verify/runlog"
	"sentinel/dispatch/verify/testdiff"
	"sentinel/dispatch/workspace"
)

const (
	// maxReadBytes is the size above which a file is taken to be data.
	maxReadBytes = 2 << 20
	maxFiles     = 1000
)

func (v *verification) readChange(ctx context.Context) error {
	changes, err := v.Store.Changes(ctx, v.Base, v.Commit)
	if err != nil {
		return err
	}
	contents, err := v.Store.Contents(ctx, changes, maxReadBytes)
	if err != nil {
		return err
	}
	files := make([]testdiff.File, len(changes))
	for i, c := range changes {
		files[i] = testdiff.File{
			Path: c.Path, Added: c.Status == workspace.Added, Deleted: c.Status == workspace.Deleted,
			Old: contents[i].Old, New: contents[i].New, Unread: contents[i].Unread,
		}
		if i < maxFiles {
			v.evidence.Files = append(v.evidence.Files, c.Path)
		}
	}
	commands := testdiff.Expand(v.Commands, func(name string) string {
		content, _ := v.Store.Show(ctx, v.Base, name) // it need not exist
		return string(content)
	})
	v.change = testdiff.Analyze(files, v.Scope, commands)
	return nil
}

// selection returns the tests to narrow a failing suite to: the changed ones, or
// those that the agent named, when the change declares none. A name counts only
// if the runner printed it in log.
func (v *verification) selection(log *runlog.Log) []narrow.Test {
	var tests []narrow.Test
	declaring := map[string]bool{}
	for _, c := range v.change.Cases {
		tests, declaring[c.File] = append(tests, narrow.Test(c)), true
	}
	if len(tests) == 0 {
		if tests = named(v.Named, log); len(tests) > 0 {
			return tests
		}
	}
	for _, file := range v.change.Runnable {
		if !declaring[file] && (len(v.change.Cases) == 0 || len(log.Runners) == 0) {
			tests = append(tests, narrow.Test{File: file})
		}
	}
	return tests
}

func named(names []string, log *runlog.Log) []narrow.Test {
	var tests []narrow.Test
	consider := func(t runlog.Test) {
		test := narrow.Test{Name: t.Declared()[0]}
		meant := func(name string) bool {
			return name == t.Name || name == test.Name || strings.HasSuffix(name, "::"+t.Name)
		}
		if slices.ContainsFunc(names, meant) && !slices.Contains(tests, test) {
			tests = append(tests, test)
		}
	}
	for t := range log.Passed {
		consider(t)
	}
	for _, f := range log.Failed {
		consider(f.Test)
	}
	slices.SortFunc(tests, func(a, b narrow.Test) int { return strings.Compare(a.Name, b.Name) })
	return tests
}
