package github

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

// recorder answers in process, so that the clock can be a fake one.
type recorder struct {
	mu     sync.Mutex
	times  []time.Time
	answer func(n int, w http.ResponseWriter)
}

func (r *recorder) RoundTrip(*http.Request) (*http.Response, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.times = append(r.times, time.Now())
	w := httptest.NewRecorder()
	if r.answer != nil {
		r.answer(len(r.times), w)
	}
	fmt.Fprint(w, "{}")
	return w.Result(), nil
}

func recorded(t *testing.T, speed int, answer func(int, http.ResponseWriter)) (*Client, *recorder) {
	c, err := account(t, Settings{Speed: speed}, "GITHUB_API_URL=http://api.invalid").Client("a/b")
	must(t, err)
	r := &recorder{answer: answer}
	c.transport.next = r
	return c, r
}

func reactAtOnce(t *testing.T, c *Client, n int) {
	var wg sync.WaitGroup
	for range n {
		wg.Go(func() {
			if err := c.React(t.Context(), 1); err != nil {
				t.Error(err)
			}
		})
	}
	wg.Wait()
}

func TestWritesKeepGitHubsPace(t *testing.T) {
	for _, speed := range []int{1, 20} {
		synctest.Test(t, func(t *testing.T) {
			c, r := recorded(t, speed, nil)
			reactAtOnce(t, c, writesPerHour+2)
			for i, at := range r.times {
				want := time.Duration(i/writesPerHour)*time.Hour + time.Duration(i%writesPerHour)*time.Second
				if got := at.Sub(r.times[0]); got != want/time.Duration(speed) {
					t.Fatalf("at speed %d, write %d left after %s", speed, i, got)
				}
			}
		})
	}
}

func TestShortPauseIsSatOutInFull(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, r := recorded(t, 10, func(n int, w http.ResponseWriter) {
			if n == 1 {
				w.Header().Set("Retry-After", "7")
				w.WriteHeader(http.StatusTooManyRequests)
			}
		})
		reactAtOnce(t, c, 2)
		if a, b := r.times[1].Sub(r.times[0]), r.times[2].Sub(r.times[1]); a != 7*time.Second || b != writeGap/10 {
			t.Errorf("the gaps were %s and %s", a, b)
		}
	})
}

func TestLastOfTheQuotaPausesByTheServersClock(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		theirs := time.Now().Add(-3 * time.Hour)
		c, r := recorded(t, 1, func(n int, w http.ResponseWriter) {
			if n == 1 {
				w.Header().Set("Date", theirs.UTC().Format(http.TimeFormat))
				w.Header().Set("X-RateLimit-Remaining", "0")
				w.Header().Set("X-RateLimit-Reset", fmt.Sprint(theirs.Add(time.Minute).Unix()))
			}
		})
		must(t, c.React(t.Context(), 1))
		if got := time.Until(c.account.PausedUntil()); got != time.Minute {
			t.Fatalf("paused for %s", got)
		}
		<-time.After(time.Minute)
		must(t, c.React(t.Context(), 1))
		if len(r.times) != 2 || !c.account.PausedUntil().IsZero() {
			t.Errorf("%d requests, paused until %s", len(r.times), c.account.PausedUntil())
		}
	})
}

func TestLimitsWithNoTimeBackOff(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, _ := recorded(t, 1, func(n int, w http.ResponseWriter) {
			if n != 4 {
				w.WriteHeader(http.StatusTooManyRequests)
			}
		})
		for _, minutes := range []int{1, 2, 4, 0, 1} {
			_, err := c.Repository(t.Context())
			got := max(time.Until(c.account.PausedUntil()), 0)
			if got != time.Duration(minutes)*time.Minute || (err == nil) != (got == 0) {
				t.Fatalf("paused for %s, want %d minutes: %v", got, minutes, err)
			}
			<-time.After(got)
		}
	})
}
