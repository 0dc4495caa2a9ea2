package github

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"time"

	gh "github.com/google/go-github/v60/github"

	"sentinel/internal/config"
)

// renewAhead is how much of its hour a token must have left to be handed out:
// enough for a slow push, or a write that waits for its turn.
const renewAhead = 15 * time.Minute

// app is a GitHub App, with a token for each account that has installed it.
type app struct {
	appKey
	api *gh.Client

	minting sync.Mutex // so that an installation's repositories share one token
	mu      sync.Mutex
	grants  map[int64]grant
}

// grant is an installation's token.
type grant struct {
	token string
	renew time.Time
}

func newApp(c config.GitHubApp, g *gate) (*app, error) {
	key, err := loadAppKey(c)
	if err != nil {
		return nil, err
	}
	return &app{appKey: key, api: newTransport(g, key).client(nil), grants: map[int64]grant{}}, nil
}

// current is an installation's token, or "" if a new one is due.
func (a *app) current(installation int64) string {
	a.mu.Lock()
	defer a.mu.Unlock()
	if g := a.grants[installation]; time.Now().Before(g.renew) {
		return g.token
	}
	return ""
}

func (a *app) mint(ctx context.Context, installation int64) (string, error) {
	a.minting.Lock()
	defer a.minting.Unlock()
	if token := a.current(installation); token != "" {
		return token, nil
	}
	minted, resp, err := a.api.Apps.CreateInstallationToken(ctx, installation, &gh.InstallationTokenOptions{})
	if err != nil {
		return "", err
	}
	if !isToken(minted.GetToken()) {
		return "", errors.New("GitHub's reply holds no token")
	}
	life := minted.GetExpiresAt().Sub(serverTime(resp.Header))
	a.mu.Lock()
	defer a.mu.Unlock()
	// Round drops the monotonic clock, which stands still while a laptop sleeps.
	a.grants[installation] = grant{minted.GetToken(), time.Now().Round(0).Add(max(life-renewAhead, life/2))}
	return minted.GetToken(), nil
}

func (a *app) tokens() (all []string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, g := range a.grants {
		all = append(all, g.token)
	}
	return all
}

// login is the account under which the app writes.
func (a *app) login(ctx context.Context) (string, error) {
	self, _, err := a.api.Apps.Get(ctx, "")
	if self.GetSlug() == "" {
		return "", err
	}
	return self.GetSlug() + "[bot]", nil
}

// installation is an app's credential for one repository.
type installation struct {
	app   *app
	names func() (owner, repo string)

	mu   sync.Mutex
	id   int64
	last string // the token that was current when id was looked up
}

// token looks the installation up again with each new token, since the app may
// have been installed afresh or the repository moved.
func (i *installation) token(ctx context.Context) (string, error) {
	i.mu.Lock()
	defer i.mu.Unlock()
	if token := i.app.current(i.id); token != "" && token == i.last {
		return token, nil
	}
	owner, repo := i.names()
	found, _, err := i.app.api.Apps.FindRepositoryInstallation(ctx, owner, repo)
	if err == nil {
		i.id = found.GetID()
		i.last, err = i.app.mint(ctx, i.id)
	}
	// The status is about the app. Left in place, a caller would take it for the
	// answer to its own request.
	switch code := status(err); {
	case err == nil:
		return i.last, nil
	case code == http.StatusNotFound:
		return "", appError(fmt.Sprintf("GitHub App %d is not installed on %s/%s; install it there", i.app.id, owner, repo))
	case code >= 400 && code < 500:
		return "", appError(failed("get a token for the GitHub App", err).Error())
	}
	return "", failed("get a token for the GitHub App", err)
}

func (i *installation) rejected(token string) (string, bool) {
	i.app.mu.Lock()
	defer i.app.mu.Unlock()
	for id, g := range i.app.grants {
		if g.token == token {
			i.app.grants[id] = grant{token: token}
		}
	}
	return "check that the GitHub App is still installed, and not suspended", true
}

// appError is GitHub's refusal to give the app a token.
type appError string

func (e appError) Error() string { return string(e) }
