package workspace_test

import (
	"slices"
	"testing"

	"sentinel/dispatch/workspace"
	"sentinel/internal/git/gittest"
)

func TestOverlayAndContentsTakeAnyName(t *testing.T) {
	repo := gittest.New(t, gittest.Files{"file": "was a file", "folder/in": "x", "large": "eleven bytes"})
	base := repo.Head()
	repo.Git("rm", "-rq", ".")
	result := repo.Commit("Work", gittest.Files{"file/in": "1", "folder": "#!", "large": "3", "\"a\\b\" \n/é": "4"})
	store, err := workspace.NewStore(t.TempDir(), repo.Dir+"/.git")
	if err != nil {
		t.Fatal(err)
	}
	changes, err := store.Changes(t.Context(), base, result)
	if err != nil {
		t.Fatal(err)
	}
	want := []workspace.Content{{New: "4"}, {Old: "was a file"}, {New: "1"}, {New: "#!"}, {Old: "x"}, {Unread: true}}
	if got, err := store.Contents(t.Context(), changes, 10); !slices.Equal(got, want) {
		t.Errorf("got %+v, %v", got, err)
	}
	var paths []string
	for _, c := range changes {
		paths = append(paths, c.Path)
	}
	overlay, err := store.Overlay(t.Context(), base, result, paths)
	if err != nil {
		t.Fatal(err)
	}
	if left, err := store.Changes(t.Context(), overlay, result); len(left) > 0 || err != nil {
		t.Errorf("with every path taken, %+v differ: %v", left, err)
	}
}
