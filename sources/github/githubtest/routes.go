package githubtest

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

const (
	enterpriseREST    = "/api/v3"
	enterpriseGraphQL = "/api/graphql"
)

// unprefixed gives r the path that it would have on github.com, or "/" if it
// misses the Enterprise layout.
func (s *Server) unprefixed(r *http.Request) *http.Request {
	if s.API == s.URL {
		return r
	}
	r = r.Clone(r.Context())
	path, ok := strings.CutPrefix(r.URL.Path, enterpriseREST)
	switch {
	case path == enterpriseGraphQL && !ok:
		path = "/graphql"
	case path == "/graphql" || !ok:
		path = "/"
	}
	r.URL.Path, r.URL.RawPath = path, ""
	return r
}

// addressee is the repository that r is about, or nil.
func (s *Server) addressee(r *http.Request) *Server {
	path := strings.ToLower(r.URL.Path) + "/"
	if r.URL.Path == "/graphql" {
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(body))
		path = strings.ToLower(fmt.Sprintf("/repos/%s/%s/", gjson.GetBytes(body, "variables.owner"), gjson.GetBytes(body, "variables.name")))
	}
	named := func(name string) bool { return strings.HasPrefix(path, "/repos/"+strings.ToLower(name)+"/") }
	for _, repo := range s.repos {
		if named(repo.name) || slices.ContainsFunc(repo.formerly, named) || strings.HasPrefix(path, repo.byID()+"/") {
			return repo
		}
	}
	return nil
}

func (s *Server) byID() string { return fmt.Sprint("/repositories/", s.id) }

func (s *Server) routes() *http.ServeMux {
	if s.mux != nil {
		return s.mux
	}
	mux := http.NewServeMux()
	for pattern, handle := range map[string]handler{
		"GET ":                                 s.getRepository,
		"GET /collaborators/{user}/permission": s.getPermission,
		"GET /issues":                          s.listIssues,
		"GET /labels":                          s.listLabels,
		"POST /labels":                         s.postLabel,
		"GET /issues/comments":                 s.listCommentFeed,
		"GET /issues/events":                   s.listFeed,
		"GET /issues/{n}":                      s.onIssue(s.getIssue),
		"GET /issues/{n}/events":               s.onIssue(s.listEvents),
		"GET /issues/{n}/comments":             s.onIssue(s.listComments),
		"POST /issues/{n}/comments":            s.onIssue(s.postComment),
		"POST /issues/{n}/reactions":           s.onIssue(s.postReaction),
		"GET /pulls":                           s.listPulls,
		"POST /pulls":                          s.postPull,
		"GET /pulls/{n}":                       s.onPull(s.getPull),
		"PATCH /pulls/{n}":                     s.onPull(s.patchPull),
		"GET /pulls/{n}/reviews":               s.onPull(s.listReviews),
		"GET /pulls/{n}/comments":              s.onPull(s.listInline),
		"GET /commits/{sha}/check-runs":        s.listCheckRuns,
		"GET /commits/{sha}/status":            s.getStatus,
		"GET /actions/runs":                    s.listWorkflowRuns,
		"GET /actions/workflows/{id}":          s.getWorkflow,
		"GET /actions/runs/{id}/jobs":          s.listJobs,
		"GET /actions/jobs/{id}/logs":          s.getLog,
	} {
		method, path, _ := strings.Cut(pattern, " ")
		mux.Handle(method+" /repos/{owner}/{repo}"+path, s.byName(handle))
		mux.Handle(method+" "+s.byID()+path, handle)
	}
	mux.Handle("GET /user", handler(s.getUser))
	mux.Handle("POST /graphql", handler(s.graphQL))
	mux.Handle("/", handler(func(*http.Request) answer { return notFound }))
	s.mux = mux
	return mux
}
