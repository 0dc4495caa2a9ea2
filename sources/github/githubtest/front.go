package githubtest

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"time"
)

const hourlyQuota = 5000

// front is what GitHub does around every endpoint, and where faults happen.
func (s *Server) front() http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		entry := Request{Method: r.Method, Path: r.URL.RequestURI(), At: time.Now(), HadToken: r.Header.Get("Authorization") != ""}
		fault, latency := s.draw(r)
		s.hold(r, time.After(latency))
		if fault.Before != nil {
			fault.Before()
		}
		reply := s.answer(r, fault, entry)
		switch fault.Kind {
		case Hang:
			s.hold(r, nil)
			panic(http.ErrAbortHandler)
		case LostReply:
			panic(http.ErrAbortHandler)
		}
		body := reply.Body.Bytes()
		maps.Copy(w.Header(), reply.Header())
		if fault.Kind == CutBody && len(body) > 0 {
			w.Header().Set("Content-Length", strconv.Itoa(len(body)))
			body = body[:len(body)/2]
		}
		w.WriteHeader(reply.Code)
		_, _ = w.Write(body)
	})
}

func (s *Server) hold(r *http.Request, until <-chan time.Time) {
	select {
	case <-until:
	case <-r.Context().Done():
	case <-s.closed:
	}
}

// answer carries the request out and logs it, as one step.
func (s *Server) answer(r *http.Request, fault Fault, entry Request) *httptest.ResponseRecorder {
	defer s.change()()
	reply := httptest.NewRecorder()
	blob, isBlob := strings.CutPrefix(r.URL.Path, blobPath)
	switch refusal, refused := fault.refusal(); {
	case refused:
		refusal.write(reply)
	case isBlob:
		s.getBlob(reply, blob)
	default:
		s.authorize(reply, s.unprefixed(r))
	}
	if reply.Code != http.StatusNotModified && !isBlob {
		s.quota++
	}
	if h := reply.Header(); h.Get("X-RateLimit-Remaining") == "" {
		h.Set("X-RateLimit-Limit", strconv.Itoa(hourlyQuota))
		h.Set("X-RateLimit-Remaining", strconv.Itoa(max(hourlyQuota-s.quota, 1)))
		h.Set("X-RateLimit-Reset", fmt.Sprint(time.Now().Add(time.Hour).Unix()))
	}
	if fault.Kind != Hang && fault.Kind != LostReply {
		entry.Status = reply.Code
	}
	s.requests = append(s.requests, entry)
	return reply
}

// authorize hands r to the repository that it is about, if its token may see that.
func (s *Server) authorize(reply *httptest.ResponseRecorder, r *http.Request) {
	token, repo := bearer(r), s.addressee(r)
	granted, isGrant := s.app.grants[token]
	switch {
	case s.app.signed(token):
		s.answerApp(r, repo).write(reply)
	case token != s.Token && !time.Now().Before(granted.expires):
		problem(http.StatusUnauthorized, "Bad credentials").write(reply)
	case isGrant && repo != nil && repo.installation() != granted.installation:
		notFound.write(reply)
	default:
		repo = cmp.Or(repo, s)
		repo.routes().ServeHTTP(reply, r)
		repo.revalidate(reply, r)
	}
}

func bearer(r *http.Request) string {
	_, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	return token
}

// actor is the account behind r.
func (s *Server) actor(r *http.Request) string {
	if bearer(r) == s.Token {
		return Operator
	}
	return AppLogin
}

// revalidate makes the ETag from the body alone, and leaves links out of a 304.
func (s *Server) revalidate(reply *httptest.ResponseRecorder, r *http.Request) {
	if r.Method != http.MethodGet || reply.Code != http.StatusOK || !s.has(ETags) {
		return
	}
	etag := fmt.Sprintf(`W/"%x"`, sha256.Sum256(reply.Body.Bytes()))
	reply.Header().Set("ETag", etag)
	reply.Header().Set("Cache-Control", "private, max-age=60, s-maxage=60")
	if r.Header.Get("If-None-Match") == etag {
		reply.Code = http.StatusNotModified
		reply.Header().Del("Link")
		reply.Body.Reset()
	}
}
