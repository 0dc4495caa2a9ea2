package config

import (
	"cmp"
	"strconv"
	"strings"
)

// These checks are by hand, since net and net/url would slow the gate's start.

const loopback = "127.0.0.1"

// listen reads an address to listen on, which is on loopback unless it names a host.
func (r *reader) listen(name, fallback string) (v string) {
	if r.noting {
		defer func() { r.note(name, either(typed("string"), ranged("integer", 0, 65535)), cmp.Or(v, "off")) }()
	}
	e := r.single(name)
	if e == nil || word(e.value) == "" {
		return fallback
	}
	s := word(e.value)
	if isPort(s) {
		s = ":" + s
	}
	if on, ok := asBool(e.value); ok && s[0] != ':' {
		if on {
			return fallback
		}
		return ""
	}
	host, port, ok := splitAddress(s)
	if !ok {
		r.refuse(e, `use a port, a host and a port as in "127.0.0.1:8080", or "off"`)
	}
	return cmp.Or(host, loopback) + ":" + port
}

func isPort(s string) bool {
	_, err := strconv.ParseUint(s, 10, 16)
	return err == nil
}

func splitAddress(s string) (host, port string, ok bool) {
	colon := strings.LastIndexByte(s, ':')
	host, port = s[:max(colon, 0)], s[colon+1:]
	bracketed := strings.HasPrefix(host, "[") && strings.HasSuffix(host, "]")
	return host, port, colon >= 0 && isPort(port) && !strings.ContainsAny(host, "/@\" \t\r\n") && (bracketed || !strings.ContainsAny(host, ":[]"))
}

func hostAndPort(s string) (clean, advice string) {
	if host, _, ok := splitAddress(s); !ok || host == "" {
		return "", `use a host and a port with no scheme, as in "localhost:7233"`
	}
	return s, ""
}

func webURL(s string) (clean, advice string) {
	s = strings.TrimSpace(s)
	scheme, rest, _ := strings.Cut(s, "://")
	web := strings.EqualFold(scheme, "https") || strings.EqualFold(scheme, "http")
	if !web || rest == "" || rest[0] == '/' || strings.ContainsAny(rest, " \t\r\n") {
		return "", `use one URL per string, starting with "https://" or "http://"`
	}
	return s, ""
}

// repository takes a URL, a path or owner/name.
func (r *reader) repository(s string) (clean, advice string) {
	owner, name, _ := strings.Cut(s, "/")
	switch {
	case isPath(s):
		return r.path(s)
	case strings.HasPrefix(s, "-") || strings.ContainsAny(s, " \t\r\n") || strings.Contains(owner, "::"):
	case hasPassword(s):
		return "", "leave the credential out of the URL; sentinel uses its own token"
	case strings.Contains(owner, ":") && len(s) > strings.Index(s, ":")+1, isSlug(owner) && isSlug(strings.TrimPrefix(name, ".")):
		return strings.TrimRight(s, "/"), ""
	}
	return "", `use a URL, a path that starts with "/", "./" or "~/", owner/name, or a name that repo-alias gives one of these`
}

func (r *reader) pathIfOne(s string) (clean, advice string) {
	if isPath(s) {
		return r.path(s)
	}
	return s, ""
}

func isPath(s string) bool {
	switch first, _, _ := strings.Cut(s, "/"); first {
	case "", ".", "..", "~", "$HOME", "${HOME}":
		return true
	}
	return false
}

// slug takes a name that is safe in a branch's or a file's name.
func slug(s string) (clean, advice string) {
	if len(s) > 64 || !isSlug(s) {
		return "", `use up to 64 letters, digits, "-", "_" and ".", as in "weekly-deps"`
	}
	return s, ""
}

func isSlug(s string) bool {
	other := func(c rune) bool {
		return (c < 'a' || c > 'z') && (c < 'A' || c > 'Z') && (c < '0' || c > '9') && c != '-' && c != '_' && c != '.'
	}
	return s != "" && s[0] != '-' && s[0] != '.' && !strings.Contains(s, "..") && !strings.ContainsFunc(s, other)
}
