// Package config reads .crosslink/hook-config.json and its local overlay into
// checked values. The daemon and the gate share this one loader, so it must
// stay light: it knows nothing of GitHub, agents or the ledger.
package config

import "time"

// Config is the merged configuration, with every default filled in.
type Config struct {
	// Root is the folder that holds .crosslink/.
	Root string

	// People is the gate's policy for interactive sessions. Agents is the same
	// with agent_overrides laid over it.
	People, Agents Gate

	Commands  Commands
	Verifying Verifying
	Kickoff   Kickoff
	Sandbox   Sandbox
	Signing   Signing
	Claims    Claims
	Watchdog  Watchdog
	Sentinel  Sentinel
	External  External

	// Warnings name what loaded but is probably not what its author meant.
	// Each starts with its file, line and column.
	Warnings []string
	// Unknown has a message of the same form for each key that was ignored.
	Unknown []string
}

// Gate is what hookgate enforces for one kind of session.
type Gate struct {
	Tracking             Tracking   `json:"tracking_mode"`
	Blocked              []string   `json:"blocked_git_commands"`
	Gated                []string   `json:"gated_git_commands"`
	AllowedPrefixes      []string   `json:"allowed_bash_prefixes"`
	Comments             Discipline `json:"comment_discipline"`
	InterventionTracking bool       `json:"intervention_tracking"`
	DriftThreshold       int        `json:"reminder_drift_threshold"`
	ContextBudgetChars   int        `json:"context_budget_chars"`
	CrosslinkBinary      string     `json:"crosslink_binary"`
}

// Tracking says what happens to a change made with no active issue.
type Tracking string

const (
	Strict  Tracking = "strict"
	Normal  Tracking = "normal"
	Relaxed Tracking = "relaxed"
)

// Discipline says how firmly typed comments are asked for.
type Discipline string

const (
	CommentsRequired   Discipline = "required"
	CommentsEncouraged Discipline = "encouraged"
	CommentsOff        Discipline = "off"
)

// Commands are shell command lines, run from the repository's root.
type Commands struct {
	Setup []string `json:"setup"`
	Lint  []string `json:"lint"`
	Test  []string `json:"test"`
}

// Verifying bounds the checks that sentinel runs on a result.
type Verifying struct {
	// Timeout limits one whole verification.
	Timeout time.Duration `json:"timeout"`
	// TestPaths are globs for test files that no convention covers.
	TestPaths []string `json:"test_paths"`
	// MaxChangeBytes is the largest change that may be published.
	MaxChangeBytes int64 `json:"max_change_bytes"`
	InstallCpitd   bool  `json:"install_cpitd"`
}

// Level is how far a result is verified.
type Level string

const (
	Local    Level = "local"
	CI       Level = "ci"
	Thorough Level = "thorough"
)

// Kickoff holds the settings for work started by hand, and the extra tools
// that every dispatched agent gets.
type Kickoff struct {
	Verify       Level
	AllowedTools []string
}

// Sandbox says what confines the repository's code. Its paths are absolute.
type Sandbox struct {
	// Command is empty for the built-in sandbox, NoSandbox, or a wrapper.
	Command string   `json:"command"`
	Read    []string `json:"read"`
	Write   []string `json:"write"`
	Env     []string `json:"env"`
}

// NoSandbox is the sandbox.command that turns confinement off.
const NoSandbox = "none"

// Signing says how commits are signed and checked. Its paths are absolute.
type Signing struct {
	Enforcement Enforcement
	// Key is a private SSH key. Empty means a key of sentinel's own.
	Key string
	// AllowedSigners is a file in ssh-keygen's format that names further keys.
	AllowedSigners string
}

// Enforcement is a value of signing_enforcement.
type Enforcement string

const (
	Enforce    Enforcement = "enforce"
	Audit      Enforcement = "audit"
	SigningOff Enforcement = "off"
)

// Claims says how sentinels that share a repository keep off each other's work.
type Claims struct {
	// Remote is the git remote that holds the claims.
	Remote string
	// StealAfter is how many stale periods pass before a claim is taken over.
	// Zero means never.
	StealAfter int
}

// Watchdog says when a silent agent is nudged.
type Watchdog struct {
	Enabled       bool          `json:"enabled"`
	Staleness     time.Duration `json:"staleness"`
	MaxNudges     int           `json:"max_nudges"`
	CheckInterval time.Duration `json:"check_interval"`
	GracePeriod   time.Duration `json:"grace_period"`
}

// Sentinel is the daemon's block.
type Sentinel struct {
	Enabled bool
	// Schedule is a valid cron spec: sentinel.schedule, or else interval_minutes
	// as "@every".
	Schedule      string
	MaxConcurrent int
	Labels        LabelSource
	Trust         Trust
	Agent         Agent
	Escalation    Escalation
	Budget        Budget
	Retention     Retention

	CI        CISource
	Scheduled []Sweep
	Comments  CommentSource
	// Repos are served besides the checkout's own.
	Repos []Repo
	// Prices are by model, in lower case, for the harnesses that report tokens but no cost.
	Prices map[string]Price

	// Listen is the address of the dashboard and /metrics. Empty means off.
	Listen        string
	Webhook       Webhook
	Notifications Notifications
	App           GitHubApp
	Fleet         Fleet
}

// LabelSource names the labels that start work.
type LabelSource struct {
	Enabled bool
	Labels  []string
}

// Trust widens who may start work beyond those with write access.
type Trust struct {
	Triage bool
	// Users are logins; a bot's ends in "[bot]".
	Users []string
}

// Agent describes a first attempt.
type Agent struct {
	Harness Harness
	Command []string
	Model   string
	Timeout time.Duration
	Verify  Level
}

// Harness names the way in which an agent is driven.
type Harness string

const (
	Claude  Harness = "claude"
	Codex   Harness = "codex"
	Gemini  Harness = "gemini"
	Tabnine Harness = "tabnine"
	Command Harness = "command"
)

// Escalation describes the attempts after a failed one.
type Escalation struct {
	Enabled     bool
	Harness     Harness
	Model       string
	Cooldown    time.Duration
	MaxAttempts int
	TimeoutPct  int
	// Ladder, if set, replaces Harness and Model: its nth rung is for attempt
	// n+1, and its last for all that follow.
	Ladder []Rung
}

// Budget caps spend. The daily caps cover a rolling 24 hours.
type Budget struct {
	AttemptUSD    float64
	DailyUSD      float64
	DailyAttempts int
}

// Retention bounds what finished runs leave on disk.
type Retention struct {
	Age      time.Duration
	MaxBytes int64
	// MinFreeBytes must be free for a run to start.
	MinFreeBytes int64
}
