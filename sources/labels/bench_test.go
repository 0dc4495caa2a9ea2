package labels

import (
	"testing"
	"time"

	"sentinel/sources"
	"sentinel/sources/github/githubtest"
)

const latency = 50 * time.Millisecond

// roundTrip is the floor: one small request.
func (w *world) roundTrip() float64 {
	start := time.Now()
	if _, err := w.source.client.Repository(w.t.Context()); err != nil {
		w.t.Fatal(err)
	}
	return time.Since(start).Seconds()
}

func withIssues(b *testing.B, o githubtest.Options, issues int) *world {
	w := newWorld(b, o)
	for range issues {
		w.add(fix)
	}
	w.SetLatency(latency)
	return w
}

// BenchmarkFirstPoll finds 100 labelled issues. It reports the time to the
// first and to the last trigger, in round trips.
func BenchmarkFirstPoll(b *testing.B) {
	for _, name := range []string{"github", "no feed", "bare"} {
		b.Run(name, func(b *testing.B) {
			w := withIssues(b, servers[name], 100)
			w.file = ""
			floor, quota := w.roundTrip(), w.QuotaUsed()
			var first, last float64
			for b.Loop() {
				w.restart()
				start, pieces := time.Now(), 0
				err := w.source.Poll(b.Context(), nil, func(sources.Batch) error {
					if pieces++; pieces == 1 {
						first += time.Since(start).Seconds()
					}
					return nil
				})
				if err != nil {
					b.Fatal(err)
				}
				last += time.Since(start).Seconds()
			}
			b.ReportMetric(first/floor/float64(b.N), "trips-to-first")
			b.ReportMetric(last/floor/float64(b.N), "trips-to-last")
			b.ReportMetric(float64(w.QuotaUsed()-quota)/float64(b.N), "quota/op")
		})
	}
}

// BenchmarkIdlePoll finds that 1,000 labelled issues have not changed.
func BenchmarkIdlePoll(b *testing.B) {
	w := withIssues(b, githubtest.Options{}, 1000)
	w.poll()
	floor, quota := w.roundTrip(), w.QuotaUsed()
	for b.Loop() {
		w.want()
	}
	b.ReportMetric(b.Elapsed().Seconds()/floor/float64(b.N), "trips/op")
	b.ReportMetric(float64(w.QuotaUsed()-quota)/float64(b.N), "quota/op")
}
