package mirror

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"sentinel/dispatch/workspace"
	"sentinel/internal/git"
)

// storedCommit is anybody's commit, as read from a repository.
type storedCommit struct {
	id, tree string
	parents  []string
	// bySentinel goes by the committer, who changes when a person amends.
	bySentinel bool
	at         time.Time
	message    string
	// payload is what signature covers.
	payload, signature []byte
}

// commit signs and stores a commit.
func (m *Mirror) commit(ctx context.Context, c git.Commit) (string, error) {
	object := c.Encode()
	signature, err := m.keys.sign(object)
	if err != nil {
		return "", err
	}
	if signature != "" {
		header, message, _ := bytes.Cut(object, []byte("\n\n"))
		object = fmt.Appendf(nil, "%s\ngpgsig %s\n\n%s", header, strings.ReplaceAll(signature, "\n", "\n "), message)
	}
	// The lock keeps a merge of packs from moving it meanwhile.
	err = m.locked(ctx, "objects", func() error {
		id, err := git.WriteObject(m.dir, "commit", object)
		if err != nil {
			return err
		}
		// It must be on the disk before the ledger names it.
		dir := filepath.Join(m.dir, "objects", id[:2])
		return flush(filepath.Join(dir, id[2:]), dir, filepath.Dir(dir))
	})
	if err != nil {
		return "", err
	}
	return git.ObjectID("commit", object), nil
}

// since returns the commits that tip adds to the default branch and to others,
// children before their parents.
func (m *Mirror) since(ctx context.Context, tip string, others ...string) ([]storedCommit, error) {
	args := []string{"rev-list", "--topo-order", "--end-of-options", tip}
	for _, other := range append(others, m.view.Load().tip()) {
		if other != "" {
			args = append(args, "^"+other)
		}
	}
	ids, err := m.repo.Run(ctx, append(args, "--")...)
	if err != nil {
		return nil, err
	}
	return readCommits(ctx, m.repo, strings.Fields(ids)...)
}

func readCommits(ctx context.Context, repo git.Repo, ids ...string) ([]storedCommit, error) {
	objects, err := workspace.ReadObjects(ctx, repo, "commit", ids...)
	if errors.Is(err, workspace.ErrNoObject) {
		return nil, refuse("%v", err)
	}
	commits := make([]storedCommit, len(objects))
	for i, object := range objects {
		commits[i] = parseCommit(ids[i], object)
	}
	return commits, err
}

func parseCommit(id, object string) storedCommit {
	header, message, _ := strings.Cut(object, "\n\n")
	c := storedCommit{id: id, message: message}
	var field string
	for line := range strings.Lines(header + "\n") {
		name, value, _ := strings.Cut(line, " ")
		if name != "" { // else the last field goes on
			field = name
		}
		if field == "gpgsig" {
			c.signature = append(c.signature, value...)
			continue
		}
		c.payload = append(c.payload, line...)
		switch value = strings.TrimSpace(value); name {
		case "tree":
			c.tree = value
		case "parent":
			c.parents = append(c.parents, value)
		case "committer":
			who, when, _ := strings.Cut(value, "> ")
			seconds, _, _ := strings.Cut(when, " ")
			unix, _ := strconv.ParseInt(seconds, 10, 64) // as in git, a broken date is 1970
			c.bySentinel, c.at = who == git.Name+" <"+git.Email, time.Unix(unix, 0)
		}
	}
	c.payload = append(c.payload, "\n"+message...)
	return c
}
