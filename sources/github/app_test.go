package github

import (
	"crypto/x509"
	"encoding/pem"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"sentinel/internal/config"
	"sentinel/sources/github/githubtest"
)

func connectApp(t *testing.T, api string, id int64, key string) (*Account, error) {
	t.Helper()
	file := filepath.Join(t.TempDir(), "app.pem")
	must(t, os.WriteFile(file, []byte(key), 0o600))
	return Connect(t.Context(), Settings{App: config.GitHubApp{ID: id, KeyFile: file}, Speed: fast, Env: []string{"GITHUB_API_URL=" + api}})
}

func appClient(t *testing.T, api string, id int64, key string) *Client {
	t.Helper()
	a, err := connectApp(t, api, id, key)
	must(t, err)
	c, err := a.Client("acme/widgets")
	must(t, err)
	return c
}

func startApp(t *testing.T, o githubtest.Options) (*githubtest.Server, *Client) {
	t.Helper()
	s, _ := start(t, o)
	return s, appClient(t, s.API, githubtest.AppID, s.InstallApp())
}

func minted(s *githubtest.Server) int {
	return len(slices.DeleteFunc(s.Requests(), func(r githubtest.Request) bool { return !strings.HasSuffix(r.Path, "/access_tokens") }))
}

func TestAppHasOneTokenForEachInstallation(t *testing.T) {
	s, c := startApp(t, githubtest.Options{})
	s.AddRepo(githubtest.Options{Repo: "gadgets"}).InstallApp()
	s.AddRepo(githubtest.Options{Owner: "other"}).InstallApp()
	s.AddRepo(githubtest.Options{Repo: "private"})
	var all sync.WaitGroup
	for _, name := range slices.Repeat([]string{"acme/widgets", "acme/gadgets", "other/widgets"}, 3) {
		client, err := c.account.Client(name)
		must(t, err)
		all.Go(func() {
			if repo, err := client.Repository(t.Context()); repo.FullName != name {
				t.Errorf("%s: got %+v, %v", name, repo, err)
			}
		})
	}
	if all.Wait(); minted(s) != 2 {
		t.Errorf("asked for %d tokens, want 2", minted(s))
	}

	// Neither a missing issue nor a missing endpoint: those would cancel work.
	private, _ := c.account.Client("acme/private")
	_, err := private.Issue(t.Context(), 1)
	if wantError(t, err, "not installed on acme/private"); !Denied(err) || Permanent(err) || unavailable(err) {
		t.Errorf("%v is misread", err)
	}
}

func TestAppRenewsItsToken(t *testing.T) {
	s, c := startApp(t, githubtest.Options{})
	n := s.AddIssue(githubtest.Issue{})
	token := func() string {
		token, err := c.Token(t.Context())
		must(t, err)
		return token
	}
	first := token()
	for _, g := range c.account.app.grants {
		if left := time.Until(g.renew); left > 46*time.Minute || left < 30*time.Minute || token() != first {
			t.Errorf("a token of an hour is renewed in %s", left)
		}
	}
	if c.transport.mask(first) == first {
		t.Error("the token is not masked")
	}

	s.SetTokenLife(0)
	must(t, c.React(t.Context(), n))
	if token() == first {
		t.Error("a revoked token is still handed out")
	}

	s.SetTokenLife(time.Nanosecond)
	wantError(t, c.React(t.Context(), n), "still installed")
	if token() == token() { //nolint:staticcheck // each call may mint
		t.Error("an expired token is handed out")
	}
}

func TestAppKnowsItsOwnComments(t *testing.T) {
	s, c := startApp(t, githubtest.Options{})
	n := s.AddIssue(githubtest.Issue{})
	s.AddComment("other-app[bot]", n, "done\n\n<!-- sentinel:m -->")
	for _, c := range []*Client{c, appClient(t, s.API, githubtest.AppID, s.InstallApp())} {
		_, err := c.EnsureComment(t.Context(), n, "m", "done")
		must(t, err)
	}
	if got := s.Comments(n); len(got) != 2 || got[1].Author != githubtest.AppLogin {
		t.Errorf("got %+v", got)
	}
}

func TestAppKeys(t *testing.T) {
	s, _ := start(t, githubtest.Options{})
	key := s.InstallApp()
	parsed, err := parseKey(key)
	must(t, err)
	pkcs8, err := x509.MarshalPKCS8PrivateKey(parsed)
	must(t, err)
	for _, saved := range []string{"\uFEFF" + strings.ReplaceAll(key, "\n", "\r\n"), string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: pkcs8}))} {
		_, err := appClient(t, s.API, githubtest.AppID, saved).Repository(t.Context())
		must(t, err)
	}
	for _, bad := range []string{"", key[:200], string(pem.EncodeToMemory(&pem.Block{Type: "PUBLIC KEY", Bytes: x509.MarshalPKCS1PublicKey(&parsed.PublicKey)}))} {
		_, err := connectApp(t, s.API, githubtest.AppID, bad)
		wantError(t, err, "app.pem is not a GitHub App's private key")
	}
	_, err = appClient(t, s.API, githubtest.AppID+1, key).Repository(t.Context())
	if wantError(t, err, "check the GitHub App's id"); !Denied(err) {
		t.Errorf("%v is no denial", err)
	}
}

func TestAnAppOnEnterprise(t *testing.T) {
	s, c := startApp(t, githubtest.Options{Enterprise: true})
	n := s.AddIssue(githubtest.Issue{Body: "body"})
	for range perPage {
		s.AddComment(githubtest.Stranger, n, "more")
	}
	edited, err := c.Edited(t.Context(), n)
	must(t, err)
	s.Rename("acme/renamed")
	_, err = c.EnsureComment(t.Context(), n, "m", "done")
	must(t, err)
	comments, err := c.Comments(t.Context(), n)
	must(t, err)
	s.SetChecks("abc", githubtest.Check{Name: "test", Result: "failure", Log: "boom"})
	ci, err := c.CI(t.Context(), "abc")
	must(t, err)
	if edited.Body != "body" || len(comments) != perPage+1 || c.Name() != "acme/renamed" || !strings.Contains(ci.Failures, "boom") {
		t.Errorf("got %q, %d comments, %s and %+v", edited.Body, len(comments), c.Name(), ci)
	}
	for _, r := range s.Requests() {
		if r.Status >= 400 {
			t.Errorf("%s answered %d", r.Path, r.Status)
		}
	}
}
