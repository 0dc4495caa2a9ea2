package config

import (
	"strconv"
	"time"
)

const (
	ladder           = "sentinel.escalation.ladder"
	webhookSecret    = "sentinel.webhook.secret"
	notificationURLs = "sentinel.notifications.webhook_urls"

	mostAttempts    = 5
	mostLocalAgents = 10
	mostFleetAgents = 1000
)

func (r *reader) sentinel(external External) Sentinel {
	enabled := r.boolean("sentinel.enabled", false)
	interval := r.integer("sentinel.interval_minutes", 10, 1, 1440)
	harness := r.harness("sentinel.default_agent.harness", Claude)
	most := mostLocalAgents
	// With no files to read, as for the schema, there may be a fleet.
	if e := r.values["sentinel.fleet.address"]; r.values == nil || e != nil && word(e.value) != "" {
		most = mostFleetAgents
	}
	return Sentinel{
		Enabled:       enabled,
		Schedule:      r.text("sentinel.schedule", "@every "+strconv.Itoa(interval)+"m", schedule),
		MaxConcurrent: r.integer("sentinel.max_concurrent_agents", 3, 1, most),
		Labels: LabelSource{
			Enabled: r.boolean("sentinel.sources.github_labels.enabled", true),
			Labels:  distinct(r.list("sentinel.sources.github_labels.labels", []string{"agent-todo: replicate", "agent-todo: fix"}, label)),
		},
		CI: CISource{
			Enabled:   r.boolean("sentinel.sources.github_ci.enabled", false),
			Workflows: distinct(r.list("sentinel.sources.github_ci.workflows", nil, trimmed)),
		},
		Comments:  CommentSource{Enabled: r.boolean("sentinel.sources.github_comments.enabled", true)},
		Scheduled: r.sweeps(),
		Repos:     r.repos(external, most),
		Trust: Trust{
			Triage: r.boolean("sentinel.trust.triage", false),
			Users:  distinct(r.list("sentinel.trust.users", nil, login)),
		},
		Agent: Agent{
			Harness: harness,
			Command: r.argv("sentinel.default_agent.command"),
			Model:   r.text("sentinel.default_agent.model", "claude-sonnet-4-6", noOption),
			Timeout: r.duration("sentinel.default_agent.timeout_minutes", time.Minute, 30, 5, 480),
			Verify:  r.level("sentinel.default_agent.verify"),
		},
		Escalation: r.escalation(harness),
		Budget: Budget{
			AttemptUSD:    r.amount("sentinel.budget.attempt_usd", 10, 0.0001),
			DailyUSD:      r.amount("sentinel.budget.daily_usd", 50, 0.0001),
			DailyAttempts: r.integer("sentinel.budget.daily_attempts", 200, 1, unbounded),
		},
		Prices: r.prices(),
		Retention: Retention{
			Age:          r.duration("sentinel.retention.days", day, 14, 1, 3650),
			MaxBytes:     int64(r.amount("sentinel.retention.max_gb", 10, 0.001) * gb),
			MinFreeBytes: int64(r.amount("sentinel.retention.min_free_gb", 1, 0) * gb),
		},
		Listen: r.listen("sentinel.listen", loopback+":0"),
		Webhook: Webhook{
			Enabled: r.boolean("sentinel.webhook.enabled", false),
			Port:    r.integer("sentinel.webhook.port", 9876, 0, 65535),
			Secret:  r.text(webhookSecret, ""),
		},
		Notifications: Notifications{
			Enabled: r.boolean("sentinel.notifications.enabled", false),
			URLs:    r.list(notificationURLs, nil, webURL),
		},
		App: GitHubApp{
			ID:      int64(r.integer("sentinel.github_app.id", 0, 0, unbounded)),
			KeyFile: r.text("sentinel.github_app.private_key_file", "", notAKey, r.path),
		},
		Fleet: r.fleet(),
	}
}

func (r *reader) escalation(first Harness) Escalation {
	rungs := records(r, ladder, "model", func(r *reader, at string) Rung {
		rung := Rung{r.harness(at+"harness", first), r.text(at+"model", "", noOption)}
		r.need(rung.Model != "" || rung.Harness == Command, `a "model"`)
		return rung
	})
	return Escalation{
		Enabled:     r.boolean("sentinel.escalation.enabled", true),
		Harness:     r.harness("sentinel.escalation.harness", first),
		Model:       r.text("sentinel.escalation.model", "claude-opus-4-6", noOption),
		Cooldown:    r.duration("sentinel.escalation.cooldown_minutes", time.Minute, 30, 5, 1440),
		MaxAttempts: r.integer("sentinel.escalation.max_attempts", min(max(len(rungs), 1)+1, mostAttempts), 1, mostAttempts),
		TimeoutPct:  r.integer("sentinel.escalation.timeout_multiplier_pct", 150, 1, 10_000),
		Ladder:      rungs,
	}
}

func (r *reader) sweeps() []Sweep {
	var taken map[string]bool
	return records(r, "sentinel.sources.scheduled", "", func(r *reader, at string) Sweep {
		sweep := Sweep{
			Name:     r.text(at+"name", "", slug),
			Schedule: r.text(at+"schedule", "", schedule),
			Playbook: r.text(at+"playbook", "", slug),
			Task:     r.text(at+"task", ""),
		}
		r.need(sweep.Name != "", `a "name"`)
		r.need(sweep.Schedule != "", `a "schedule"`)
		r.need(sweep.Playbook+sweep.Task != "", `a "task", a "playbook" or both`)
		r.need(isNew(&taken, sweep.Name), "a name of its own")
		if sweep.Playbook == "" {
			sweep.Playbook = "general"
		}
		return sweep
	})
}

func (r *reader) repos(external External, most int) []Repo {
	var taken map[string]bool
	return records(r, "sentinel.repos", "repo", func(r *reader, at string) (repo Repo) {
		repo.Address = r.text(at+"repo", "", func(s string) (clean, advice string) {
			if address, ok := external.Alias(s); ok {
				repo.Alias, s = word(r.values[at+"repo"].value), address
			}
			return r.repository(s)
		})
		repo.MaxConcurrent = r.integer(at+"max_concurrent_agents", 0, 0, most)
		r.need(repo.Address != "", `a "repo"`)
		r.need(isNew(&taken, repo.Address), "a repository that is not listed already")
		return repo
	})
}

func (r *reader) price(at string) Price {
	input := r.amount(at+"input", 0, 0)
	return Price{input, r.amount(at+"cached_input", input, 0), r.amount(at+"output", 0, 0)}
}

func (r *reader) fleet() Fleet {
	f := Fleet{
		Address:    r.text("sentinel.fleet.address", "", hostAndPort),
		Namespace:  r.text("sentinel.fleet.namespace", "default"),
		TaskQueue:  r.text("sentinel.fleet.task_queue", "sentinel"),
		CAFile:     r.text("sentinel.fleet.ca_file", "", notAKey, r.path),
		CertFile:   r.text("sentinel.fleet.cert_file", "", notAKey, r.path),
		KeyFile:    r.text("sentinel.fleet.key_file", "", notAKey, r.path),
		ServerName: r.text("sentinel.fleet.server_name", ""),
	}
	f.TLS = r.boolean("sentinel.fleet.tls", f.refinesTLS())
	return f
}
