package cli

import (
	"context"
	"fmt"
	"maps"
	"math"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"sentinel/internal/config"
	"sentinel/internal/text"
	"sentinel/orchestrator/core"
	"sentinel/orchestrator/statedir"
	"sentinel/orchestrator/status"
	"sentinel/sources/github"
)

// byRepo marks the commands that --repo narrows.
const byRepo = "by-repo"

func narrowed(cmd *cobra.Command) *cobra.Command {
	cmd.Annotations = map[string]string{byRepo: ""}
	return cmd
}

func (a *app) addRepoFlag(root *cobra.Command) {
	root.PersistentFlags().StringVarP(&a.repo, "repo", "R", "", "the `REPO` meant: an alias, owner/name or a URL")
	_ = root.RegisterFlagCompletionFunc("repo", completeRepo) // the flag exists
	root.PersistentPreRun = func(cmd *cobra.Command, _ []string) {
		if _, ok := cmd.Annotations[byRepo]; !ok && a.repo != "" {
			a.hint("`%s` applies to this sentinel as a whole, not only to %s.", cmd.CommandPath(), a.repo)
		}
	}
}

// unserved is the ID of a repository that has no signals yet.
const unserved = math.MinInt64

// scope returns the state folder, and the ID of --repo or else 0.
func (a *app) scope(ctx context.Context) (dir statedir.Dir, repo int64, err error) {
	if dir, err = stateDir(ctx); err != nil || a.repo == "" {
		return dir, 0, err
	}
	found, err := findRepo(ctx, dir, a.repo)
	return dir, found.ID, err
}

// findRepo takes an alias, an address, or the name of a repository without its owner.
func findRepo(ctx context.Context, dir statedir.Dir, given string) (core.Repository, error) {
	p, err := pulse(ctx, dir)
	if err != nil {
		return core.Repository{}, err
	}
	cfg, badConfig := loadConfig(ctx) // a broken one hides only its aliases
	address := strings.TrimSpace(given)
	if aliased, ok := cfg.External.Alias(address); ok {
		address = aliased
	}
	if bound, ok := p.Global.Repos[address]; ok && address != "" {
		return bound, nil
	}
	name, matches := github.NameOf(address), map[int64]core.Repository{}
	for _, r := range p.Global.Repos {
		if strings.EqualFold(r.Name, name) || strings.EqualFold(path.Base(r.Name), address) {
			matches[r.ID] = r
		}
	}
	listed := slices.ContainsFunc(cfg.Sentinel.Repos, func(r config.Repo) bool { return strings.EqualFold(github.NameOf(r.Address), name) })
	served := strings.Join(status.HeadingOf(p.Global, time.Time{}).Repos, ", ")
	switch {
	case len(matches) == 1:
		return slices.Collect(maps.Values(matches))[0], nil
	case name != "" && (listed || served == ""):
		return core.Repository{ID: unserved, Name: name}, nil
	case name != "":
		return core.Repository{}, fmt.Errorf("%s is not served here, only %s; add it to sentinel.repos", name, served)
	case badConfig != nil:
		return core.Repository{}, fmt.Errorf("the alias %q cannot be looked up: %w", given, badConfig)
	}
	return core.Repository{}, fmt.Errorf("--repo is %q; use a repo-alias name, owner/name or a URL", given)
}

func completeRepo(cmd *cobra.Command, _ []string, _ string) (names []string, _ cobra.ShellCompDirective) {
	// Whatever cannot be read completes nothing.
	cfg, _ := loadConfig(cmd.Context())
	names = slices.Sorted(maps.Keys(cfg.External.Aliases))
	if dir, err := stateDir(cmd.Context()); err == nil {
		p, _ := pulse(cmd.Context(), dir)
		names = append(names, status.HeadingOf(p.Global, time.Time{}).Repos...)
	}
	for i, name := range names {
		names[i] = text.Line(name)
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}
