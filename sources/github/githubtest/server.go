// Package githubtest is a stand-in for GitHub's API on loopback, for tests and
// the demo. It keeps repositories in memory, and has GitHub's traps on
// purpose: ETags that do not cover links, cursors, pull requests among issues,
// labels that leave the update time alone, and faults on demand. It must not
// import the client that it tests, nor package testing.
//
//	s := githubtest.New(githubtest.Options{GitDir: origin})
//	defer s.Close()
//	n := s.AddIssue(githubtest.Issue{Title: "Crash", Labels: []string{"agent-todo: fix"}})
//	// run sentinel with s.Env()
//	err := s.Await(ctx, func() bool { return len(s.Comments(n)) == 1 })
//
// Methods are safe for concurrent use, and panic on a number that is unknown.
package githubtest

import (
	"cmp"
	"context"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"time"
)

// The accounts that every server starts with.
const (
	// Maintainer is an admin, and acts wherever a method names nobody.
	Maintainer = "maintainer"
	// Operator owns the token, and has write access.
	Operator = "operator"
	// Stranger, like any other login, can only read.
	Stranger = "stranger"
)

const firstRepoID = 4242

// Feature is something that GitHub has, and another server or token may lack.
type Feature int

const (
	GraphQL  Feature = 1 << iota
	Aliases          // several issues in one GraphQL query
	ETags            // conditional requests
	Feed             // the events of all issues
	Identity         // GET /user
	Filters          // labels, state and head in lists
	Drafts           // draft pull requests
	ChecksAPI
	CommentFeed // the comments of all issues
	Actions     // workflow runs
)

// Options describe the repository. The zero value is usable.
type Options struct {
	// Owner and Repo default to acme/widgets, and DefaultBranch to main.
	Owner, Repo, DefaultBranch string
	// GitDir is the bare origin, where pull requests find their branches.
	// Without it every branch exists, and its name serves as its commit.
	GitDir  string
	Without Feature
	// LabelsTouch makes labelling move an issue's update time. GitHub has been
	// seen to do both.
	LabelsTouch bool
	// Enterprise serves REST under /api/v3 and GraphQL at /api/graphql. Only New
	// reads it.
	Enterprise bool
}

// Request is one entry in the server's log.
type Request struct {
	Method string
	// Path includes the query.
	Path string
	// Status is 0 when no reply was sent.
	Status   int
	At       time.Time
	HadToken bool
}

// Server is one repository of a running stand-in.
type Server struct {
	// API is the REST base, which is URL unless Options.Enterprise is set.
	URL, API, Token string

	*site
	options   Options
	mux       *http.ServeMux
	id        int
	name      string
	formerly  []string
	roles     map[string]string
	labels    []string
	issues    []*issue
	events    []*event
	runs      []Run
	disabled  []string // workflows
	installed bool
	frozen    bool
	ci        func(sha string) []Check
	jobs      map[int64]Check
}

// site is what the repositories share. Its lock guards them too.
type site struct {
	http   *httptest.Server
	closed chan struct{}

	mu       sync.Mutex
	changed  chan struct{} // closed and replaced after each change or request
	repos    []*Server
	app      app
	lastID   int64
	requests []Request
	quota    int
	latency  time.Duration
	faults   []*Fault
	flaky    float64
	dice     *rand.Rand
}

// New starts a server with one repository.
func New(o Options) *Server {
	// GitHub's ids have outgrown 32 bits.
	shared := &site{closed: make(chan struct{}), changed: make(chan struct{}), lastID: 1 << 33}
	shared.http = httptest.NewUnstartedServer(nil)
	blank := Server{URL: "http://" + shared.http.Listener.Addr().String(), Token: "stand-in-token-0123456789abcdef", site: shared}
	if blank.API = blank.URL; o.Enterprise {
		blank.API += enterpriseREST
	}
	s := blank.AddRepo(o)
	s.http.Config.Handler = s.front()
	s.http.Start()
	return s
}

// AddRepo adds a repository. All have the same address, token, log, quota and
// faults, and Close on any one closes them all.
func (s *Server) AddRepo(o Options) *Server {
	defer s.change()()
	o.DefaultBranch = cmp.Or(o.DefaultBranch, "main")
	added := &Server{
		URL: s.URL, API: s.API, Token: s.Token, site: s.site, options: o,
		// The id after each is where its issues are transferred to.
		id:    firstRepoID + 2*len(s.repos),
		name:  cmp.Or(o.Owner, "acme") + "/" + cmp.Or(o.Repo, "widgets"),
		roles: map[string]string{Maintainer: "admin", Operator: "write"},
		jobs:  map[int64]Check{}, ci: func(string) []Check { return nil },
	}
	s.repos = append(s.repos, added)
	return added
}

// Close stops the server, and ends requests that hang.
func (s *Server) Close() {
	close(s.closed)
	s.http.Close()
}

// Env points sentinel at the server.
func (s *Server) Env() []string {
	defer s.read()()
	return []string{"GITHUB_API_URL=" + s.API, "GH_TOKEN=" + s.Token, "GH_REPO=" + s.name}
}

// SetRole gives an account admin, maintain, write, triage or read.
func (s *Server) SetRole(login, role string) {
	defer s.change()()
	s.roles[strings.ToLower(login)] = role
}

// Rename gives the repository a new owner/name. The old one redirects.
func (s *Server) Rename(name string) {
	defer s.change()()
	s.formerly, s.name = append(s.formerly, strings.ToLower(s.name)), name
}

// Requests returns the log, in the order of the replies.
func (s *Server) Requests() []Request {
	defer s.read()()
	return slices.Clone(s.requests)
}

// QuotaUsed counts the API's replies other than 304.
func (s *Server) QuotaUsed() int {
	defer s.read()()
	return s.quota
}

// Await returns once done reports true. It asks again after every request and
// every change, and done may call the server's methods.
func (s *Server) Await(ctx context.Context, done func() bool) error {
	for {
		s.mu.Lock()
		changed := s.changed
		s.mu.Unlock()
		if done() {
			return nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// read and change take the lock, and return the function that releases it.
func (s *Server) read() func() {
	s.mu.Lock()
	return s.mu.Unlock
}

func (s *Server) change() func() {
	s.mu.Lock()
	return func() {
		close(s.changed)
		s.changed = make(chan struct{})
		s.mu.Unlock()
	}
}

func (s *Server) has(f Feature) bool { return s.options.Without&f == 0 }

func (s *Server) nextID() int64 {
	s.lastID++
	return s.lastID
}
