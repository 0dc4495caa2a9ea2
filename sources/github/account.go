package github

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"sentinel/internal/config"
	"sentinel/internal/environ"
)

// Settings say where the repositories are, and as whom to talk to them.
type Settings struct {
	// Origin is the checkout's remote. It may be empty or a local path.
	Origin string
	// Addresses are the other repositories. They decide the API when the
	// checkout does not.
	Addresses []string
	App       config.GitHubApp
	// Speed divides pacing and back-offs, never a wait that the server asks
	// for. Zero means 1.
	Speed int
	// Env stands in for the process's environment unless it is nil.
	Env []string
}

// Account is one credential on one API. Its clients share what GitHub counts
// by account: the rate limit pause, the pace of reads and writes, and the
// connections. It is safe for concurrent use.
type Account struct {
	env    environment
	origin string
	gate   *gate
	token  string
	app    *app // replaces the token, if set

	mu      sync.Mutex
	clients map[string]*Client
	login   string // once known
}

// Connect finds the API and the credential, and sends nothing.
func Connect(ctx context.Context, s Settings) (*Account, error) {
	if s.Env == nil {
		s.Env = os.Environ()
	}
	a := &Account{env: environment(environ.Parse(s.Env)), origin: s.Origin, clients: map[string]*Client{}}
	base, err := a.findBase(s.Addresses)
	if err != nil {
		return nil, err
	}
	a.gate = newGate(base, max(s.Speed, 1), a.liveSecrets)
	host := strings.TrimPrefix(base.Host, "api.")
	if s.App.ID == 0 {
		a.token, err = a.env.findToken(ctx, host)
	} else {
		a.token = a.env.token(host) // unused, but still a secret
		a.app, err = newApp(s.App, a.gate)
	}
	if err != nil {
		return nil, err
	}
	return a, nil
}

// findBase takes the API of the first repository that is on a GitHub.
func (a *Account) findBase(others []string) (*url.URL, error) {
	home, _ := a.env.home(a.origin)
	hosts := []string{home.host}
	for _, other := range others {
		hosts = append(hosts, parseAddress(other).host)
	}
	if slices.ContainsFunc(hosts, func(h string) bool { return h != "" }) {
		hosts = slices.DeleteFunc(hosts, func(h string) bool { return h == "" })
	}
	var firstErr error
	for _, host := range hosts {
		api, err := a.env.findAPI(host)
		if err == nil {
			return parseAPI(api)
		}
		firstErr = cmp.Or(firstErr, err)
	}
	return nil, firstErr
}

// Home is the client of the repository that GH_REPO or the origin names.
func (a *Account) Home() (*Client, error) {
	home, err := a.env.home(a.origin)
	if err != nil {
		return nil, err
	}
	return a.client(home)
}

// Client takes a URL, an scp-style address, owner/name, or a local path that
// ends in owner/name. One repository always gets the same client.
func (a *Account) Client(address string) (*Client, error) {
	at := parseAddress(address)
	if !at.valid() {
		// The address may hold a password, so it is not shown.
		return nil, errors.New("the address does not name a GitHub repository; use its URL or owner/name")
	}
	return a.client(at)
}

func (a *Account) client(at address) (*Client, error) {
	if at.host != "" {
		api, err := a.env.findAPI(at.host)
		if err != nil {
			return nil, err
		}
		if strings.TrimRight(api, "/") != a.API() {
			return nil, fmt.Errorf("%s/%s is on %s, but this sentinel talks to %s; run another for that host", at.owner, at.repo, at.host, a.API())
		}
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	key := strings.ToLower(at.owner + "/" + at.repo)
	if a.clients[key] == nil {
		a.clients[key] = newClient(a, at.owner, at.repo)
	}
	return a.clients[key], nil
}

// API is the REST base URL, without a final slash.
func (a *Account) API() string { return strings.TrimRight(a.gate.base.String(), "/") }

// Secrets are those that last as long as the account, to be masked.
func (a *Account) Secrets() []string {
	secrets := []string{a.token}
	if a.app != nil {
		secrets = append(secrets, a.app.pem)
	}
	return slices.DeleteFunc(secrets, func(s string) bool { return s == "" })
}

func (a *Account) liveSecrets() []string {
	if a.app == nil {
		return a.Secrets()
	}
	return append(a.Secrets(), a.app.tokens()...)
}

// PausedUntil is when a rate limit lifts, or zero when there is none.
func (a *Account) PausedUntil() time.Time { return a.gate.pause.end() }

// Same reports whether other would do just what a does, so that a reload can
// keep a, with its pause and its pace.
func (a *Account) Same(other *Account) bool {
	if a == nil || other == nil {
		return a == other
	}
	return a.identity() == other.identity()
}

type identity struct {
	api, secrets string
	home         address
	app          int64
	speed        time.Duration
}

func (a *Account) identity() identity {
	id := identity{api: a.API(), secrets: strings.Join(a.Secrets(), "\n"), speed: a.gate.speed}
	id.home, _ = a.env.home(a.origin)
	if a.app != nil {
		id.app = a.app.id
	}
	return id
}
