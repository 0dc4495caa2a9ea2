package cli

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"sentinel/internal/text"
	"sentinel/orchestrator/control"
	"sentinel/orchestrator/core"
	"sentinel/orchestrator/statedir"
	"sentinel/orchestrator/status"
)

const addressHelp = "SIGNAL is an issue's number (42, '#42' or owner/name#42), its URL, or the start of\nan id from `sentinel status`."

// target is the signal that a command is about.
type target struct {
	dir statedir.Dir
	*core.Signal
}

func (t target) about() core.About { return core.About{Signal: t.ID} }

// onSignal gives a command its body, which gets the signal named by the first argument.
func (a *app) onSignal(cmd *cobra.Command, run func(ctx context.Context, t target, rest []string) error) *cobra.Command {
	cmd.Long += "\n\n" + addressHelp
	cmd.ValidArgsFunction = a.completeSignal
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		t, err := a.target(cmd.Context(), args[0])
		if err != nil {
			return err
		}
		return run(cmd.Context(), t, args[1:])
	}
	return narrowed(cmd)
}

// issueAddress is an issue as a person names it.
type issueAddress struct {
	// repo is empty for a bare number.
	repo   string
	number int
}

func parseIssue(address string) (issueAddress, bool) {
	match := regexp.MustCompile(`^(?:(https?://[^#?]+)/issues/(\d+)(?:[/?#].*)?|(?:([\w./-]*)#)?(\d+))$`).FindStringSubmatch(strings.TrimSpace(address))
	if match == nil {
		return issueAddress{}, false
	}
	n, err := strconv.Atoi(match[2] + match[4])
	return issueAddress{repo: match[1] + match[3], number: n}, err == nil && n > 0
}

// repoOf returns the repository that an address and --repo agree on, or the zero one.
func (a *app) repoOf(ctx context.Context, dir statedir.Dir, issue issueAddress) (repo core.Repository, _ error) {
	for _, name := range []string{a.repo, issue.repo} {
		if name == "" {
			continue
		}
		found, err := findRepo(ctx, dir, name)
		if err != nil {
			return repo, err
		}
		if repo.ID != 0 && !strings.EqualFold(repo.Name, found.Name) {
			return repo, fmt.Errorf("the issue is in %s, and --repo names %s; leave one out", found.Name, repo.Name)
		}
		repo = found
	}
	return repo, nil
}

// target takes, of an issue's several signals, the one that is running, or else
// the one that changed last.
func (a *app) target(ctx context.Context, address string) (t target, err error) {
	if t.dir, err = stateDir(ctx); err != nil {
		return t, err
	}
	prefix := strings.ToLower(strings.TrimSpace(address))
	issue, isIssue := parseIssue(address)
	if isIssue {
		prefix = core.IssuePrefix(issue.number)
	}
	repo, err := a.repoOf(ctx, t.dir, issue)
	if err != nil {
		return t, err
	}
	found, err := matching(ctx, t.dir, prefix, repo.ID)
	switch {
	case err != nil:
		return t, err
	case len(found) == 0 && isIssue:
		return t, fmt.Errorf("there is no signal %q: %s", address, a.whyUnseen(ctx, t.dir))
	case len(found) == 0 || prefix == "":
		return t, fmt.Errorf("there is no signal %q; `sentinel status` lists them", address)
	case len(found) > 1 && !isIssue:
		return t, fmt.Errorf("%q could be %s or %s; give more of the id", address, found[0].ID, found[1].ID)
	}
	if repos := reposOf(found); len(repos) > 1 {
		return t, fmt.Errorf("#%d is ambiguous: it is an issue of %s; say which with --repo", issue.number, strings.Join(repos, " and of "))
	}
	t.Signal = slices.MaxFunc(found, func(a, b *core.Signal) int { return a.Updated.Compare(b.Updated) })
	if at := slices.IndexFunc(found, func(s *core.Signal) bool { return s.Live != nil }); at >= 0 {
		t.Signal = found[at]
	}
	return t, nil
}

func matching(ctx context.Context, dir statedir.Dir, prefix string, repo int64) ([]*core.Signal, error) {
	found, err := control.Find.Call(ctx, dir, prefix)
	if errors.Is(err, control.ErrNoLedger) {
		return nil, nil
	}
	return slices.DeleteFunc(found, func(s *core.Signal) bool { return repo != 0 && s.RepoID != repo }), err
}

// reposOf counts a repository once, whatever names it has had.
func reposOf(signals []*core.Signal) (names []string) {
	seen := map[int64]bool{}
	for _, sig := range signals {
		if !seen[sig.RepoID] {
			seen[sig.RepoID], names = true, append(names, sig.Repo)
		}
	}
	slices.Sort(names)
	return names
}

// whyUnseen says why an issue may have started nothing.
func (a *app) whyUnseen(ctx context.Context, dir statedir.Dir) string {
	p, _ := pulse(ctx, dir)
	if p.Daemon == nil || !p.Daemon.Polling {
		return "no daemon is polling for labels; `sentinel run` starts one"
	}
	cfg, _ := loadConfig(ctx)
	for _, problem := range status.HeadingOf(status.Served(p.Global, cfg.Sentinel.Repos), a.now()).Problems {
		if problem.Kind == "outage" {
			return "polls are failing: " + problem.Reason
		}
	}
	if labels := cfg.Sentinel.Labels; labels.Enabled {
		return fmt.Sprintf("no poll (%s) has found it open and with one of the labels %q", cfg.Sentinel.Schedule, labels.Labels)
	}
	return "`sentinel doctor` checks the config and its labels"
}

// again reads the signal afresh.
func (t *target) again(ctx context.Context) error {
	found, err := control.Find.Call(ctx, t.dir, t.ID)
	if err == nil && len(found) > 0 {
		t.Signal = found[0]
	}
	return err
}

func (t target) liveRun() (string, error) {
	if t.Live == nil {
		return "", fmt.Errorf("%s has no agent running: it is %s; `sentinel logs %[1]s` shows the last one", t.ID, t.Phase)
	}
	return t.Live.ID, nil
}

// completeSignal offers open signals first, each with its state and title.
func (a *app) completeSignal(cmd *cobra.Command, args []string, start string) (ids []string, _ cobra.ShellCompDirective) {
	const most = 100
	if dir, repo, err := a.scope(cmd.Context()); err == nil && len(args) == 0 {
		found, _ := matching(cmd.Context(), dir, start, repo) // an unreadable ledger completes nothing
		for _, sig := range found[:min(len(found), most)] {
			ids = append(ids, cobra.CompletionWithDesc(text.Line(sig.ID), text.Line(string(sig.Phase)+": "+sig.Title)))
		}
	}
	return ids, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder
}
