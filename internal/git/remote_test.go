package git_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"sentinel/internal/git"
	"sentinel/internal/git/gittest"
)

const token = "dummy-token-for-tests"

func fetchMain(t *testing.T, access git.Access, address string) error {
	t.Helper()
	remote, err := access.Remote(t.Context(), address)
	if err != nil {
		t.Fatal(err)
	}
	return remote.Fetch(t.Context(), git.Repo{Dir: gittest.New(t, nil).Dir}, "+refs/heads/main:refs/fetched")
}

func siteOf(url string) string { return strings.TrimSuffix(url, "/"+path.Base(url)) }

func TestTokenGoesOnlyToItsSite(t *testing.T) {
	origin := gittest.New(t, gittest.Files{"a": "1"}).Bare()
	github := origin.Serve(func(w http.ResponseWriter, req *http.Request, git http.Handler) {
		if _, password, _ := req.BasicAuth(); password != token || len(req.Header["Authorization"]) != 1 {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		git.ServeHTTP(w, req)
	})
	var leaked atomic.Bool
	other := origin.Serve(func(w http.ResponseWriter, req *http.Request, git http.Handler) {
		leaked.CompareAndSwap(false, req.Header.Get("Authorization") != "")
		git.ServeHTTP(w, req)
	})
	access := git.Access{Token: giveToken, Site: siteOf(github)}

	// A CI checkout leaves such a header behind.
	home := gittest.Home(t, fmt.Sprintf("[credential]\n\thelper = store\n[http %q]\n\textraHeader = AUTHORIZATION: basic b2xk\n", access.Site+"/"))
	if err := errors.Join(fetchMain(t, access, github), fetchMain(t, access, other)); err != nil {
		t.Fatal(err)
	}
	if _, err := os.Stat(filepath.Join(home, ".git-credentials")); err == nil {
		t.Error("the credential helper stored the token")
	}
	gittest.Home(t, fmt.Sprintf("[url %q]\n\tinsteadOf = %s\n", other, github))
	if err := fetchMain(t, access, github); err != nil {
		t.Fatal(err)
	}
	if leaked.Load() {
		t.Error("another host got the token")
	}
}

func TestSSHUsesTheCheckoutsSettingsAndGetsNoToken(t *testing.T) {
	home := gittest.Home(t, "")
	t.Setenv("GH_TOKEN", token)
	t.Setenv("SSH_AUTH_SOCK", filepath.Join(home, "agent"))
	checkout := gittest.New(t, gittest.Files{"a": "1"})
	origin := checkout.Bare()
	// Stands in for ssh: runs the remote command here.
	gittest.At(t, home).Write(gittest.Files{"ssh": "#!/bin/sh\nenv >\"$HOME/env\"\nfor last; do :; done\nexec sh -c \"$last\"\n"})
	checkout.Git("config", "core.sshCommand", filepath.Join(home, "ssh"))
	checkout.Git("config", "url.git@host.invalid:"+origin.Dir+".insteadOf", "work:repo")

	if err := fetchMain(t, git.Access{Checkout: checkout.Dir, Token: giveToken, Site: "https://host.invalid"}, "work:repo"); err != nil {
		t.Fatal(err)
	}
	data, _ := os.ReadFile(filepath.Join(home, "env"))
	if env := string(data); !strings.Contains(env, "SSH_AUTH_SOCK=") || strings.Contains(env, token) || strings.Contains(env, "Authorization: Basic") {
		t.Error("ssh must get the agent's socket and no token")
	}
}

func TestSilentRemoteIsGivenUp(t *testing.T) {
	gittest.Home(t, "")
	url := gittest.New(t, nil).Bare().Serve(func(_ http.ResponseWriter, req *http.Request, _ http.Handler) { <-req.Context().Done() })
	if err := fetchMain(t, git.Access{Patience: 200 * time.Millisecond}, url); !errors.Is(err, git.ErrSilent) {
		t.Errorf("got %v", err)
	}
}

func TestPushAnswersForEachRef(t *testing.T) {
	gittest.Home(t, "")
	local := gittest.New(t, gittest.Files{"a": "1"})
	origin, old := local.Bare(), local.Head()
	next := local.Commit("Next", gittest.Files{"a": "2"})
	origin.Write(gittest.Files{"hooks/update": "#!/bin/sh\necho 'house rule' >&2\n[ $1 != refs/heads/guarded ]\n"})
	remote, err := git.Access{}.Remote(t.Context(), origin.Dir)
	if err != nil {
		t.Fatal(err)
	}
	errs := remote.Push(t.Context(), git.Repo{Dir: local.Dir},
		git.Swap{Ref: "refs/heads/new", New: next},
		git.Swap{Ref: "refs/heads/main", New: next},
		git.Swap{Ref: "refs/heads/guarded", New: next},
		git.Swap{Ref: "refs/heads/main/below", New: next},
		git.Swap{Ref: "refs/heads/gone", Old: old, New: next})
	for i, want := range []error{nil, git.ErrStale, git.ErrDeclined, git.ErrDeclined, git.ErrStale} {
		if !errors.Is(errs[i], want) {
			t.Errorf("swap %d: got %v, want %v", i, errs[i], want)
		}
	}
	if said := fmt.Sprint(errs[2]); !strings.Contains(said, "house rule") || strings.Contains(said, "objects:") {
		t.Errorf("want the server's words and no progress meter, got %q", said)
	}
}

func giveToken(context.Context) (string, error) { return token, nil }
