package workspace

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"
	"unicode"
	"unicode/utf8"

	"sentinel/internal/git"
	"sentinel/internal/redact"
	"sentinel/internal/scope"
)

// maxFileBytes is the largest file that GitHub takes.
const maxFileBytes = 100 << 20

// Rules say what may be published.
type Rules struct {
	Scope scope.Scope
	// MaxBytes limits the lines that a change adds. Zero means no limit.
	MaxBytes int64
	Secrets  *redact.Redactor
}

// Inspect returns why the change between two commits may not be published, in
// words that let the agent repair it; or nothing. It never repeats a secret.
func (s *Store) Inspect(ctx context.Context, from, to string, rules Rules) (objections []string, err error) {
	changes, err := s.Changes(ctx, from, to)
	if err != nil {
		return nil, err
	}
	for _, c := range changes {
		if err := s.checkEntry(ctx, to, c, rules); err != nil {
			objections = append(objections, rules.Secrets.String(err.Error()))
		}
	}
	if len(objections) > 0 {
		return objections, ctx.Err()
	}
	if objections, err = s.checkLFS(ctx, to, changes); len(objections) > 0 || err != nil {
		return objections, err
	}
	added, err := s.addedLines(ctx, from, to, rules.MaxBytes)
	switch {
	case errors.Is(err, errTooLarge):
		return []string{fmt.Sprintf("the change adds more than %d KB (sentinel.verification.max_change_kb); leave out generated files, or make it smaller", rules.MaxBytes>>10)}, nil
	case err == nil && rules.Secrets.Holds(added):
		return []string{"the change contains one of sentinel's secrets; remove it"}, nil
	}
	return nil, err
}

func (s *Store) checkEntry(ctx context.Context, commit string, c Change, rules Rules) error {
	if err := rules.Scope.Check(c.Path); err != nil {
		return err
	}
	switch {
	case c.Mode == Submodule || c.OldMode == Submodule || strings.EqualFold(c.Path, ".gitmodules"):
		return fmt.Errorf("%q changes a submodule, whose code sentinel cannot check or publish; leave it as it was", c.Path)
	case c.Status == Added && rules.Secrets.Holds([]byte(c.Path)):
		return errors.New("a file's name contains one of sentinel's secrets; remove it")
	case c.Status == Added && misleading(c.Path):
		return fmt.Errorf("%+q has a control character, an invisible one, a backslash or invalid UTF-8 in its name; rename it", c.Path)
	case c.Size > maxFileBytes:
		return fmt.Errorf("%q is over %d MB, which GitHub refuses; leave it out", c.Path, maxFileBytes>>20)
	case c.Mode == Symlink:
		target, err := s.Show(ctx, commit, c.Path)
		if err != nil {
			return err
		}
		if escapes(c.Path, string(target)) {
			return fmt.Errorf("%q is a link to %.200q, which may lie outside the repository's files; link straight to a file inside it", c.Path, target)
		}
	}
	return nil
}

// misleading reports whether a name shows as another, or is another on Windows.
func misleading(name string) bool {
	return !utf8.ValidString(name) || strings.ContainsFunc(name, func(r rune) bool {
		return r == '\\' || unicode.In(r, unicode.Cc, unicode.Cf, unicode.Zl, unicode.Zp)
	})
}

// escapes reports whether a link may lead out of the working tree. A ".." after
// a name counts, since that name may itself be a link.
func escapes(link, target string) bool {
	descended := false
	for part := range strings.SplitSeq(target, "/") {
		if part == ".." && descended || strings.EqualFold(part, ".git") {
			return true
		}
		descended = descended || part != ".." && part != "." && part != ""
	}
	resolved := path.Join(path.Dir(link), target)
	return path.IsAbs(target) || resolved == ".." || strings.HasPrefix(resolved, "../")
}

// checkLFS objects to files that belong in Git LFS: their content would be
// committed in the place of a pointer, or a pointer without its content.
func (s *Store) checkLFS(ctx context.Context, commit string, changes []Change) (objections []string, err error) {
	var paths strings.Builder
	for _, c := range changes {
		if c.Status != Deleted && c.attributed {
			paths.WriteString(c.Path + "\x00")
		}
	}
	if paths.Len() == 0 {
		return nil, nil
	}
	if uses, err := UsesLFS(ctx, s.repo, commit); !uses {
		return nil, err
	}
	err = s.withIndex(ctx, commit, func(repo git.Repo) error {
		out, err := repo.Feed(ctx, strings.NewReader(paths.String()), "check-attr", "--cached", "-z", "--stdin", "filter")
		for f := strings.Split(out, "\x00"); len(f) > 3; f = f[3:] {
			if f[2] == "lfs" {
				objections = append(objections, fmt.Sprintf("%q is kept in Git LFS, to which sentinel cannot publish; leave it as it was", f[0]))
			}
		}
		return err
	})
	return objections, err
}

// UsesLFS reports whether a commit hands any path to Git LFS.
func UsesLFS(ctx context.Context, repo git.Repo, commit string) (bool, error) {
	_, err := repo.With("GIT_LITERAL_PATHSPECS=0").Run(ctx, "grep", "--quiet", "--threads=1", "-F", "filter=lfs", commit, "--", ":(glob)**/.gitattributes")
	if git.ExitCode(err) == 1 {
		return false, nil
	}
	return err == nil, err
}

var errTooLarge = errors.New("the change is too large")

// addedLines returns the text that a change adds, binary files included. A small
// edit of a large file, or a rename, thus counts for what it is.
func (s *Store) addedLines(ctx context.Context, from, to string, limit int64) ([]byte, error) {
	r, w := io.Pipe()
	defer r.Close()
	go func() {
		w.CloseWithError(s.repo.Pipe(ctx, nil, w, "diff-tree", "-r", "--unified=0", "--text", "--find-renames",
			"--irreversible-delete", "--output-indicator-new=>", from, to))
	}()
	var added []byte
	for patch := bufio.NewReader(r); ; {
		line, err := patch.ReadBytes('\n')
		if rest, ok := bytes.CutPrefix(line, []byte(">")); ok {
			added = append(added, rest...)
		}
		switch {
		case limit > 0 && int64(len(added)) > limit:
			return nil, errTooLarge
		case err == io.EOF:
			return added, nil
		case err != nil:
			return nil, err
		}
	}
}
