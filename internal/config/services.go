package config

import (
	"strings"
	"time"
)

// Rung is one step of escalation. Harness is the default agent's, unless set.
type Rung struct {
	Harness Harness
	Model   string
}

// Price is in dollars per million tokens.
type Price struct{ Input, CachedInput, Output float64 }

// PriceOf returns a model's price, in whatever letter case it was written.
func (s Sentinel) PriceOf(model string) (Price, bool) {
	price, ok := s.Prices[strings.ToLower(model)]
	return price, ok
}

// CISource starts work on a failing run of the default branch.
type CISource struct {
	Enabled bool
	// Workflows are names or file names. Empty means all.
	Workflows []string
}

// Sweep is a playbook that runs on a cron spec.
type Sweep struct{ Name, Schedule, Playbook, Task string }

// CommentSource takes orders from writers' comments.
type CommentSource struct{ Enabled bool }

// Repo is a repository that the daemon serves.
type Repo struct {
	// Address is a URL, a path or owner/name. Alias is the name that stood for it.
	Address, Alias string
	// MaxConcurrent is zero for no limit of its own.
	MaxConcurrent int
}

// External says how other repositories are named, and how long what is known
// of them holds.
type External struct {
	// Aliases has its names in lower case.
	Aliases          map[string]string
	CacheTTL, URLTTL time.Duration
}

// Alias returns the address that a repo-alias name stands for.
func (e External) Alias(name string) (address string, ok bool) {
	address, ok = e.Aliases[strings.ToLower(name)]
	return address, ok
}

// Webhook is the listener through which GitHub asks for an early poll.
type Webhook struct {
	Enabled bool
	Port    int
	// Secret stays out of the copies that attempts freeze.
	Secret string `json:"-"`
}

// Notifications go to Slack, or as plain JSON to any other URL.
type Notifications struct {
	Enabled bool
	// URLs are secrets too.
	URLs []string `json:"-"`
}

// GitHubApp replaces the token when ID is set.
type GitHubApp struct {
	ID      int64
	KeyFile string
}

// Fleet is the Temporal service that runs attempts when Address is set.
type Fleet struct {
	Address, Namespace, TaskQueue string
	TLS                           bool
	// CAFile, CertFile, KeyFile and ServerName refine TLS.
	CAFile, CertFile, KeyFile, ServerName string
}

func (f Fleet) refinesTLS() bool { return f.CAFile+f.CertFile+f.KeyFile+f.ServerName != "" }
