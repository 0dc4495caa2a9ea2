package github

import (
	"net/url"
	"regexp"
	"strings"
	"sync"
)

var (
	namePattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\.*[\w-][\w.-]*$`) })
	scpPattern  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(?:[^/@]+@)?([^/:@]+):(.*)$`) })
)

// address is a repository as someone has named it. host is empty when they
// named none.
type address struct{ host, owner, repo string }

func (a address) valid() bool {
	return namePattern().MatchString(a.owner) && namePattern().MatchString(a.repo)
}

// parseAddress reads a URL, the scp form, host/owner/name, owner/name, or a
// local path that ends in owner/name.
func parseAddress(s string) address {
	s = strings.TrimSpace(s)
	host, path := splitRemote(s)
	if host == "" {
		path = s
	}
	parts := strings.Split(strings.TrimSuffix(strings.TrimSuffix(strings.TrimRight(path, "/"), ".git"), "/"), "/")
	switch n := len(parts); {
	case host != "":
		owner, repo, _ := strings.Cut(strings.TrimLeft(strings.Join(parts, "/"), "/"), "/")
		return address{host, owner, repo}
	case n == 3 && strings.Index(parts[0], ".") > 0:
		return address{strings.ToLower(parts[0]), parts[1], parts[2]}
	case n >= 2:
		return address{"", parts[n-2], parts[n-1]}
	}
	return address{}
}

// splitRemote gives nothing for a local path.
func splitRemote(remote string) (host, path string) {
	if strings.Contains(remote, "://") {
		if u, err := url.Parse(remote); err == nil && u.Host != "" {
			return strings.ToLower(u.Hostname()), u.Path
		}
	} else if m := scpPattern().FindStringSubmatch(remote); m != nil {
		return strings.ToLower(m[1]), m[2]
	}
	return "", ""
}

// NameOf is the owner/name in an address that Account.Client takes, or "".
func NameOf(address string) string {
	if at := parseAddress(address); at.valid() {
		return at.owner + "/" + at.repo
	}
	return ""
}
