package claim

import "time"

// Record is what sentinels share about one signal. The zero record is that of
// a signal which nobody has claimed yet.
type Record struct {
	Owner string `json:"owner"`
	// Event is that of the owner's work.
	Event int64 `json:"round"`
	// Expires is zero when nobody holds the claim.
	Expires time.Time `json:"expires,omitzero"`
	// Finished is the newest work that ended. Later holders carry it along.
	Finished finished `json:"finished,omitzero"`
}

type finished struct {
	Owner string `json:"owner"`
	Ending
}

func (f finished) covers(w Work) bool { return f.Owner != "" && f.Work.covers(w) }

// Holder returns who holds the claim, or "".
func (r Record) Holder() string {
	if r.Expires.IsZero() {
		return ""
	}
	return r.Owner
}

// Take returns the answer to w, and the record that must first replace r, if any.
func (r Record) Take(me string, w Want, now time.Time) (Result, *Record) {
	switch holder := r.Holder(); {
	case holder == me:
		w.Event = max(w.Event, r.Event) // the check of an earlier round may come late
	case r.Finished.covers(w.Work):
		return Result{State: Finished, Holder: r.Finished.Owner, Last: r.Finished.Ending}, nil
	case holder != "" && !w.steals(r.Expires, now):
		return Result{State: Held, Holder: holder, Expires: r.Expires}, nil
	}
	if soonest := now.Add(w.Period); w.Expires.Before(soonest) {
		w.Expires = soonest // it has waited out an outage
	}
	r.Owner, r.Event, r.Expires = me, w.Event, w.Expires.UTC()
	return Result{State: Mine, Holder: me, Expires: r.Expires, Last: r.Finished.Ending}, &r
}

// Finish returns the record that says that work has ended, or nil if there is
// nothing to say: it is known already, or another sentinel has taken over.
func (r Record) Finish(me string, e Ending) *Record {
	holder, known := r.Holder(), r.Finished.covers(e.Work)
	if holder != me && (holder != "" || known) {
		return nil
	}
	// A later round that has begun meanwhile keeps its claim.
	if holder == "" || r.Event <= e.Event {
		r.Owner, r.Event, r.Expires = me, e.Event, time.Time{}
	}
	if !known {
		e.Event = max(e.Event, r.Finished.Event)
		r.Finished = finished{Owner: me, Ending: e}
	}
	return &r
}
