package config

import (
	"cmp"
	"slices"
	"strings"
)

// crossCheck looks for values that are each allowed and do not go together.
func (r *reader) crossCheck(c Config) {
	s := c.Sentinel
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
	r.checkAgents(s)
	r.checkServices(s)
	r.checkAgentsBlocked(c)
}

func (r *reader) checkAgents(s Sentinel) {
	const first, later = "sentinel.default_agent.harness", "sentinel.escalation.harness"
	commanded := false
	check := func(e *entry, rung Rung, modelKey string) {
		switch {
		case e == nil:
		case rung.Harness == Command:
			if !commanded && len(s.Agent.Command) == 0 {
				r.fail(e, `%s asks for the "command" harness; set sentinel.default_agent.command too, as in ["./agent.sh"]`, e.name)
			}
			commanded = true
		case (rung.Harness == Codex || rung.Harness == Gemini) && strings.HasPrefix(rung.Model, "claude-"):
			r.warn(e, "the %s harness would be asked for %s; set %s to one of its own models", rung.Harness, rung.Model, modelKey)
		}
	}
	check(r.values[first], Rung{s.Agent.Harness, s.Agent.Model}, "sentinel.default_agent.model")
	escalation, steps := s.Escalation, r.first(ladder)
	for _, rung := range escalation.Ladder {
		check(steps, rung, "the rung's model")
	}
	if rungs := len(escalation.Ladder); rungs == 0 && escalation.Enabled {
		check(cmp.Or(r.values[later], r.values[first]), Rung{escalation.Harness, escalation.Model}, "sentinel.escalation.model")
	} else if rungs >= escalation.MaxAttempts && escalation.Enabled {
		r.warn(steps, "%s has %d rungs, but sentinel.escalation.max_attempts (%d, the first included) reaches only %d; raise it, up to 5, or drop a rung",
			ladder, rungs, escalation.MaxAttempts, escalation.MaxAttempts-1)
	}
	if e := r.values["sentinel.default_agent.command"]; len(s.Agent.Command) > 0 && !commanded {
		r.warn(e, `%s is not used; set %s to "command"`, e.name, first)
	}
}

func (r *reader) checkServices(s Sentinel) {
	if s.Webhook.Enabled && s.Webhook.Secret == "" && !r.rulesOnly {
		r.fail(r.values["sentinel.webhook.enabled"], "the webhook needs a secret; put %q in %s", webhookSecret, LocalFile)
	}
	if s.Notifications.Enabled && len(s.Notifications.URLs) == 0 {
		r.warn(r.values["sentinel.notifications.enabled"], "notifications have nowhere to go; put %q in %s", notificationURLs, LocalFile)
	}
	for i := range r.written {
		if e := &r.written[i]; isSecret(e.name) && e.from.name == File && holdsText(e.value) {
			r.warn(e, "%s is a secret, and this file is meant to be committed; move it to %s, under that dotted name", e.name, LocalFile)
		}
	}
	r.together("sentinel.github_app.id", s.App.ID != 0, "sentinel.github_app.private_key_file", s.App.KeyFile != "")
	r.together("sentinel.fleet.cert_file", s.Fleet.CertFile != "", "sentinel.fleet.key_file", s.Fleet.KeyFile != "")
	if !s.Fleet.TLS && s.Fleet.refinesTLS() {
		r.fail(r.values["sentinel.fleet.tls"], "sentinel.fleet.tls is off, but a certificate or a server name is set; remove one or the other")
	}
}

// together refuses one of two keys without the other. A key with a bad value
// has been refused already.
func (r *reader) together(a string, hasA bool, b string, hasB bool) {
	if hasB {
		a, b = b, a
	}
	if hasA != hasB && len(r.problems) == 0 {
		r.fail(r.values[a], "%s is of no use alone; set %s too", a, b)
	}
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
	r.warn(r.first(people), "%q is blocked for people only; to block it for agents too, add it to \"+%s\"", c.People.Blocked[own], agents)
}
