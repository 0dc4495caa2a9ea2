package config

import (
	"cmp"
	"slices"
	"strings"
)

// crossCheck looks for values that are each allowed and do not go together.
func (r *reader) crossCheck(c Config) {
	s := c.Sentinel
	for _, name := range [...]string{"sentinel.default_agent.harness", "sentinel.escalation.harness"} {
		if e := r.values[name]; e != nil && word(e.value) == string(Command) && len(s.Agent.Command) == 0 {
			r.refuse(e, `set sentinel.default_agent.command too, as in ["./agent.sh"]`)
		}
	}
	if e := r.values["sentinel.default_agent.command"]; len(s.Agent.Command) > 0 && s.Agent.Harness != Command && s.Escalation.Harness != Command {
		r.warn(e, `%s is not used; set sentinel.default_agent.harness to "command"`, e.name)
	}
	if e, spec := r.values["sentinel.interval_minutes"], r.values["sentinel.schedule"]; e != nil && spec != nil && word(spec.value) != "" {
		r.warn(e, "sentinel.schedule replaces %s; remove one of them", e.name)
	}
	if e := r.values["sentinel.sources.github_labels.labels"]; s.Labels.Enabled && len(s.Labels.Labels) == 0 {
		r.warn(e, "%s is empty, so no issue starts work; add a label", e.name)
	}
	if s.Budget.AttemptUSD > s.Budget.DailyUSD {
		r.warn(cmp.Or(r.values["sentinel.budget.daily_usd"], r.values["sentinel.budget.attempt_usd"]),
			"sentinel.budget.attempt_usd (%g) is more than sentinel.budget.daily_usd (%g); lower the first or raise the second",
			s.Budget.AttemptUSD, s.Budget.DailyUSD)
	}
	r.checkAgentsBlocked(c)
}

// checkAgentsBlocked warns someone who blocks another program than git at the
// top level, and may well think that this binds agents too.
func (r *reader) checkAgentsBlocked(c Config) {
	const people, agents = "blocked_git_commands", agentOverrides + ".blocked_git_commands"
	if r.values[agents] != nil || r.appended[agents] != nil {
		return
	}
	own := slices.IndexFunc(c.People.Blocked, func(command string) bool { return !strings.HasPrefix(command, "git ") })
	if own < 0 {
		return
	}
	e := r.values[people]
	if e == nil {
		e = r.appended[people][0]
	}
	r.warn(e, "%q is blocked for people only; to block it for agents too, add it to \"+%s\"", c.People.Blocked[own], agents)
}

func (r *reader) noEffect(name string, on bool) {
	if on {
		r.warn(r.values[name], "%s has no effect in this version of sentinel", name)
	}
}
