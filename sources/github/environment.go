package github

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os/exec"
	"strings"
	"time"

	"sentinel/internal/environ"
)

const publicHost = "github.com"

// environment reads the variables that gh and Actions have made usual.
type environment environ.Map

// get trims the line end that a value read from a file often keeps.
func (e environment) get(name string) string { return strings.TrimSpace(e[name]) }

// home is the checkout's repository. Its host is set even with an error.
func (e environment) home(origin string) (address, error) {
	var at address
	// A checkout of a local folder is on no GitHub, whatever the folder's name.
	if host, _ := splitRemote(origin); host != "" {
		at = parseAddress(origin)
	}
	problem := "the remote origin does not name a GitHub repository; set GH_REPO to owner/name"
	if name := e.get("GH_REPO"); name != "" {
		named := parseAddress(name)
		if named.host == "" && strings.Count(name, "/") == 2 {
			named.host, _, _ = strings.Cut(strings.ToLower(name), "/")
		}
		at = address{cmp.Or(named.host, at.host), named.owner, named.repo}
		problem = "GH_REPO does not name a repository; use owner/name"
	}
	if !at.valid() {
		return at, errors.New(problem)
	}
	return at, nil
}

// findAPI never guesses that an unknown host is a GitHub, since the token
// would be sent there.
func (e environment) findAPI(host string) (string, error) {
	if api := e.get("GITHUB_API_URL"); api != "" {
		return api, nil
	}
	declared := strings.ToLower(e.get("GH_HOST"))
	host = cmp.Or(host, declared, publicHost)
	sshAlias := strings.Contains(host, "github") && !strings.Contains(strings.TrimPrefix(host, publicHost+"-"), ".")
	switch {
	case host == publicHost, strings.HasSuffix(host, "."+publicHost), sshAlias && host != declared:
		return "https://api." + publicHost, nil
	case host != declared:
		return "", fmt.Errorf("the repository is on %s, which is not %s; for GitHub Enterprise set GITHUB_API_URL to https://%[1]s/api/v3, and for an SSH alias to https://api.%[2]s", host, publicHost)
	case strings.HasSuffix(host, ".ghe.com"):
		return "https://api." + host, nil
	}
	return "https://" + host + "/api/v3", nil
}

func parseAPI(api string) (*url.URL, error) {
	u, err := url.Parse(strings.TrimRight(api, "/") + "/")
	if err != nil || u.Host == "" || u.User != nil || u.RawQuery != "" || (u.Scheme != "https" && u.Scheme != "http") {
		// The value may hold a password, so it is not shown.
		return nil, errors.New("GITHUB_API_URL is not a plain http or https URL; use one such as https://api.github.com")
	}
	return u, nil
}

func (e environment) token(host string) string {
	token := cmp.Or(e.get("GH_TOKEN"), e.get("GITHUB_TOKEN"))
	if host != publicHost {
		token = cmp.Or(token, e.get("GH_ENTERPRISE_TOKEN"), e.get("GITHUB_ENTERPRISE_TOKEN"))
	}
	return token
}

// findToken asks gh when the variables have none.
func (e environment) findToken(ctx context.Context, host string) (string, error) {
	token := e.token(host)
	if token == "" {
		ctx, cancel := context.WithTimeout(ctx, requestTimeout)
		defer cancel()
		cmd := exec.CommandContext(ctx, "gh", "auth", "token", "--hostname", host)
		cmd.Env, cmd.WaitDelay = environ.Map(e).List(), time.Second
		out, err := cmd.Output()
		if token = strings.TrimSpace(string(out)); err != nil || token == "" {
			return "", fmt.Errorf("no GitHub token for %s; set GH_TOKEN, or install gh and run `gh auth login`", host)
		}
	}
	if !isToken(token) {
		return "", errors.New("the GitHub token holds characters that no token has; check GH_TOKEN")
	}
	return token, nil
}

func isToken(s string) bool {
	return s != "" && !strings.ContainsFunc(s, func(r rune) bool { return r <= ' ' || r > '~' })
}
