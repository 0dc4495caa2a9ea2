package githubtest

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"time"
)

// Kind is a way in which a request goes wrong.
type Kind int

const (
	// Refuse answers with the fault's Status and Message, and does nothing.
	Refuse Kind = iota + 1
	// LostReply carries the request out, then drops the connection.
	LostReply
	// Hang does nothing and never answers.
	Hang
	// CutBody carries the request out and sends half of the reply.
	CutBody
	// EmptyBody answers 200 with no body, and does nothing.
	EmptyBody
	// PrimaryLimit says that the quota is spent until Wait from now.
	PrimaryLimit
	// SecondaryLimit has a Retry-After of Wait, or none if Wait is zero.
	SecondaryLimit
)

// Fault spoils the requests that match it.
type Fault struct {
	// Method must be equal, and Path be part of the path and query. Either may
	// be empty.
	Method, Path string
	// Times is how many requests it spoils; 0 means all, until it is lifted.
	Times int

	Kind Kind
	// Status defaults to 502 for Refuse, and to 403 for a limit. A revoked
	// token is a Refuse with 401.
	Status  int
	Message string
	Wait    time.Duration
	// Before runs first, and may block or change the server. With no Kind, the
	// request then goes ahead.
	Before func()
}

// Inject adds a fault, and returns the function that lifts it.
func (s *Server) Inject(f Fault) (lift func()) {
	defer s.change()()
	s.faults = append(s.faults, &f)
	return func() {
		defer s.change()()
		s.faults = slices.DeleteFunc(s.faults, func(g *Fault) bool { return g == &f })
	}
}

// SetFlaky makes a share of all requests, from 0 to 1, meet a 502, a lost
// reply or a cut body.
func (s *Server) SetFlaky(seed uint64, share float64) {
	defer s.change()()
	s.flaky, s.dice = share, rand.New(rand.NewPCG(seed, 0))
}

// SetLatency delays every request.
func (s *Server) SetLatency(d time.Duration) {
	defer s.change()()
	s.latency = d
}

func (s *Server) draw(r *http.Request) (Fault, time.Duration) {
	defer s.read()()
	for i, f := range s.faults {
		if cmp.Or(f.Method, r.Method) == r.Method && strings.Contains(r.URL.RequestURI(), f.Path) {
			if f.Times--; f.Times == 0 {
				s.faults = slices.Delete(s.faults, i, i+1)
			}
			return *f, s.latency
		}
	}
	if s.flaky > 0 && s.dice.Float64() < s.flaky {
		return Fault{Kind: []Kind{Refuse, LostReply, CutBody}[s.dice.IntN(3)]}, s.latency
	}
	return Fault{}, s.latency
}

// refusal is the fault's own answer, if it keeps the request from being carried out.
func (f Fault) refusal() (a answer, refused bool) {
	limit := cmp.Or(f.Status, http.StatusForbidden)
	switch f.Kind {
	case Refuse:
		code := cmp.Or(f.Status, http.StatusBadGateway)
		return problem(code, cmp.Or(f.Message, http.StatusText(code))), true
	case Hang, EmptyBody:
		return answer{}, true
	case PrimaryLimit:
		a = problem(limit, "API rate limit exceeded")
		a.header = http.Header{}
		a.header.Set("X-RateLimit-Remaining", "0")
		a.header.Set("X-RateLimit-Reset", fmt.Sprint(time.Now().Add(f.Wait).Unix()))
		return a, true
	case SecondaryLimit:
		a = problem(limit, "You have exceeded a secondary rate limit")
		if f.Wait > 0 {
			a.header = http.Header{"Retry-After": {fmt.Sprint(int(f.Wait.Seconds()))}}
		}
		return a, true
	}
	return answer{}, false
}
