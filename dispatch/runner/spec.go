package runner

import (
	"encoding/json"
	"fmt"
	"os"
	"time"

	"sentinel/dispatch/runner/control"
	"sentinel/dispatch/runner/record"
	"sentinel/dispatch/verdict"
	"sentinel/hookgate"
	"sentinel/internal/config"
	"sentinel/internal/scope"
)

// Job is the work of one run, with the settings frozen for it. Its times are as
// configured; a Spec's Speed divides them.
type Job struct {
	Issue, Attempt int
	Harness        config.Harness
	Command        []string
	Model          string
	// Timeout runs from the agent's start, and covers its repairs.
	Timeout time.Duration
	// BudgetUSD covers the agent and its reviewer. Zero means no cap.
	BudgetUSD float64
	Prompt    string

	Proof verdict.Proof
	Level config.Level
	Scope scope.Scope

	// Mirror is the bare repository that holds Base and Parent, which mean what
	// they do in a verdict, and Seed, whose change the work starts with.
	Mirror, Base, Parent, Seed string
	// Origin is where a fleet's worker fetches from. It holds no credential, and
	// is empty for a task.
	Origin string

	Config config.Config
	Policy hookgate.Policy
}

// Spec is the file that a runner starts from. It holds none of the daemon's secrets.
type Spec struct {
	Job
	Speed    int
	StateDir string
	Socket   control.Socket
}

// Write saves the spec in a run's folder. Its writer and its readers hold the run's
// lock. It is not synced, because after a crash a run that had not begun is
// prepared afresh.
func (s Spec) Write(dir record.Dir) error {
	data, err := json.Marshal(s)
	if err != nil {
		return err
	}
	return os.WriteFile(dir.Spec(), data, 0o600)
}

func readSpec(dir record.Dir) (s Spec, err error) {
	data, err := os.ReadFile(dir.Spec())
	if err != nil {
		return s, err
	}
	if err := json.Unmarshal(data, &s); err != nil {
		return s, fmt.Errorf("%s: %w", dir.Spec(), err)
	}
	return s, nil
}

func (s Spec) scaled(d time.Duration) time.Duration { return d / time.Duration(max(s.Speed, 1)) }

func (s Spec) scaledWatchdog() config.Watchdog {
	w := s.Config.Watchdog
	w.Staleness, w.CheckInterval, w.GracePeriod = s.scaled(w.Staleness), s.scaled(w.CheckInterval), s.scaled(w.GracePeriod)
	return w
}

// checkLimit bounds the set-up and each verification. Compilers and test suites
// run no faster in a rehearsal, so Speed leaves them a minute.
func (s Spec) checkLimit() time.Duration {
	limit := s.Config.Verifying.Timeout
	return max(s.scaled(limit), min(limit, time.Minute))
}

// channelDir holds the sockets on which the run's gates report.
func (s Spec) channelDir() string { return string(s.Socket) + ".gate" }
