package cli

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"sentinel/dispatch"
	"sentinel/orchestrator/control"
	"sentinel/orchestrator/core"
	"sentinel/orchestrator/statedir"
)

const addressHelp = "SIGNAL is an issue's number (42 or '#42'), its URL, or an id from `sentinel status`."

// target is the signal that a command is about.
type target struct {
	dir statedir.Dir
	*core.Signal
}

func (t target) about() core.About { return core.About{Signal: t.ID} }

// onSignal returns a command's body, which gets the signal named by the first argument.
func onSignal(run func(ctx context.Context, t target, rest []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		dir, err := stateDir(cmd.Context())
		if err != nil {
			return err
		}
		sig, err := find(cmd.Context(), dir, args[0])
		if err != nil {
			return err
		}
		return run(cmd.Context(), target{dir: dir, Signal: sig}, args[1:])
	}
}

// issueNumber reads 42, #42 or an issue's URL.
func issueNumber(address string) (int, bool) {
	match := regexp.MustCompile(`^(?:#|https?://.+/issues/)?(\d+)(?:[/?#].*)?$`).FindStringSubmatch(strings.TrimSpace(address))
	if match == nil {
		return 0, false
	}
	n, err := strconv.Atoi(match[1])
	return n, err == nil && n > 0
}

// find takes, of an issue's several signals, the one that is running, or else
// the one that changed last.
func find(ctx context.Context, dir statedir.Dir, address string) (*core.Signal, error) {
	prefix := strings.ToLower(strings.TrimSpace(address))
	issue, isIssue := issueNumber(address)
	if isIssue {
		prefix = core.IssuePrefix(issue)
	}
	found, err := control.Find.Call(ctx, dir, prefix)
	switch {
	case err != nil:
		return nil, err
	case len(found) == 0 || prefix == "":
		return nil, fmt.Errorf("there is no signal %q; `sentinel status` lists them", address)
	case len(found) > 1 && !isIssue:
		return nil, fmt.Errorf("%q could be %s or %s; give more of the id", address, found[0].ID, found[1].ID)
	}
	if at := slices.IndexFunc(found, func(s *core.Signal) bool { return s.Live != nil }); at >= 0 {
		return found[at], nil
	}
	return slices.MaxFunc(found, func(a, b *core.Signal) int { return a.Updated.Compare(b.Updated) }), nil
}

// reach calls use with the signal's live run.
func (t target) reach(use func(pool *dispatch.Pool, run string) error) error {
	if t.Live == nil {
		return fmt.Errorf("%s has no agent running: it is %s; `sentinel logs %[1]s` shows the last one", t.ID, t.Phase)
	}
	pool, err := runs(t.dir)
	if err != nil {
		return err
	}
	defer pool.Close()
	return use(pool, t.Live.ID)
}
