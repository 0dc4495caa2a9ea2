package labels

import (
	"cmp"
	"context"
	"slices"

	"sentinel/sources"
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
		g.Reason, err = p.checker.Withdrawn(ctx, g.Key)
		return err
	})
	return slices.DeleteFunc(missing, func(g sources.Gone) bool { return g.Reason == "" }), cmp.Or(errs...)
}
