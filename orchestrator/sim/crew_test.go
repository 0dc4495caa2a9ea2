package sim

import (
	"slices"

	"sentinel/orchestrator/core"
)

// worker is an effect under way. Acting and answering are two steps, so that
// anything can come between them.
type worker struct {
	key    string
	effect core.Effect
	// checked is set once a write's claim has been confirmed.
	checked bool
	answers []core.Input
	// dismissed is set on one that is no longer owed, but whose call may still land.
	dismissed bool
}

func (n *node) reconcile(owed []core.Effect) {
	keys := make([]string, len(owed))
	for i, effect := range owed {
		keys[i] = effect.Key()
		if !slices.ContainsFunc(n.workers, func(w *worker) bool { return w.key == keys[i] }) {
			n.workers = append(n.workers, &worker{key: keys[i], effect: effect})
		}
	}
	n.workers = slices.DeleteFunc(n.workers, func(w *worker) bool {
		w.dismissed = w.dismissed || !slices.Contains(keys, w.key)
		_, claims := w.effect.(core.Take)
		return w.dismissed && !claims && w.answers == nil
	})
}

// workOnce moves some worker on by a step, and reports whether any could move.
func (n *node) workOnce() bool {
	for i, first := 0, n.IntN(len(n.workers)+1); i < len(n.workers); i++ {
		if n.work(n.workers[(first+i)%len(n.workers)]) {
			return true
		}
	}
	return false
}

func (n *node) drain() {
	for steps := 0; n.workOnce(); steps++ {
		if steps > 10_000 {
			violated("%s spins on %s", n.name, n.workers[0].key)
		}
	}
}

func (n *node) work(w *worker) bool {
	if w.answers != nil {
		n.answer(w)
		return true
	}
	switch effect := w.effect.(type) {
	case core.Attend:
		return n.attend(w, effect)
	case core.Stop:
		return n.stop(effect)
	case core.Take:
		if !n.unreachable(effect.Signal) {
			w.answers = []core.Input{n.take(effect.Signal, effect.Want)}
		}
	case core.Send:
		if !n.unreachable(effect.Signal) {
			n.send(w, effect)
		}
	case core.Notification:
		w.answers = []core.Input{core.Notified{NotificationEnded: core.NotificationEnded{Notification: effect.Seq}}}
	}
	return true
}

func (n *node) unreachable(signal string) bool {
	failed := n.fault()
	if failed && n.chance(30) {
		n.turn(core.Delayed{About: core.About{Signal: signal}, Reason: "GitHub is down"})
	}
	return failed
}

func (n *node) answer(w *worker) {
	if !w.dismissed && n.fault() {
		n.note("%s loses the reply to %s", n.name, w.key)
		w.answers, w.checked = nil, false
		return
	}
	in := w.answers[0]
	if w.answers = w.answers[1:]; len(w.answers) == 0 {
		n.workers = slices.DeleteFunc(n.workers, func(other *worker) bool { return other == w })
	}
	// One key has one worker, so a claim's answer cannot overtake a later one.
	if _, claims := in.(core.Claimed); claims {
		n.turn(in, in)
		return
	}
	n.hear(in)
}

func (n *node) send(w *worker, effect core.Send) {
	about, write := core.About{Signal: effect.Signal}, effect.Write
	unsendable := core.Unsendable{About: about, WriteAbandoned: core.WriteAbandoned{Write: write.Seq, Reason: "refused"}}
	if write.Claimed && !w.checked {
		claimed := n.take(effect.Signal, effect.Want)
		if w.checked = claimed.Claim.Mine; !w.checked {
			w.answers = []core.Input{claimed, unsendable}
		}
		return
	}
	if _, known := n.refused[write.Seq]; !known {
		n.refused[write.Seq] = write.Kind != core.FinishClaim && n.fault() && n.chance(20)
	}
	if w.answers = []core.Input{unsendable}; n.refused[write.Seq] {
		return
	}
	done, moved := n.write(n.signal(effect.Signal), write)
	if w.answers[0] = (core.Sent{About: about, WriteDone: done}); moved {
		unsendable.Moved = true
		w.answers[0] = unsendable
	}
}

func (n *node) write(sig *core.Signal, w core.Write) (done core.WriteDone, moved bool) {
	done.Write = w.Seq
	switch w.Kind {
	case core.Deliver:
		done.Head = w.Head
	case core.Push:
		n.auditPush(sig, w)
		done.Head, moved = w.Head, !n.push(w.Head.Branch, w.Head.Commit, w.Parent)
	case core.OpenPull:
		if sig.Round.FollowUp != "" && n.pull(sig.Pull.Number).Closed {
			done.Pull = n.pull(sig.Pull.Number).Pull
			break
		}
		done.Pull = n.ensurePull(sig.ID, w.Head).Pull
	case core.Unskip:
		done.Head = core.Head{Branch: w.Head.Branch, Commit: w.Head.Commit + "-unskipped"}
		moved = !n.push(w.Head.Branch, done.Head.Commit, w.Head.Commit)
	case core.Comment:
		if m := (marker{sig.ID, n.log[w.Seq-1].Time.UnixMicro()}); !n.comments[m] {
			n.comments[m] = true
			n.tab(sig.ID).posted++
		}
	case core.FinishClaim:
		n.auditFinish(sig, w.Ending)
		c := n.claim(sig.ID)
		c.swap(c.Finish(n.name, w.Ending))
	}
	return done, moved
}
