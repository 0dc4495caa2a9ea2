package mirror

import (
	"bytes"
	"errors"
	"fmt"
	"path"
	"strings"
	"time"

	"golang.org/x/crypto/ssh"

	"sentinel/internal/text"
)

// allowedSigner is a line of an allowed signers file. As in git, the key alone
// decides; the names before it are for people.
type allowedSigner struct {
	key           ssh.PublicKey
	notForGit     bool
	after, before time.Time
}

func (a allowedSigner) allows(key ssh.PublicKey, at time.Time) bool {
	return bytes.Equal(a.key.Marshal(), key.Marshal()) && !a.notForGit &&
		!at.Before(a.after) && (a.before.IsZero() || !at.After(a.before))
}

func readAllowedSigners(file string) ([]allowedSigner, error) {
	data, err := text.ReadFile(file, maxKeyFile)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	var signers []allowedSigner
	for i, line := range strings.Split(data, "\n") {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		signer, err := parseAllowedSigner(line)
		if err != nil {
			return nil, fmt.Errorf("%s:%d: %w", file, i+1, err)
		}
		signers = append(signers, signer)
	}
	return signers, nil
}

func parseAllowedSigner(line string) (a allowedSigner, err error) {
	// The names come first, in quotes if they hold spaces.
	rest := strings.TrimPrefix(line, strings.Fields(line)[0])
	if line[0] == '"' {
		_, rest, _ = strings.Cut(line[1:], `"`)
	}
	var options []string
	if a.key, _, options, _, err = ssh.ParseAuthorizedKey([]byte(rest)); err != nil {
		return a, errors.New(`no key found; write a name and a public key, as in "pat@example.com ssh-ed25519 AAAA…"`)
	}
	for _, option := range options {
		name, value, _ := strings.Cut(option, "=")
		value = strings.Trim(value, `"`)
		switch strings.ToLower(name) {
		case "namespaces":
			a.notForGit = !coversGit(value)
		case "valid-after":
			a.after, err = parseSignerTime(value)
		case "valid-before":
			a.before, err = parseSignerTime(value)
		default:
			err = fmt.Errorf("%s is not supported; use namespaces, valid-after or valid-before, and list each key", name)
		}
		if err != nil {
			return a, err
		}
	}
	return a, nil
}

func coversGit(patterns string) (covered bool) {
	for pattern := range strings.SplitSeq(patterns, ",") {
		pattern, negated := strings.CutPrefix(pattern, "!")
		if matched, _ := path.Match(pattern, sigNamespace); matched {
			if negated {
				return false
			}
			covered = true
		}
	}
	return covered
}

func parseSignerTime(value string) (time.Time, error) {
	digits, utc := strings.CutSuffix(strings.ToUpper(value), "Z")
	zone := time.Local
	if utc {
		zone = time.UTC
	}
	for _, layout := range []string{"20060102", "200601021504", "20060102150405"} {
		if t, err := time.ParseInLocation(layout, digits, zone); err == nil {
			return t, nil
		}
	}
	return time.Time{}, fmt.Errorf("%q is not a time; use YYYYMMDD[HHMM[SS]][Z]", value)
}
