package cli

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"time"

	"sentinel/cmd/internal/screen"
	"sentinel/internal/folder"
	"sentinel/internal/timer"
	"sentinel/orchestrator"
	"sentinel/orchestrator/statedir"
)

const (
	spinInterval = 120 * time.Millisecond
	// fetchInterval is how often a log hears of a long fetch.
	fetchInterval = 5 * time.Second
)

// progress shows that a long step is alive: by a line that changes on a
// terminal, and in the log anywhere else.
type progress struct {
	// screen is standard error, above that line.
	screen screen.Screen
	line   *screen.Progress
}

func (a *app) progress() progress {
	s := screen.Of(a.err)
	line := s.Progress()
	return progress{screen: s.To(line), line: line}
}

// spin shows what doing returns, and for how long, until stop is called. For an
// empty text it shows nothing.
func (p progress) spin(ctx context.Context, doing func() string) (stop func()) {
	if !p.screen.Redraws {
		return func() {}
	}
	start := time.Now()
	end := every(ctx, spinInterval, func() {
		what := doing()
		if what == "" {
			start = time.Now()
		}
		p.line.Show(only(what != "", fmt.Sprintf("%s (%s)", what, time.Since(start).Truncate(time.Second))))
	})
	return func() {
		end()
		p.line.Show("")
	}
}

// follow is spin for work that may have to clone a repository first.
func (p progress) follow(ctx context.Context, dir statedir.Dir, log *slog.Logger, doing func() string) (stop func()) {
	if p.screen.Redraws {
		return p.spin(ctx, func() string { return listed(fetching(dir), doing()) })
	}
	return every(ctx, fetchInterval, func() {
		if what := fetching(dir); what != "" {
			log.Info(what)
		}
	})
}

// logFetches returns the job that tells of a daemon's long fetches. Each follows
// an event, so an idle daemon sleeps.
func logFetches(e *orchestrator.Engine) orchestrator.Job {
	const quietLooks = 3
	return func(ctx context.Context) error {
		for changed := e.Changed(); ; {
			select {
			case <-ctx.Done():
				return nil
			case <-changed:
			}
			changed = e.Changed()
			for quiet := 0; quiet < quietLooks && timer.Sleep(ctx, fetchInterval) == nil; quiet++ {
				if what := fetching(e.Dir); what != "" {
					e.Log.Info(what)
					quiet = 0
				}
			}
		}
	}
}

// fetching measures the packs that git is writing into the mirrors.
func fetching(dir statedir.Dir) string {
	var size int64
	for _, pack := range folder.Glob(filepath.Dir(dir.Mirror(0)), "*/objects/pack/tmp_pack_*") {
		// A killed git leaves its pack behind.
		if info, err := os.Stat(pack); err == nil && time.Since(info.ModTime()) < fetchInterval {
			size += info.Size()
		}
	}
	return only(size > 0, fmt.Sprintf("fetching the repository: %.1f MB so far", float64(size)/1e6))
}

// every calls tick until stop, which waits for the last call.
func every(ctx context.Context, interval time.Duration, tick func()) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	done := make(chan struct{})
	go func() {
		defer close(done)
		for timer.Sleep(ctx, interval) == nil {
			tick()
		}
	}()
	return func() {
		cancel()
		<-done
	}
}
