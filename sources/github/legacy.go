package github

import (
	"context"
	"time"
)

// Options is replaced by Settings.
type Options struct {
	API, Owner, Repo, Token string
	Speed                   int
}

// Discover is replaced by Connect.
func Discover(ctx context.Context, origin string) (Options, error) {
	a, err := Connect(ctx, Settings{Origin: origin})
	if err != nil {
		return Options{}, err
	}
	c, err := a.Home()
	if err != nil {
		return Options{}, err
	}
	return Options{API: a.API(), Owner: c.owner, Repo: c.repo, Token: a.token}, nil
}

// New is replaced by Connect.
func New(o Options) (*Client, error) {
	a, err := Connect(context.Background(), Settings{Speed: o.Speed, Env: []string{"GITHUB_API_URL=" + o.API, "GH_TOKEN=" + o.Token}})
	if err != nil {
		return nil, err
	}
	return a.Client(o.Owner + "/" + o.Repo)
}

// PausedUntil is replaced by the account's.
func (c *Client) PausedUntil() time.Time { return c.account.PausedUntil() }
