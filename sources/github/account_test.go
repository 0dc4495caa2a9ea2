package github

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestDiscover(t *testing.T) {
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
			unset := "GH_TOKEN GITHUB_TOKEN GH_ENTERPRISE_TOKEN GITHUB_ENTERPRISE_TOKEN GH_HOST GH_REPO GITHUB_API_URL"
			t.Setenv("PATH", bin)
			for pair := range strings.SplitSeq(strings.Trim(unset+" "+tc.env, " "), " ") {
				name, value, _ := strings.Cut(pair, "=")
				t.Setenv(name, value)
			}
			o, err := Discover(t.Context(), tc.origin)
			got := fmt.Sprintf("%s %s/%s %s", o.API, o.Owner, o.Repo, o.Token)
			if err != nil && (!strings.Contains(err.Error(), tc.want) || strings.Contains(err.Error(), "hunter2")) || err == nil && got != tc.want {
				t.Errorf("got %q, %v; want %q", got, err, tc.want)
			}
		})
	}
}

func TestNewRefusesATokenThatIsNoHeader(t *testing.T) {
	_, err := New(Options{API: "https://api.example", Owner: "a", Repo: "b", Token: "hunter2\nX-Other: 1"})
	if wantError(t, err, "GH_TOKEN"); strings.Contains(err.Error(), "hunter2") {
		t.Errorf("got %v", err)
	}
}
