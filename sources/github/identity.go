package github

import (
	"context"
	"strings"

	gh "github.com/google/go-github/v60/github"
)

// wrote reports whether comment came from the token's own account. body is
// what sentinel would have posted.
func (c *Client) wrote(ctx context.Context, comment *gh.IssueComment, body string) (bool, error) {
	login, err := c.Login(ctx)
	author := comment.GetUser()
	if err != nil || login != "" {
		return strings.EqualFold(author.GetLogin(), login), err
	}
	// An app's bare token cannot ask who it is. What a stranger cannot be is an
	// installed app or a writer, and a copy of the whole report is as good as
	// the report.
	if author.GetType() == "Bot" || comment.GetBody() == body {
		return true, nil
	}
	role, err := c.role(ctx, author.GetLogin())
	return role == Writer, err
}

// Login is the account's login, or "" when GitHub will not say.
func (c *Client) Login(ctx context.Context) (login string, err error) {
	a := c.account
	a.mu.Lock()
	login = a.login
	a.mu.Unlock()
	switch {
	case login != "":
		return login, nil
	case a.app != nil:
		login, err = a.app.login(ctx)
	default:
		var user *gh.User
		user, _, err = c.api.Users.Get(ctx, "")
		login = user.GetLogin()
	}
	if err != nil && !unavailable(err) {
		return "", err
	}
	a.learnLogin(login)
	return login, nil
}

// learnLogin also takes the author of one of the account's own writes.
func (a *Account) learnLogin(login string) {
	if login != "" {
		a.mu.Lock()
		defer a.mu.Unlock()
		a.login = login
	}
}
