package workspace_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"sentinel/dispatch/workspace"
	"sentinel/internal/git/gittest"
)

var project = gittest.Files{
	"a.txt": "one\n", "src/b.txt": "two\n", "run.sh": "#!/bin/sh\n", ".gitignore": "*.log\nbuild/\n",
}

// bench is a workspace and the commit that it started from.
type bench struct {
	*workspace.Workspace
	t      testing.TB
	parent string
}

func unconfined(ctx context.Context, dir string, argv ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Dir, cmd.Env = dir, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + dir + ".home", "GIT_CONFIG_NOSYSTEM=1"}
	return cmd
}

func create(t testing.TB, mirror, parent, seed string) bench {
	t.Helper()
	w, err := workspace.Create(t.Context(), workspace.Spec{Dir: filepath.Join(t.TempDir(), "a: work"), Mirror: mirror, Parent: parent, Seed: seed})
	if err != nil {
		t.Fatal(err)
	}
	return bench{w, t, parent}
}

func shell(t testing.TB, dir, script string) string {
	t.Helper()
	out, err := unconfined(t.Context(), dir, "sh", "-ec", script).CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", script, err, out)
	}
	return strings.TrimSpace(string(out))
}

// work lets an agent run script, and captures the result.
func (b bench) work(script string) string {
	b.t.Helper()
	shell(b.t, b.Dir, script)
	commit, err := b.Capture(b.t.Context(), unconfined, "Work")
	if err != nil {
		b.t.Fatal(err)
	}
	return commit
}

func (b bench) summary(commit string) string {
	b.t.Helper()
	if commit == "" {
		return ""
	}
	changes, err := b.Trusted().Changes(b.t.Context(), b.parent, commit)
	if err != nil {
		b.t.Fatal(err)
	}
	var parts []string
	for _, c := range changes {
		parts = append(parts, fmt.Sprintf("%c %s %d", c.Status, c.Path, c.Size))
	}
	return strings.Join(parts, ", ")
}

func TestCloneIsAnOrdinaryOne(t *testing.T) {
	repo := gittest.New(t, project)
	repo.Git("tag", "-a", "-m", "First", "v1")
	b := create(t, repo.Bare().Dir, repo.Head(), "")
	got := shell(t, b.Dir, "git fsck; git status --porcelain; git describe; git rev-parse origin/main; ./run.sh")
	if want := "v1\n" + repo.Head(); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestCapture(t *testing.T) {
	repo := gittest.New(t, project)
	mirror := repo.Bare().Dir
	const edit, edited = "echo new >a.txt;", "M a.txt 4"
	for name, c := range map[string]struct{ script, want string }{
		"nothing":             {"true", ""},
		"undone":              {edit + "git commit -qam x; git revert --no-edit HEAD", ""},
		"same size and time":  {"cp -p a.txt ../old;" + edit + "touch -r ../old a.txt", edited},
		"uncommitted":         {edit + "rm src/b.txt; chmod -x run.sh; : >'ü b'", edited + ", M run.sh 10, D src/b.txt 0, A ü b 0"},
		"only a mode":         {"chmod -x run.sh", "M run.sh 10"},
		"only a deletion":     {"rm a.txt", "D a.txt 0"},
		"commits":             {"echo s >s; git add s; git commit -qm s; git rm -q s;" + edit + "git commit -qam x", edited},
		"branch":              {"git switch -qc other;" + edit + "git commit -qam x", edited},
		"detached":            {"git switch -q --detach;" + edit, edited},
		"ignored":             {edit + "mkdir build __pycache__; touch x.log build/y __pycache__/z; git add -f x.log; git commit -qm x", edited},
		"hidden from git":     {edit + "git update-index --assume-unchanged a.txt; : >n; echo n >.git/info/exclude", edited + ", A n 0"},
		"own settings":        {`mkdir -p "$HOME/.config/git"; echo n >"$HOME/.config/git/ignore"; : >n`, "A n 0"},
		"no .git":             {edit + "rm -rf .git", edited},
		"broken .git":         {edit + "echo '[' >.git/config; : >.git/index.lock", edited},
		"nested repositories": {edit + "git init -q empty; git clone -q . full; git init -q src; : >src/c", edited + ", A src/c 0"},
		"folder to link":      {"rm -r src; ln -s a.txt src", "A src 5, D src/b.txt 0"},
		"file to folder":      {"rm a.txt; mkdir a.txt; : >a.txt/c", "D a.txt 0, A a.txt/c 0"},
		"subtree to root":     {"mv src/b.txt .; rm a.txt run.sh .gitignore", "D .gitignore 0, D a.txt 0, A b.txt 4, D run.sh 0, D src/b.txt 0"},
		"pipe":                {edit + "mkfifo p", edited},
		"half a merge": {"git switch -qc x; echo x >a.txt; git commit -qam x; git switch -q work; echo y >a.txt; git commit -qam y;" +
			"git merge x || true;" + edit, edited},
		"hooks and filters": {edit + `echo '* filter=f' >.git/info/attributes; git config filter.f.clean 'touch ran'; git config core.fsmonitor 'touch ran'
			mkdir .git/hooks; printf '#!/bin/sh\ntouch ran' >.git/hooks/post-index-change; chmod +x .git/hooks/*`, edited},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			b := create(t, mirror, repo.Head(), "")
			if got := b.summary(b.work(c.script)); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestCaptureAgainAfterARepair(t *testing.T) {
	repo := gittest.New(t, project)
	b := create(t, repo.Bare().Dir, repo.Head(), "")
	first := b.work("echo draft >a.txt; echo x >stray")
	if got := shell(t, b.Dir, "git status --porcelain --ignored"); got != "M a.txt\n?? stray" {
		t.Errorf("Capture disturbed the clone: %q", got)
	}
	second := b.work("rm stray")
	if got := b.summary(first) + "; " + b.summary(second); got != "M a.txt 6, A stray 2; M a.txt 6" {
		t.Errorf("got %q", got)
	}
	patch, err := b.Trusted().Diff(t.Context(), b.parent, first, "a.txt")
	if err != nil || !strings.Contains(patch, "-one\n+draft\n") || strings.Contains(patch, "stray") {
		t.Errorf("Diff = %q, %v", patch, err)
	}

	bundle := filepath.Join(t.TempDir(), "work.bundle")
	if err := b.Trusted().Bundle(t.Context(), bundle, b.parent, second); err != nil {
		t.Fatal(err)
	}
	repo.Git("pull", "--ff-only", bundle)
	if repo.Head() != second {
		t.Error("plain git did not get the commit from the bundle")
	}
}

func TestLineEndingsThatNobodyTouchedAreNoChange(t *testing.T) {
	repo := gittest.New(t, gittest.Files{"make.bat": "one\r\n", "a.txt": "one\n"})
	repo.Write(gittest.Files{".gitattributes": "* text eol=crlf\n"})
	repo.Git("add", ".gitattributes")
	repo.Git("commit", "-m", "Convert")
	b := create(t, repo.Bare().Dir, repo.Head(), "")
	if got := b.summary(b.work("touch make.bat a.txt")); got != "" {
		t.Errorf("got %q", got)
	}
	if got := b.summary(b.work(`printf 'two\r\n' >a.txt`)); got != "M a.txt 4" {
		t.Errorf("got %q", got)
	}
}

func TestSubmoduleThatSetupFilledIsNoChange(t *testing.T) {
	const allowed, setup = "protocol.file.allow=always", " submodule --quiet update --init; test -f lib/a.txt"
	repo := gittest.New(t, project)
	repo.Git("-c", allowed, "submodule", "add", gittest.New(t, project).Dir, "lib")
	parent := repo.Commit("Add lib", nil)
	b := create(t, repo.Bare().Dir, parent, "")
	for range 2 {
		if got := b.summary(b.work("git -c " + allowed + setup)); got != "" {
			t.Errorf("got %q", got)
		}
		if err := b.Trusted().Checkout(t.Context(), b.Dir, b.parent); err != nil {
			t.Fatal(err)
		}
	}
}

func TestOpenSalvagesADeadRunnersWork(t *testing.T) {
	repo := gittest.New(t, project)
	spec := workspace.Spec{Dir: t.TempDir(), Mirror: repo.Bare().Dir, Parent: repo.Head()}
	if _, err := workspace.Open(spec); err == nil {
		t.Error("opened a folder that is no workspace")
	}
	b := create(t, spec.Mirror, spec.Parent, "")
	shell(t, b.Dir, "echo new >a.txt; mkdir .sentinel-capture-OLD; : >.sentinel-capture-OLD/index")
	var err error
	spec.Dir = b.Dir
	if b.Workspace, err = workspace.Open(spec); err != nil {
		t.Fatal(err)
	}
	if got := b.summary(b.work("true")); got != "M a.txt 4" {
		t.Errorf("got %q", got)
	}
}

func TestSeed(t *testing.T) {
	repo := gittest.New(t, project)
	start := repo.Head()
	repo.Commit("Test", gittest.Files{"b_test.txt": "\x00test"})
	seed := repo.Commit("More", gittest.Files{"src/b.txt": "seeded\n"})
	repo.Git("switch", "-c", "moved", start)
	moved := repo.Commit("Elsewhere", gittest.Files{"a.txt": "moved\n"})
	clashing := repo.Commit("Clash", gittest.Files{"src/b.txt": "clash\n"})
	mirror := repo.Bare().Dir

	b := create(t, mirror, moved, seed)
	if got := b.summary(b.work("true")); !b.Seeded || got != "A b_test.txt 5, M src/b.txt 7" {
		t.Errorf("seeded = %v, with %q", b.Seeded, got)
	}
	for _, seed := range []string{seed, strings.Repeat("1", 40)} {
		b = create(t, mirror, clashing, seed)
		if got := b.summary(b.work("git diff --exit-code HEAD")); b.Seeded || got != "" {
			t.Errorf("a seed that cannot apply: seeded = %v, with %q", b.Seeded, got)
		}
	}
}

func TestCreateReplacesAHalfMadeWorkspace(t *testing.T) {
	repo := gittest.New(t, project)
	spec := workspace.Spec{Dir: filepath.Join(t.TempDir(), "w"), Mirror: repo.Bare().Dir, Parent: repo.Head()}
	for range 2 {
		if _, err := workspace.Create(t.Context(), spec); err != nil {
			t.Fatal(err)
		}
		if got := shell(t, spec.Dir, "git status --porcelain; rm a.txt .git/HEAD; touch junk ../w.store/config.lock"); got != "" {
			t.Errorf("status: %q", got)
		}
	}
}

func TestCheckoutMovesAndLeavesNothingBehind(t *testing.T) {
	repo := gittest.New(t, project)
	b := create(t, repo.Bare().Dir, repo.Head(), "")
	result := b.work("echo fix >a.txt; echo test >'t*'; echo other >tt; rm src/b.txt")
	tests, err := b.Trusted().Overlay(t.Context(), b.parent, result, []string{"t*", "src/b.txt"})
	if err != nil {
		t.Fatal(err)
	}
	dir, outside := filepath.Join(t.TempDir(), "tree"), t.TempDir()
	for _, step := range []struct{ commit, want, mess string }{
		{result, "fix\na.txt run.sh t* tt", "echo bad >a.txt; touch x.log; git init -q nested; ln -s " + outside + " src"},
		{b.parent, "one\na.txt run.sh src", "mkdir -p build/ro; touch build/ro/f; chmod 500 build/ro"},
		{tests, "one\na.txt run.sh t*", "git config core.fsmonitor 'touch ran'; echo '* text eol=crlf' >.gitattributes"},
		{result, "fix\na.txt run.sh t* tt", "true"},
	} {
		if err := b.Trusted().Checkout(t.Context(), dir, step.commit); err != nil {
			t.Fatal(err)
		}
		got := shell(t, dir, "git rev-parse HEAD; git status --porcelain --ignored; cat a.txt; echo *")
		if want := step.commit + "\n" + step.want; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
		shell(t, dir, step.mess)
	}
	if written, _ := os.ReadDir(outside); len(written) > 0 {
		t.Errorf("a link led the checkout to write %v outside", written)
	}
}

func TestCheckoutUndoesAnEditThatKeepsSizeAndTime(t *testing.T) {
	repo := gittest.New(t, project)
	b := create(t, repo.Bare().Dir, repo.Head(), "")
	for range 3 {
		shell(t, b.Dir, "touch -r src/b.txt when; echo TWO >src/b.txt; touch -r when src/b.txt")
		if err := b.Trusted().Checkout(t.Context(), b.Dir, b.parent); err != nil {
			t.Fatal(err)
		}
		if got := shell(t, b.Dir, "cat src/b.txt; git status --porcelain"); got != "two" {
			t.Fatalf("got %q", got)
		}
	}
}
