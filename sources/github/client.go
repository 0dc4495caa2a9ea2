// Package github is sentinel's client for one repository. It owns everything
// about talking to GitHub: credentials, conditional reads, rate limits, write
// pacing, paging, and writes that are safe to repeat. It must not know about
// signals, attempts or the ledger.
package github

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync"

	gh "github.com/google/go-github/v60/github"
)

// Options say which repository to talk to, and as whom.
type Options struct {
	// API is the REST base URL, used as given.
	API         string
	Owner, Repo string
	Token       string
	// Speed divides write pacing and back-offs, never a wait that the server
	// asks for. Zero means 1.
	Speed int
}

// Client is safe for concurrent use. Share one, since it holds the rate limit
// pause and the write pace.
type Client struct {
	api       *gh.Client
	transport *transport

	mu          sync.Mutex
	owner, repo string // they follow a rename
	login       string // the token's account, once known
}

// New checks the options and sends nothing.
func New(o Options) (*Client, error) {
	base, err := parseAPI(o.API)
	if err != nil {
		return nil, err
	}
	if !namePattern.MatchString(o.Owner) || !namePattern.MatchString(o.Repo) {
		return nil, errors.New("the GitHub repository's name is not valid; set GH_REPO to owner/name")
	}
	if o.Token == "" || strings.ContainsFunc(o.Token, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return nil, errors.New("the GitHub token is empty or holds characters that no token has; check GH_TOKEN")
	}
	c := &Client{owner: o.Owner, repo: o.Repo, transport: newTransport(base, o.Token, max(o.Speed, 1))}
	c.api = gh.NewClient(&http.Client{Transport: c.transport, CheckRedirect: c.checkRedirect})
	c.api.BaseURL = base
	c.api.UserAgent = "sentinel"
	return c, nil
}

func parseAPI(api string) (*url.URL, error) {
	u, err := url.Parse(strings.TrimRight(api, "/") + "/")
	if err != nil || u.Host == "" || u.User != nil || u.RawQuery != "" || (u.Scheme != "https" && u.Scheme != "http") {
		// The value may hold a password, so it is not shown.
		return nil, errors.New("GITHUB_API_URL is not a plain http or https URL; use one such as https://api.github.com")
	}
	return u, nil
}

// Address is the repository's URL in the API, under the name last seen.
func (c *Client) Address() string { return c.api.BaseURL.String() + c.path("") }

func (c *Client) fullName() string {
	owner, repo := c.names()
	return owner + "/" + repo
}

func (c *Client) names() (owner, repo string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.owner, c.repo
}

// path gives the relative URL of something in the repository.
func (c *Client) path(format string, args ...any) string {
	return "repos/" + c.fullName() + fmt.Sprintf(format, args...)
}

// get decodes one resource. go-github's own methods are used where its types
// hold all that is needed and no paging is involved.
func get[T any](ctx context.Context, c *Client, path string, header http.Header) (T, *gh.Response, error) {
	var value T
	req, err := c.api.NewRequest(http.MethodGet, path, nil)
	if err != nil {
		return value, nil, err
	}
	for name := range header {
		req.Header.Set(name, header.Get(name))
	}
	resp, err := c.api.Do(ctx, req, &value)
	return value, resp, err
}
