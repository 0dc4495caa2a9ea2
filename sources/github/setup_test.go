package github

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"sentinel/sources/github/githubtest"
)

const fast = 100_000

func start(t *testing.T, o githubtest.Options) (*githubtest.Server, *Client) {
	t.Helper()
	s := githubtest.New(o)
	t.Cleanup(s.Close)
	return s, connect(t, s.API, s.Token)
}

func connect(t *testing.T, api, token string) *Client {
	t.Helper()
	a, err := Connect(t.Context(), Settings{Speed: fast, Env: []string{"GITHUB_API_URL=" + api, "GH_TOKEN=" + token}})
	must(t, err)
	c, err := a.Client("acme/widgets")
	must(t, err)
	return c
}

// serve is for replies that the stand-in, like GitHub, would never give.
func serve(t *testing.T, handle http.HandlerFunc) string {
	t.Helper()
	s := httptest.NewServer(handle)
	t.Cleanup(s.Close)
	return s.URL
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Fatalf("got error %v, want one with %q", err, part)
	}
}
