package git

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"
)

// reachKeys are the operator's settings that say how to reach a remote. No
// other setting of theirs applies to sentinel.
const reachKeys = `^(core\.(sshcommand|gitproxy|askpass)$|remote\.origin\.proxy|safe\.directory$|(ssh|http|credential|url|protocol)\.)`

// Access says how remotes are reached.
type Access struct {
	// Checkout is where the operator's settings are read, so that those of the
	// repository and of includeIf count. Empty means only the global ones.
	Checkout string
	// Token is asked at each call, since an App's lasts an hour. It is sent to
	// Site, such as https://github.com, and nowhere else.
	Token func(context.Context) (string, error)
	Site  string
	// Patience is how long git may make no progress. Zero means a minute.
	Patience time.Duration
}

// Remote is a repository that git reaches over the network, or by its path.
type Remote struct {
	env      []string
	settings [][2]string
	// access has no Token for a remote that must not get it.
	access   Access
	patience time.Duration
}

// Operator runs git in dir as the operator would, but never on a repository
// that their environment names, and without sentinel's token.
func Operator(dir string) Repo {
	env := []string{"GIT_CONFIG_NOSYSTEM=0", "GIT_CONFIG_GLOBAL"}
	for _, entry := range os.Environ() {
		name, _, _ := strings.Cut(entry, "=")
		if inherited(name) {
			env = append(env, entry)
		}
	}
	return Repo{Dir: dir, Env: env}
}

func inherited(name string) bool {
	if rest, ok := strings.CutPrefix(name, "GIT_"); ok {
		return slices.ContainsFunc([]string{"SSH", "SSL_", "PROXY_", "HTTP_", "ASKPASS", "CONFIG_", "EXEC_PATH", "ALLOW_PROTOCOL"},
			func(prefix string) bool { return strings.HasPrefix(rest, prefix) })
	}
	return !slices.Contains([]string{"GH_TOKEN", "GITHUB_TOKEN", "GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN"}, name)
}

// Remote reads the operator's settings once, and returns the remote at address.
func (a Access) Remote(ctx context.Context, address string) (*Remote, error) {
	operator := Operator(cmp.Or(a.Checkout, "/"))
	out, err := operator.Run(ctx, "config", "-z", "--get-regexp", reachKeys)
	if err != nil && ExitCode(err) != 1 {
		return nil, err
	}
	var settings [][2]string
	for entry := range strings.SplitSeq(out, "\x00") {
		if key, value, ok := strings.Cut(entry, "\n"); key != "" {
			if !ok {
				value = "true"
			}
			settings = append(settings, [2]string{key, value})
		}
	}
	target, err := Repo{Dir: "/", Env: configEnv(settings)}.Run(ctx, "ls-remote", "--get-url", "--", address)
	if err != nil {
		return nil, err
	}
	// As a setting, an address that holds a password stays off the command line.
	settings = append(settings, [2]string{"remote.origin.url", address}, [2]string{"core.hooksPath", os.DevNull})
	if !sameSite(target, a.Site) {
		a.Token = nil
	}
	env := operator.Env
	// The far end of a path is a local git, which looks for safe.directory in
	// the operator's files.
	if !IsPath(target) {
		env = append(env, "GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL="+os.DevNull)
	}
	return &Remote{env: append(env, "GIT_CONFIG_PARAMETERS"), settings: settings, access: a, patience: cmp.Or(a.Patience, time.Minute)}, nil
}

func configEnv(settings [][2]string) []string {
	env := []string{fmt.Sprintf("GIT_CONFIG_COUNT=%d", len(settings))}
	for i, s := range settings {
		env = append(env, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", i, s[0]), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", i, s[1]))
	}
	return env
}

func sameSite(address, site string) bool {
	u, err := url.Parse(address)
	return err == nil && strings.EqualFold(u.Scheme+"://"+strings.TrimSuffix(u.Host, ":443"), site)
}

// IsPath reports whether git reads a remote's address as a local path.
func IsPath(address string) bool {
	host, _, hasColon := strings.Cut(address, ":")
	return !hasColon || strings.Contains(host, "/")
}

// Fetch updates refs in repo by refspecs, and deletes those that are gone.
func (r *Remote) Fetch(ctx context.Context, repo Repo, refspecs ...string) error {
	// Keeping each pack whole makes it durable, and makes git report progress.
	_, err := r.run(ctx, repo, append([]string{"fetch", "--progress", "--keep", "--prune", "--no-tags", "--no-write-fetch-head",
		"--no-auto-gc", "--no-recurse-submodules", "--no-show-forced-updates", "--update-shallow", "origin"}, refspecs...)...)
	return err
}

// Head returns the branch that the remote's HEAD names, or "" if there is none.
func (r *Remote) Head(ctx context.Context, repo Repo) (string, error) {
	out, err := r.run(ctx, repo, "ls-remote", "--symref", "origin", "HEAD")
	for line := range strings.Lines(out) {
		if f := strings.Fields(line); len(f) == 3 && f[0] == "ref:" && f[2] == "HEAD" {
			return strings.TrimPrefix(f[1], "refs/heads/"), err
		}
	}
	return "", err
}

// ErrSilent is the cause of a call that was given up.
var ErrSilent = errors.New("the remote stopped answering")

// run limits silence instead of total time, so that a large first fetch can
// finish and a hang still ends soon.
func (r *Remote) run(ctx context.Context, repo Repo, args ...string) (string, error) {
	settings := r.settings
	if r.access.Token != nil {
		token, err := r.access.Token(ctx)
		if err != nil {
			return "", err
		}
		header := "http." + r.access.Site + "/.extraHeader"
		settings = append(slices.Clip(settings),
			[2]string{header, ""},
			[2]string{header, "Authorization: Basic " + base64.StdEncoding.EncodeToString([]byte("x-access-token:"+token))})
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	timer := time.AfterFunc(r.patience, func() { cancel(fmt.Errorf("%w for %v; check the network", ErrSilent, r.patience)) })
	defer timer.Stop()
	repo = repo.With(slices.Concat(r.env, configEnv(settings))...)
	repo.heard = func() { timer.Reset(r.patience) }
	return repo.Run(ctx, args...)
}

// WithoutLogin drops a token from an http address.
func WithoutLogin(address string) string {
	if u, err := url.Parse(address); err == nil && (u.Scheme == "https" || u.Scheme == "http") {
		u.User = nil
		return u.String()
	}
	return address
}
