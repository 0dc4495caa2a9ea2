package git

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
)

var (
	// ErrStale means that a ref did not hold the expected commit.
	ErrStale = errors.New("the ref has moved")
	// ErrDeclined means that the remote's rules forbid an update.
	ErrDeclined = errors.New("the remote declined the push")
)

// Swap sets Ref to New if it holds Old. An empty Old means that it must not exist.
type Swap struct{ Ref, Old, New string }

// Push tries every swap in one push, and returns an error or nil for each. A ref
// that already holds New is a success. After any error but ErrStale and
// ErrDeclined, the swap may have happened all the same.
func (r *Remote) Push(ctx context.Context, repo Repo, swaps ...Swap) []error {
	args := []string{"push", "--porcelain", "--progress", "--no-verify", "--no-signed", "--no-follow-tags", "--recurse-submodules=no", "origin"}
	for _, s := range swaps {
		args = append(args, "--force-with-lease="+s.Ref+":"+s.Old, s.New+":"+s.Ref)
	}
	out, err := r.run(ctx, repo, args...)
	results := map[string]error{}
	for line := range strings.Lines(out) {
		// flag, new:ref, summary
		if f := strings.Split(strings.TrimSuffix(line, "\n"), "\t"); len(f) == 3 {
			results[f[1]] = outcome(f[0], f[2], err)
		}
	}
	errs := make([]error, len(swaps))
	for i, s := range swaps {
		var reported bool
		if errs[i], reported = results[s.New+":"+s.Ref]; !reported {
			errs[i] = errors.Join(err, fmt.Errorf("no answer for %s", s.Ref))
		}
	}
	return errs
}

func outcome(flag, summary string, detail error) error {
	if flag != "!" {
		return nil
	}
	if strings.Contains(summary, "stale info") {
		return ErrStale
	}
	// Servers also reject for passing reasons, such as a busy ref or a full disk.
	said := fmt.Sprintf("%s: %v", summary, detail)
	mentions := func(words string) bool { return strings.Contains(summary, words) }
	rules := []string{"declined", "refusing", "protected", "prohibited", "deny", "not allowed", "directory file conflict", "refname conflict"}
	if slices.ContainsFunc(rules, mentions) || strings.Contains(said, "exists; cannot create") {
		return fmt.Errorf("%w: %s", ErrDeclined, said)
	}
	return errors.New(said)
}
