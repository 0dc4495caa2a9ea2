package github

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

// unchanging is an API in the test's own goroutine, so that the clock can be fake.
type unchanging struct {
	mu    sync.Mutex
	times []time.Time
}

func (u *unchanging) RoundTrip(req *http.Request) (*http.Response, error) {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.times = append(u.times, time.Now())
	w := httptest.NewRecorder()
	if w.Header().Set("ETag", `"same"`); req.Header.Get("If-None-Match") != "" {
		w.WriteHeader(http.StatusNotModified)
	} else {
		fmt.Fprint(w, `{"number": 1}`)
	}
	return w.Result(), nil
}

func (u *unchanging) busiestMinute() (most int) {
	u.mu.Lock()
	defer u.mu.Unlock()
	first := 0
	for last, at := range u.times {
		for at.Sub(u.times[first]) > time.Minute {
			first++
		}
		most = max(most, last-first+1)
	}
	return most
}

func unchangingAccount(t *testing.T) (*Account, *unchanging) {
	a, api := account(t, Settings{}, "GITHUB_API_URL=https://api.example"), &unchanging{}
	a.gate.next = api
	return a, api
}

// pollFor makes one read more than the default sources do, every ten seconds.
func pollFor(ctx context.Context, c *Client) (polls int) {
	for tick := time.Tick(10 * time.Second); ctx.Err() == nil; polls++ {
		for n := range 4 {
			_, _ = c.Issue(ctx, n)
		}
		_, _ = c.Repository(ctx)
		select {
		case <-tick:
		case <-ctx.Done():
		}
	}
	return polls
}

func TestIdleRepositoriesStayInsideTheSecondaryLimit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a, api := unchangingAccount(t)
		ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
		defer cancel()
		var all sync.WaitGroup
		for i := range 50 {
			c, err := a.Client("acme/r" + strings.Repeat("x", i))
			must(t, err)
			all.Go(func() {
				if polls := pollFor(ctx, c); polls < 10 {
					t.Errorf("%s had only %d polls", c.Name(), polls)
				}
			})
		}

		// A repository with news goes ahead of the queue.
		urgent, _ := a.Client("acme/urgent")
		_, _ = urgent.Issue(ctx, 1)
		time.Sleep(2 * time.Minute)
		start := time.Now()
		time.AfterFunc(time.Millisecond, urgent.Hurry)
		if _, err := urgent.Issue(ctx, 1); err != nil || time.Since(start) != time.Millisecond {
			t.Errorf("it waited for %s: %v", time.Since(start), err)
		}

		if all.Wait(); api.busiestMinute() > 900 {
			t.Errorf("%d reads in a minute", api.busiestMinute())
		}
	})
}

func TestOneRepositoryIsNeverSlowed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a, _ := unchangingAccount(t)
		c, _ := a.Client("acme/widgets")
		start := time.Now()
		for n := range 2000 {
			_, err := c.Issue(t.Context(), n/2)
			must(t, err)
		}
		if time.Since(start) != 0 {
			t.Errorf("the burst took %s", time.Since(start))
		}
		ctx, cancel := context.WithTimeout(t.Context(), 95*time.Second)
		defer cancel()
		if polls := pollFor(ctx, c); polls != 10 {
			t.Errorf("%d polls after it, want 10", polls)
		}
	})
}
