package journal_test

import (
	"time"

	"sentinel/dispatch/claim"
	"sentinel/dispatch/verdict"
	"sentinel/internal/config"
	"sentinel/orchestrator/core"
	"sentinel/sources"
)

// playEverything brings about every type of event, and leaves a signal in every state.
func (d *driver) playEverything() {
	d.do(core.Connected{Repo: widgets, Owner: "ann"})
	d.do(core.PollEnded{Failure: "502"})
	d.do(core.PollEnded{})
	d.do(core.Capacity{Lacking: "no worker"})
	d.do(core.Capacity{})
	d.playReviews(1)
	d.playTrouble(2)
	d.playOrders(3)

	task := core.About{Signal: "task-one"}
	d.do(core.Kickoff{
		About: task, Repo: core.Repository{ID: core.Local}, Trigger: sources.Trigger{Key: sources.Key{Label: "kickoff"}, Title: "Tidy up"},
		Manual: core.Manual{Model: "chosen", Timeout: time.Hour, Level: config.Local, Checkout: "/checkout", Base: "base"},
	})
	d.do(d.ran(task, verdict.Succeeded, ""))

	refused := d.trigger(4)
	refused.Refusal = "no write access"
	d.do(polled(refused))

	d.hear(polled(d.trigger(5)))
	d.do(core.Claimed{About: about(5), Round: 1, Claim: core.Claim{Holder: "bob", Expires: d.now.Add(time.Hour)}})

	theirs := claim.Ending{Work: claim.Work{Event: 1010, At: d.now, Again: d.now, Review: 1}, Trace: claim.Trace{Pull: 110, LastReview: 1}, Outcome: "succeeded"}
	d.hear(polled(d.trigger(10)))
	d.do(core.Claimed{About: about(10), Round: 1, Claim: core.Claim{Holder: "bob"}, Last: theirs, Finished: true})
	d.do(core.Reviewed{About: about(10), After: 1, Review: 2, Text: "Rename it."})
	d.hear(core.Retry{About: about(10)})
	d.do(core.Claimed{About: about(10), Round: 2, Claim: core.Claim{Mine: true, Expires: d.now.Add(48 * time.Hour)}, Last: theirs})
	d.do(d.ran(about(10), verdict.Succeeded, ""))

	d.rules.Agent.Verify = config.CI
	d.do(polled(d.trigger(6)))
	d.do(d.ran(about(6), verdict.Succeeded, ""))
	d.do(core.CISeen{About: about(6), Commit: d.state.Signals[about(6).Signal].Head.Commit, Outcome: core.CIFailed, Failed: []string{"unit"}, Text: "FAIL"})
	d.do(d.ran(about(6), verdict.Succeeded, ""))

	d.rules.Escalation.Cooldown = 24 * time.Hour
	d.do(polled(d.trigger(7)))
	d.do(d.ran(about(7), verdict.TimedOut, ""))

	d.do(polled(d.trigger(8)))
	d.now = d.now.Add(-time.Hour)
	d.rules.Budget.DailyAttempts = 1
	d.do(polled(d.trigger(9)))
}

// playReviews escalates to a pull request, which is reviewed to the limit and merged.
func (d *driver) playReviews(issue int) {
	it, waiting := about(issue), d.trigger(issue)
	waiting.Waiting = "the check failed"
	d.do(polled(waiting))
	d.do(polled(d.trigger(issue)))
	for i, kind := range []verdict.NoticeKind{
		verdict.Placed, verdict.Denied, verdict.Nudged, verdict.Steered, verdict.Noted, verdict.Repairing, verdict.Warned,
	} {
		notice := verdict.Notice{Number: i + 1, Kind: kind, Subject: "subject", Text: "text"}
		d.do(core.Noticed{About: it, RunNoticed: core.RunNoticed{Run: core.RunID(it.Signal, 1), Notice: notice}})
	}
	d.do(d.ran(it, verdict.ChecksFailed, ""))
	d.do(core.Polled{})
	d.do(d.ran(it, verdict.Succeeded, ""))
	for review := range int64(core.MaxFollowUps + 1) {
		if d.do(core.Reviewed{About: it, After: review, Review: review + 1, Text: "Rename it."}); review < core.MaxFollowUps {
			d.do(d.ran(it, verdict.Succeeded, ""))
		}
	}
	sig := d.state.Signals[it.Signal]
	d.do(core.PullSeen{About: it, Commit: sig.Head.Commit, Pull: core.Pull{Number: sig.Pull.Number, URL: sig.Pull.URL}})
	d.do(core.PullSeen{About: it, Commit: sig.Head.Commit, Pull: core.Pull{Number: sig.Pull.Number, URL: sig.Pull.URL, Closed: true, Merged: true}})
}

// playTrouble meets a refused key, a stop, and a push that is declined.
func (d *driver) playTrouble(issue int) {
	it := about(issue)
	d.do(polled(d.trigger(issue)))
	d.do(d.ran(it, verdict.Infrastructure, verdict.Auth))
	d.do(core.Started{})
	d.do(core.Interrupt{})
	d.do(d.ran(it, verdict.Cancelled, ""))
	d.hear(d.ran(it, verdict.Succeeded, ""))
	d.hear(core.Delayed{About: it, Reason: "502"})
	d.do(core.Unsendable{About: it, WriteAbandoned: core.WriteAbandoned{Write: d.state.Signals[it.Signal].Outbox[0].Seq, Reason: "declined"}})
}

// playOrders cancels by comment, retries by command, and removes the label.
func (d *driver) playOrders(issue int) {
	it := about(issue)
	d.do(polled(d.trigger(issue)))
	d.do(core.Ordered{About: it, Command: sources.Command{ID: 1, Issue: issue, Verb: sources.Cancel, Actor: "writer", At: d.now}})
	d.do(d.ran(it, verdict.Cancelled, ""))
	d.do(core.Retry{About: it, Steal: true})
	d.do(core.Polled{Repo: widgets, Batch: sources.Batch{Gone: []sources.Gone{{Key: d.trigger(issue).Key, Reason: "the label was removed"}}}})
	d.do(d.ran(it, verdict.Cancelled, ""))
}
