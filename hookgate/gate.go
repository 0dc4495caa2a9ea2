package hookgate

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"

	"sentinel/hookgate/journal"
	"sentinel/hookgate/shell"
	"sentinel/internal/config"
)

// role says whose session the gate serves.
type role int

const (
	// person is a session that someone is watching.
	person role = iota
	// agent runs unattended, under agent_overrides.
	agent
	// dispatched is an agent that sentinel started, under a frozen policy.
	dispatched
)

// gate is the rules and the state for one call.
type gate struct {
	invocation
	Policy
	root    string
	role    role
	journal journal.Journal
	// tracked is set when there is a crosslink config. Without one, only the
	// users' own rules apply.
	tracked bool
	// broken is why the rules could not be read, and culprits are the files to blame.
	broken   error
	culprits []string

	// issue caches the active issue once it has been looked up.
	issue *string
}

// open returns the gate for an agent working in dir, or nil if no rules apply
// there. An agent that has left its project stays under the project's rules.
func (in invocation) open(dir, project string, asAgent bool) *gate {
	if in.policy != "" {
		g := &gate{invocation: in, role: dispatched, tracked: true, journal: journal.Journal(in.channel + ".state")}
		g.Policy, g.broken = readPolicy(in.policy)
		g.root = g.Workspace
		return g
	}
	root, tracked := findRoot(dir, project)
	if root == "" {
		return nil
	}
	g := &gate{invocation: in, root: root, tracked: tracked, journal: journal.In(root)}
	if asAgent || isAgent(root, dir) {
		g.role = agent
	}
	g.load()
	return g
}

// openHere returns the gate for a command typed in the working folder.
func (in invocation) openHere(asAgent bool) (*gate, error) {
	dir, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	if g := in.open(dir, "", asAgent); g != nil {
		return g, nil
	}
	return nil, errNoConfig
}

// openTracked is openHere for the commands that belong to crosslink's policy.
func (in invocation) openTracked() (*gate, error) {
	g, err := in.openHere(false)
	if err == nil && !g.tracked {
		return nil, errNoConfig
	}
	return g, err
}

var errNoConfig = errors.New("there is no " + config.File + ` here or above; run "sentinel init" in the repository`)

func (g *gate) load() {
	g.Gate = config.Gate{Tracking: config.Relaxed, Comments: config.CommentsOff}
	if g.tracked {
		switch cfg, err := config.LoadRules(g.root); {
		case err != nil:
			g.broken, g.culprits = err, []string{filepath.Join(g.root, config.File), filepath.Join(g.root, config.LocalFile)}
		case g.role == person:
			g.Gate = cfg.People
		default:
			g.Gate = cfg.Agents
		}
	}
	hooks, problems := loadHooks(g.root)
	g.Hooks = hooks
	for _, p := range problems {
		if p.Fatal {
			g.broken, g.culprits = errors.Join(g.broken, p), append(g.culprits, p.Path)
		}
	}
}

// activeIssue returns the issue being worked on, or "" if there is none.
func (g *gate) activeIssue() string {
	if g.role == dispatched {
		return "dispatched"
	}
	if g.issue == nil {
		issue := journal.ActiveIssue(g.root)
		if issue == "" {
			issue = journal.AskCrosslink(g.root, g.Gate.CrosslinkBinary)
		}
		g.issue = &issue
	}
	return *g.issue
}

// self returns what to type to run one of the gate's commands.
func (in invocation) self() string {
	if _, err := exec.LookPath(program); err == nil && in.policy == "" {
		return program
	}
	argv, err := Locate()
	if err != nil {
		argv = []string{program}
	}
	if in.policy != "" {
		argv = append(argv, "--policy", in.policy, "--channel", in.channel)
	}
	return shell.Command{Args: argv}.String()
}
