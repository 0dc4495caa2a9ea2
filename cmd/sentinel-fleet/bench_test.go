package main_test

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/google/uuid"

	"sentinel/cmd/internal/rig"
	"sentinel/dispatch"
	"sentinel/dispatch/fleet"
	"sentinel/dispatch/verdict"
	"sentinel/hookgate"
	"sentinel/internal/config"
)

// bench hands runs straight to an executor, so that GitHub's pacing is no part of a figure.
type bench struct {
	*site
	options dispatch.Options
	job     dispatch.Job
	fleet   dispatch.Executor
	workers []*worker
}

func newBench(b *testing.B, temporal *server, workers, slots int) *bench {
	s := &bench{site: newSite(b, temporal, `{"sentinel.verification.install_cpitd": false}`)}
	cfg := must(config.Load(s.Checkout.Dir))
	s.options = dispatch.Options{StateDir: s.State, Executable: filepath.Join(rig.Bin, "sentinel-fleet"), Environ: s.Environ()}
	s.job = dispatch.Job{
		Issue: 1, Attempt: 1, Harness: config.Command, Command: cfg.Sentinel.Agent.Command, Model: "junior", Timeout: time.Hour,
		Prompt: "Write the note.", Proof: verdict.ProveChecks, Level: config.Local,
		Mirror: s.Origin.Dir, Origin: s.Origin.Dir, Base: s.Checkout.Head(), Parent: s.Checkout.Head(),
		Config: cfg, Policy: must(hookgate.Freeze(cfg)),
	}
	s.fleet = must(fleet.NewExecutor(cfg, s.options))
	b.Cleanup(func() { s.fleet.Close() })
	for n := range workers {
		w := s.worker(fmt.Sprint("worker-", n), slots).start()
		w.await("taking runs")
		s.workers = append(s.workers, w)
	}
	return s
}

// run starts count runs in quick succession, and returns how long all took.
func (s *bench) run(on dispatch.Executor, count int) time.Duration {
	began := time.Now()
	var all sync.WaitGroup
	for n := range count {
		if n > 0 {
			time.Sleep(150 * time.Millisecond) // a burst makes a starved server drop runs
		}
		all.Go(func() {
			v, err := on.Run(s.t.Context(), uuid.NewString(), func(context.Context) (dispatch.Job, error) { return s.job, nil }, func(verdict.Notice) {})
			if v.Outcome != verdict.Succeeded {
				s.t.Errorf("%+v, %v", v, err)
			}
		})
	}
	all.Wait()
	return time.Since(began)
}

// BenchmarkWorkers gives each worker two slots, and six runs of an agent that sleeps.
func BenchmarkWorkers(b *testing.B) {
	temporal := newServer(b).start()
	var single float64
	for _, workers := range []int{1, 2, 4} {
		b.Run(fmt.Sprint(workers), func(b *testing.B) {
			s := newBench(b, temporal, workers, 2)
			s.Agent("sleep 10; fix")
			var rate float64
			for b.Loop() {
				rate = float64(6*workers) / s.run(s.fleet, 6*workers).Minutes()
			}
			if workers == 1 {
				single = rate
			}
			b.ReportMetric(rate, "runs/min")
			if single > 0 {
				b.ReportMetric(100*rate/(single*float64(workers)), "%-of-linear")
			}
		})
	}
}

// BenchmarkAdded takes turns at one instant run on a fleet and in the local pool.
func BenchmarkAdded(b *testing.B) {
	s := newBench(b, newServer(b).start(), 1, 1)
	pool := must(dispatch.NewPool(s.options))
	defer pool.Close()
	var local, remote []time.Duration
	for b.Loop() {
		for range 15 {
			local, remote = append(local, s.run(pool, 1)), append(remote, s.run(s.fleet, 1))
		}
	}
	median := func(times []time.Duration) float64 {
		slices.Sort(times)
		return times[len(times)/2].Seconds() * 1000
	}
	b.ReportMetric(median(local), "local-ms")
	b.ReportMetric(median(remote)-median(local), "added-ms")
}
