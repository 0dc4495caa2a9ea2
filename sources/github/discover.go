package github

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"time"
)

const publicHost = "github.com"

var (
	namePattern = regexp.MustCompile(`^\.*[\w-][\w.-]*$`)
	scpPattern  = regexp.MustCompile(`^(?:[^/@]+@)?([^/:@]+):(.*)$`)
)

// Discover works out the repository, the API and the token from the
// environment and from origin's URL, which may be empty or a local path.
func Discover(ctx context.Context, originURL string) (Options, error) {
	host, path := splitRemote(originURL)
	named := env("GH_REPO")
	if named != "" {
		namedHost, namedPath := splitRemote(named)
		if namedHost == "" && strings.Count(named, "/") == 2 {
			namedHost, namedPath, _ = strings.Cut(named, "/")
		}
		host, path = cmp.Or(namedHost, host), cmp.Or(namedPath, named)
	}
	var o Options
	o.Owner, o.Repo, _ = strings.Cut(strings.TrimSuffix(strings.Trim(path, "/"), ".git"), "/")
	switch {
	case namePattern.MatchString(o.Owner) && namePattern.MatchString(o.Repo):
	case named != "":
		return Options{}, errors.New("GH_REPO does not name a repository; use owner/name")
	default:
		return Options{}, errors.New("the remote origin does not name a GitHub repository; set GH_REPO to owner/name")
	}

	var err error
	if o.API, err = findAPI(strings.ToLower(host)); err != nil {
		return Options{}, err
	}
	base, err := parseAPI(o.API)
	if err != nil {
		return Options{}, err
	}
	if o.Token, err = findToken(ctx, strings.TrimPrefix(base.Host, "api.")); err != nil {
		return Options{}, err
	}
	return o, nil
}

// splitRemote gives nothing for a local path.
func splitRemote(remote string) (host, path string) {
	if strings.Contains(remote, "://") {
		if u, err := url.Parse(remote); err == nil && u.Host != "" {
			return u.Hostname(), u.Path
		}
	} else if m := scpPattern.FindStringSubmatch(remote); m != nil {
		return m[1], m[2]
	}
	return "", ""
}

// findAPI never guesses that an unknown host is a GitHub, since the token
// would be sent there.
func findAPI(host string) (string, error) {
	if api := env("GITHUB_API_URL"); api != "" {
		return api, nil
	}
	declared := strings.ToLower(env("GH_HOST"))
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

func findToken(ctx context.Context, host string) (string, error) {
	token := cmp.Or(env("GH_TOKEN"), env("GITHUB_TOKEN"))
	if host != publicHost {
		token = cmp.Or(token, env("GH_ENTERPRISE_TOKEN"), env("GITHUB_ENTERPRISE_TOKEN"))
	}
	if token != "" {
		return token, nil
	}
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, "gh", "auth", "token", "--hostname", host)
	cmd.WaitDelay = time.Second
	out, err := cmd.Output()
	if token = strings.TrimSpace(string(out)); err != nil || token == "" {
		return "", fmt.Errorf("no GitHub token for %s; set GH_TOKEN, or install gh and run `gh auth login`", host)
	}
	return token, nil
}

// env trims the line end that a value read from a file often keeps.
func env(name string) string { return strings.TrimSpace(os.Getenv(name)) }
