package github

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"sentinel/sources/github/githubtest"
)

func TestConnect(t *testing.T) {
	const public = "https://api.github.com acme/widgets t"
	for _, tc := range []struct{ origin, env, want string }{
		{"https://github.com/acme/widgets.git", "GH_TOKEN=t GITHUB_TOKEN=other", public},
		{"https://me:hunter2@GitHub.com/acme/widgets/", "GITHUB_TOKEN=t\r", public},
		{"git@github.com:acme/widgets.git", "GH_TOKEN=t", public},
		{"ssh://git@ssh.github.com:443/acme/widgets", "GH_TOKEN=t", public},
		{"github-work:acme/widgets", "GH_TOKEN=t", public},
		{"/srv/origin.git", "GH_TOKEN=t GH_REPO=acme/widgets", public},
		{"", "GH_TOKEN=t GH_REPO=github.com/acme/widgets", public},
		{"git@github.com:me/fork", "GH_TOKEN=t GH_REPO=https://github.com/acme/widgets", public},
		{"git@github.com:acme/.github", "", "https://api.github.com acme/.github from-gh-for-github.com"},
		{"git@git.example:a/b", "GH_HOST=git.example GH_ENTERPRISE_TOKEN=e", "https://git.example/api/v3 a/b e"},
		{"git@x.ghe.com:a/b", "GH_HOST=x.ghe.com", "https://api.x.ghe.com a/b from-gh-for-x.ghe.com"},
		{"git@git.example:a/b", "GITHUB_API_URL=https://api.example/gh GH_TOKEN=t", "https://api.example/gh a/b t"},
		{"https://me:hunter2@git.example/a/b", "GH_TOKEN=t", "set GITHUB_API_URL"},
		{"git@github.com.example:a/b", "GH_TOKEN=t", "set GITHUB_API_URL"},
		{"git@github.com-x.example:a/b", "GH_TOKEN=t", "set GITHUB_API_URL"},
		{"/srv/origin.git", "GH_TOKEN=t", "set GH_REPO"},
		{"", "GH_TOKEN=t GH_REPO=widgets", "use owner/name"},
		{"", "GH_TOKEN=t GH_REPO=acme/..", "use owner/name"},
		{"git@github.com:a/b", "GH_TOKEN=t GITHUB_API_URL=https://me:hunter2@api.example", "not a plain http"},
		{"git@github.com:a/b", "PATH=", "gh auth login"},
	} {
		t.Run(tc.origin+" "+tc.env, func(t *testing.T) {
			bin := t.TempDir()
			must(t, os.WriteFile(filepath.Join(bin, "gh"), []byte("#!/bin/sh\necho from-gh-for-$4\n"), 0o700))
			t.Setenv("PATH", bin)
			if tc.env == "PATH=" {
				t.Setenv("PATH", "")
			}
			var got string
			var home *Client
			a, err := Connect(t.Context(), Settings{Origin: tc.origin, Env: strings.Split(tc.env, " ")})
			if err == nil {
				home, err = a.Home()
			}
			if err == nil {
				got = fmt.Sprintf("%s %s %s", a.API(), home.Name(), a.Secrets()[0])
			}
			if err != nil && (!strings.Contains(err.Error(), tc.want) || strings.Contains(err.Error(), "hunter2")) || err == nil && got != tc.want {
				t.Errorf("got %q, %v; want %q", got, err, tc.want)
			}
		})
	}
}

func TestConnectRefusesATokenThatIsNoHeader(t *testing.T) {
	_, err := Connect(t.Context(), Settings{Env: []string{"GH_TOKEN=hunter2\nX-Other: 1"}})
	if wantError(t, err, "GH_TOKEN"); strings.Contains(err.Error(), "hunter2") {
		t.Errorf("got %v", err)
	}
}

func account(t *testing.T, s Settings, env ...string) *Account {
	t.Helper()
	s.Env = append([]string{"GH_TOKEN=t"}, env...)
	a, err := Connect(t.Context(), s)
	must(t, err)
	return a
}

func TestAddresses(t *testing.T) {
	a := account(t, Settings{Origin: "git@github.com:acme/widgets"})
	home, err := a.Home()
	must(t, err)
	for _, address := range []string{
		"acme/widgets", " ACME/Widgets\r", "github.com/acme/widgets", "https://github.com/acme/widgets.git/", "git@github.com:acme/widgets.git",
		"ssh://git@github.com/acme/widgets", "/srv/git/acme/widgets.git", "../acme/widgets/.git", "file:///srv/acme/widgets",
	} {
		if c, err := a.Client(address); c != home || !strings.EqualFold(NameOf(address), "acme/widgets") {
			t.Errorf("%q: got another client, %v", address, err)
		}
	}
	for address, want := range map[string]string{
		"widgets": "owner/name", "acme/..": "owner/name", "a/b?c": "owner/name", "https://me:hunter2@github.com/a/b/issues/1": "owner/name",
		"https://me:hunter2@git.example/a/b": "GITHUB_API_URL", "git.example/a/b": "GITHUB_API_URL",
	} {
		_, err := a.Client(address)
		if wantError(t, err, want); strings.Contains(err.Error(), "hunter2") {
			t.Errorf("got %v", err)
		}
	}

	enterprise := account(t, Settings{Origin: "git@git.example:a/b"}, "GH_HOST=git.example")
	_, err = enterprise.Client("https://github.com/acme/widgets")
	wantError(t, err, "talks to https://git.example/api/v3")
	_, err = account(t, Settings{}, "GITHUB_API_URL=https://api.example").Client("git@git.example:a/b")
	must(t, err)
}

func TestOtherRepositoriesDecideTheAPIWhenTheCheckoutCannot(t *testing.T) {
	for _, origin := range []string{"", "/srv/origin.git", "git@git.example:a/b"} {
		a := account(t, Settings{Origin: origin, Addresses: []string{"a/b", "https://github.com/a/c"}})
		if _, err := a.Home(); err == nil || a.API() != "https://api.github.com" {
			t.Errorf("%q: got %s and %v", origin, a.API(), err)
		}
	}
}

func TestSame(t *testing.T) {
	s := Settings{Origin: "git@github.com:a/b"}
	a := account(t, s)
	if !a.Same(account(t, Settings{Origin: "https://github.com/a/b.git", Addresses: []string{"c/d"}})) {
		t.Error("another spelling and more repositories made another account")
	}
	for _, other := range []*Account{nil, account(t, s, "GH_TOKEN=u"), account(t, s, "GH_REPO=a/c"), account(t, s, "GITHUB_API_URL=https://api.example")} {
		if a.Same(other) {
			t.Errorf("%+v is not the same", other)
		}
	}
}

// pair gives two repositories on one account.
func pair(t *testing.T) (s, other *githubtest.Server, c, otherClient *Client) {
	s, c = start(t, githubtest.Options{})
	otherClient, err := c.account.Client("acme/gadgets")
	must(t, err)
	return s, s.AddRepo(githubtest.Options{Repo: "gadgets"}), c, otherClient
}

func TestRepositoriesShareThePauseAndNothingElse(t *testing.T) {
	s, other, c, otherClient := pair(t)
	s.AddIssue(githubtest.Issue{Body: "here"})
	other.AddIssue(githubtest.Issue{Body: "there"})
	edited, err := otherClient.Edited(t.Context(), 1)
	must(t, err)
	must(t, otherClient.React(t.Context(), 1))
	if edited.Body != "there" || len(s.Reactions(1)) != 0 || len(other.Reactions(1)) != 1 {
		t.Errorf("the repositories are mixed up: %q", edited.Body)
	}

	s.Inject(githubtest.Fault{Kind: githubtest.SecondaryLimit, Wait: time.Hour, Times: 1})
	_, err = c.Issue(t.Context(), 1)
	wantError(t, err, "rate limit")
	sent := len(s.Requests())
	_, err = otherClient.Issue(t.Context(), 1)
	if wantError(t, err, "rate limit"); len(s.Requests()) != sent {
		t.Error("a request was sent during the pause")
	}
}

func TestARepositoryThatHangsLeavesRoomForOthers(t *testing.T) {
	s, _, c, otherClient := pair(t)
	var hanging sync.WaitGroup
	defer hanging.Wait()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	s.Inject(githubtest.Fault{Kind: githubtest.Hang, Path: "/widgets"})
	for range 2 * maxAccountReads {
		hanging.Go(func() { _, _ = c.Repository(ctx) })
	}
	must(t, s.Await(ctx, func() bool { return len(s.Requests()) >= MaxReads }))
	if !c.account.gate.reads.TryAcquire(maxAccountReads - 2*MaxReads) {
		t.Fatal("one repository took the account's reads")
	}
	_, err := otherClient.Repository(ctx)
	must(t, err)
}

func TestLabelsAndRights(t *testing.T) {
	s, c := start(t, githubtest.Options{})
	must(t, c.CreateLabel(t.Context(), "c#: fix", "why"))
	must(t, c.CreateLabel(t.Context(), "C#: Fix", "again"))
	if labels, err := c.Labels(t.Context()); !slices.Equal(labels, []string{"c#: fix"}) {
		t.Errorf("got %q, %v", labels, err)
	}
	for role, want := range map[string]bool{"write": true, "read": false} {
		s.SetRole(githubtest.Operator, role)
		if repo, err := c.Repository(t.Context()); repo.CanPush != want || repo.CloneURL != s.URL+"/acme/widgets.git" {
			t.Errorf("%s: got %+v, %v", role, repo, err)
		}
	}
}
