package labels

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"sentinel/sources"
	"sentinel/sources/github"
)

// gone finds the active keys that are no longer wanted. Absence from a list is
// only a reason to ask, since pages shift while they are read: the answer comes
// from the issue itself.
func (p *poll) gone(ctx context.Context, active []sources.Key) ([]sources.Gone, error) {
	listed := map[string]map[int]string{}
	for _, label := range p.Labels {
		listed[label] = p.cache.Listings[label].Versions()
	}
	var missing []sources.Gone
	for _, key := range active {
		if label := p.configured(key.Label); label != "" && listed[label][key.Issue] == "" {
			missing = append(missing, sources.Gone{Key: key})
		}
	}
	errs := each(missing, func(g *sources.Gone) (err error) {
		g.Reason, err = p.whyGone(ctx, g.Key)
		return err
	})
	return slices.DeleteFunc(missing, func(g sources.Gone) bool { return g.Reason == "" }), cmp.Or(errs...)
}

func (p *poll) whyGone(ctx context.Context, key sources.Key) (string, error) {
	issue, err := p.client.Issue(ctx, key.Issue)
	switch {
	case errors.Is(err, github.ErrDeleted):
		return "the issue was deleted", nil
	case errors.Is(err, github.ErrTransferred):
		return "the issue was transferred to another repository", nil
	case errors.Is(err, github.ErrNotFound):
		return "the issue is no longer visible", nil
	case err != nil:
		return "", err
	case !issue.Open:
		return "the issue was closed", nil
	case !issue.HasLabel(key.Label):
		return fmt.Sprintf("the label %q was removed", key.Label), nil
	}
	return "", nil
}
