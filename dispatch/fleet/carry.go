package fleet

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"sentinel/dispatch"
	"sentinel/dispatch/mirror"
	"sentinel/internal/git"
)

// source is how a worker comes by the commits of a job.
type source struct {
	origin string
	// needs are on the origin. carried is not, and is packed without their history.
	needs   []string
	carried string
}

func findSource(ctx context.Context, job dispatch.Job) (source, error) {
	if job.Origin != "" {
		return source{origin: job.Origin, needs: slices.Compact([]string{job.Base, job.Parent}), carried: job.Seed}, nil
	}
	// A task starts at the checkout's HEAD, of whose history most has been pushed.
	s := source{carried: job.Parent}
	origin, err := mirror.OriginURL(ctx, job.Config.Root, "origin")
	if err != nil {
		return s, nil //nolint:nilerr // with no origin, all of the history is carried
	}
	origin = git.WithoutLogin(origin)
	unpushed, err := git.Operator(job.Config.Root).Run(ctx, "rev-list", "--boundary", job.Parent, "--not", "--remotes=origin", "--")
	if err == nil && unpushed == "" {
		return source{origin: origin, needs: []string{job.Parent}}, nil
	}
	for commit := range strings.FieldsSeq(unpushed) {
		if pushed, ok := strings.CutPrefix(commit, "-"); ok {
			s.origin, s.needs = origin, append(s.needs, pushed)
		}
	}
	return s, err
}

// pack writes the carried commits to a file, and returns its size.
func (s source) pack(ctx context.Context, mirrorDir, file string) (int64, error) {
	if s.carried == "" {
		return 0, os.RemoveAll(file)
	}
	revisions := strings.Join(append([]string{s.carried}, s.needs...), "\n^") + "\n"
	var pack capped
	err := git.Bare(mirrorDir).Pipe(ctx, strings.NewReader(revisions), &pack, "pack-objects", "--revs", "--stdout", "--quiet")
	switch {
	case pack.over:
		return 0, fmt.Errorf("the commits up to %.12s that the origin lacks come to over %d MiB, more than a fleet carries; push them first", s.carried, maxCarriedBytes>>20)
	case err != nil:
		return 0, err
	}
	return int64(len(pack.data)), os.WriteFile(file, pack.data, 0o600)
}

// capped stops its writer at maxCarriedBytes.
type capped struct {
	data []byte
	over bool
}

func (c *capped) Write(p []byte) (int, error) {
	if c.over = len(c.data)+len(p) > maxCarriedBytes; c.over {
		return 0, bytes.ErrTooLarge
	}
	c.data = append(c.data, p...)
	return len(p), nil
}
