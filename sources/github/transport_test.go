package github

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"sentinel/sources/github/githubtest"
)

func TestReadsOutlastPassingFaults(t *testing.T) {
	for name, kind := range map[string]githubtest.Kind{
		"502": githubtest.Refuse, "lost": githubtest.LostReply, "cut": githubtest.CutBody, "empty": githubtest.EmptyBody,
	} {
		t.Run(name, func(t *testing.T) {
			s, c := start(t, githubtest.Options{})
			s.AddIssue(githubtest.Issue{Title: "a", Labels: []string{"x"}})
			lift := s.Inject(githubtest.Fault{Kind: kind})
			if _, err := c.Labelled(t.Context(), "x", nil); err == nil || Permanent(err) {
				t.Fatalf("a lasting fault gave %v", err)
			}
			lift()
			s.Inject(githubtest.Fault{Kind: kind, Times: maxTries - 1})
			list, err := c.Labelled(t.Context(), "x", nil)
			if err != nil || len(list.Issues) != 1 {
				t.Fatalf("got %v, %v", list, err)
			}
		})
	}
}

func TestHangEnds(t *testing.T) {
	s, c := start(t, githubtest.Options{})
	s.Inject(githubtest.Fault{Kind: githubtest.Hang})
	c.transport.timeout = 20 * time.Millisecond
	_, err := c.Repository(t.Context())
	wantError(t, err, "no answer within")

	ctx, cancel := context.WithCancel(t.Context())
	s, c = start(t, githubtest.Options{})
	s.Inject(githubtest.Fault{Kind: githubtest.Hang, Before: cancel})
	if _, err := c.Repository(ctx); !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v after cancelling", err)
	}
}

func TestOneLimitPausesEverything(t *testing.T) {
	for name, fault := range map[string]githubtest.Fault{
		"primary 403":         {Kind: githubtest.PrimaryLimit, Wait: time.Hour},
		"primary 429":         {Kind: githubtest.PrimaryLimit, Wait: time.Hour, Status: 429},
		"secondary 403":       {Kind: githubtest.SecondaryLimit, Wait: time.Hour},
		"secondary 429":       {Kind: githubtest.SecondaryLimit, Wait: time.Hour, Status: 429},
		"secondary, no time":  {Kind: githubtest.SecondaryLimit},
		"bare 429":            {Kind: githubtest.Refuse, Status: 429},
		"too quickly, as 422": {Kind: githubtest.Refuse, Status: 422, Message: "was submitted too quickly"},
	} {
		t.Run(name, func(t *testing.T) {
			s, c := start(t, githubtest.Options{})
			c.transport.pause.first = 10 * time.Minute
			n := s.AddIssue(githubtest.Issue{Title: "a"})
			fault.Times = 1
			s.Inject(fault)
			before := time.Now()
			_, readErr := c.Issue(t.Context(), n)
			_, queryErr := c.Edited(t.Context(), n)
			for _, err := range []error{readErr, queryErr, c.React(t.Context(), n)} {
				wantError(t, err, "rate limit")
				if Permanent(err) {
					t.Errorf("%v is permanent", err)
				}
			}
			if got := len(s.Requests()); got != 1 {
				t.Errorf("%d requests went out", got)
			}
			want := max(fault.Wait, 10*time.Minute)
			if until := c.account.PausedUntil(); until.Before(before.Add(want-time.Minute)) || until.After(time.Now().Add(want+time.Second)) {
				t.Errorf("paused for %s, want %s", until.Sub(before), want)
			}
		})
	}
}

func TestRepeatedReadsAreFreeAndFresh(t *testing.T) {
	s, c := start(t, githubtest.Options{})
	n := s.AddIssue(githubtest.Issue{Title: "a"})
	for range perPage {
		s.AddComment(githubtest.Stranger, n, "me too")
	}
	for range 3 {
		_, err := c.Issue(t.Context(), n)
		must(t, err)
	}
	if s.QuotaUsed() != 1 || len(s.Requests()) != 3 {
		t.Errorf("3 reads made %d requests and used %d quota", len(s.Requests()), s.QuotaUsed())
	}
	for want := perPage; want < perPage+2; want++ {
		comments, err := c.Comments(t.Context(), n)
		if err != nil || len(comments) != want {
			t.Fatalf("got %d comments, want %d: %v", len(comments), want, err)
		}
		s.AddComment(githubtest.Stranger, n, "past a full page")
	}
}

func TestReadsInPassingAreNotKept(t *testing.T) {
	s, c := start(t, githubtest.Options{})
	n := s.AddIssue(githubtest.Issue{Title: "a"})
	for _, ctx := range []context.Context{InPassing(t.Context()), t.Context(), InPassing(t.Context())} {
		_, err := c.Issue(ctx, n)
		must(t, err)
	}
	if s.QuotaUsed() != 2 {
		t.Errorf("used %d quota; only the second reply should have been kept, and the third read free", s.QuotaUsed())
	}
}

func TestCacheIsBounded(t *testing.T) {
	var cache replyCache
	r := &reply{code: http.StatusOK, header: http.Header{"Etag": {"x"}}, body: make([]byte, 1<<20)}
	request := func(n int) *http.Request {
		req, err := http.NewRequest(http.MethodGet, fmt.Sprint("/", n), nil)
		must(t, err)
		return req
	}
	for n := range 100 {
		cache.keep(request(n), r)
		cache.find(request(0))
	}
	if cache.bytes > maxCacheBytes || cache.find(request(0)) == nil || cache.find(request(1)) != nil {
		t.Errorf("holds %d bytes in %d entries, or not those in use", cache.bytes, len(cache.byURL))
	}
}

func TestTokenStaysWithItsHost(t *testing.T) {
	var reached atomic.Int32
	other := serve(t, func(http.ResponseWriter, *http.Request) { reached.Add(1) })
	c := connect(t, serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch {
		case strings.HasSuffix(r.URL.Path, "/issues/1"):
			http.Redirect(w, r, other, http.StatusMovedPermanently)
		case r.URL.Query().Has("after"):
			fmt.Fprint(w, `[{"id": 2}]`)
		default:
			w.Header().Set("Link", `<`+other+`/x?before=1>; rel="prev", <`+other+`/x?after=a,b>; rel="next"`)
			fmt.Fprint(w, `[{"id": 1}]`)
		}
	}), "secret-value")

	_, err := c.Issue(t.Context(), 1)
	wantError(t, err, "another host")
	if events, err := c.Events(t.Context(), 1); err != nil || len(events) != 2 {
		t.Errorf("got %v, %v", events, err)
	}
	_, _, err = revalidate[Event](t.Context(), c, other, "")
	wantError(t, err, "nothing was sent")
	if reached.Load() != 0 {
		t.Error("a request reached the other host")
	}
}

func TestErrorsAreSafeToShow(t *testing.T) {
	s, _ := start(t, githubtest.Options{})
	const token = "not-the-right-token-42"
	c := connect(t, s.URL, token)
	_, err := c.Repository(t.Context())
	wantError(t, err, "revoked")
	if Permanent(err) {
		t.Error("a revoked token can be replaced, so it is not permanent")
	}

	s.Inject(githubtest.Fault{Kind: githubtest.Refuse, Message: "\x1b]0;x\a\nBearer " + token + strings.Repeat("!", 9000)})
	_, err = c.Repository(t.Context())
	if msg := err.Error(); strings.Contains(msg, token) || strings.ContainsAny(msg, "\x1b\n") || len(msg) > 500 {
		t.Errorf("got %q", msg)
	}
}

func TestEnterprisePaths(t *testing.T) {
	paths := make(chan string, 2)
	c := connect(t, serve(t, func(w http.ResponseWriter, r *http.Request) {
		paths <- r.URL.Path
		fmt.Fprint(w, `{"number": 1, "data": {"repository": {"issue": {"body": "", "lastEditedAt": null}}}}`)
	})+"/api/v3", "token")
	_, err := c.Issue(t.Context(), 1)
	must(t, err)
	_, err = c.Edited(t.Context(), 1)
	must(t, err)
	if rest, graphQL := <-paths, <-paths; rest != "/api/v3/repos/acme/widgets/issues/1" || graphQL != "/api/graphql" {
		t.Errorf("got %s and %s", rest, graphQL)
	}
}

func TestDenied(t *testing.T) {
	for code, want := range map[int]bool{401: true, 403: true, 404: true, 429: false, 502: false} {
		s, c := start(t, githubtest.Options{})
		s.Inject(githubtest.Fault{Kind: githubtest.Refuse, Status: code})
		if _, err := c.Repository(t.Context()); err == nil || Denied(err) != want {
			t.Errorf("%d gave %v", code, err)
		}
	}
}
