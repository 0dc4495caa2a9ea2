package github

import (
	"context"
	"strings"

	gh "github.com/google/go-github/v60/github"
)

// wrote reports whether comment came from the token's own account. body is
// what sentinel would have posted.
func (c *Client) wrote(ctx context.Context, comment *gh.IssueComment, body string) (bool, error) {
	login, err := c.self(ctx)
	author := comment.GetUser()
	if err != nil || login != "" {
		return strings.EqualFold(author.GetLogin(), login), err
	}
	// An app's token cannot ask who it is. What a stranger cannot be is an
	// installed app or a writer, and a copy of the whole report is as good as
	// the report.
	if author.GetType() == "Bot" || comment.GetBody() == body {
		return true, nil
	}
	role, err := c.role(ctx, author.GetLogin())
	return role == Writer, err
}

// self is the token's login, or "" when GitHub will not say.
func (c *Client) self(ctx context.Context) (string, error) {
	c.mu.Lock()
	login := c.login
	c.mu.Unlock()
	if login != "" {
		return login, nil
	}
	user, _, err := c.api.Users.Get(ctx, "")
	if err != nil && !unavailable(err) {
		return "", err
	}
	c.learnLogin(user)
	return user.GetLogin(), nil
}

// learnLogin takes the token's account from the reply to one of its writes.
func (c *Client) learnLogin(user *gh.User) {
	if login := user.GetLogin(); login != "" {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.login = login
	}
}
