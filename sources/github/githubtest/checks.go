package githubtest

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
)

// blobPath stands for the storage host that logs redirect to.
const blobPath = "/blob/"

// Check is one result of CI on a commit.
type Check struct {
	Name string
	// Result is a conclusion such as "success" or "failure", or "pending".
	Result       string
	Summary, Log string
	// Status makes it a commit status, where otherwise it is an Actions job
	// with a check run and a workflow run.
	Status bool
	// Event started the workflow, and defaults to pull_request. Fork puts that
	// pull request's branch in Stranger's fork.
	Event string
	Fork  bool
}

// SetCI decides the checks of every commit. ci is asked at each request, and
// must not call the server's methods.
func (s *Server) SetCI(ci func(sha string) []Check) {
	defer s.change()()
	s.ci = ci
}

// SetChecks sets the checks of one commit, and leaves others as they were.
func (s *Server) SetChecks(sha string, checks ...Check) {
	defer s.change()()
	others := s.ci
	s.ci = func(asked string) []Check {
		if asked == sha {
			return checks
		}
		return others(asked)
	}
}

// checks renders a commit's statuses or its jobs. One id serves a job's check
// run, workflow run and log.
func (s *Server) checks(r *http.Request, sha string, statuses bool, field string, render func(Check, object)) answer {
	id := int64(crc32.ChecksumIEEE([]byte(sha))) << 16
	var list []object
	for _, c := range s.ci(sha) {
		if id++; c.Status != statuses {
			continue
		}
		s.jobs[id] = c
		o := jobJSON(id, c)
		o["head_sha"] = sha
		render(c, o)
		list = append(list, o)
	}
	return paginate(s, r, list, field, func(o object) object { return o })
}

func jobJSON(id int64, c Check) object {
	if c.Result == "pending" {
		return object{"id": id, "name": c.Name, "status": "in_progress", "conclusion": nil}
	}
	return object{"id": id, "name": c.Name, "status": "completed", "conclusion": c.Result}
}

func (s *Server) listCheckRuns(r *http.Request) answer {
	if !s.has(ChecksAPI) {
		return problem(http.StatusForbidden, "Resource not accessible by personal access token")
	}
	return s.checks(r, r.PathValue("sha"), false, "check_runs", func(c Check, o object) {
		o["output"], o["app"] = object{"summary": c.Summary}, object{"slug": "github-actions"}
		// Checks that one event started share a suite.
		o["check_suite"] = object{"id": c.suite()}
	})
}

func (s *Server) listWorkflowRuns(r *http.Request) answer {
	if !s.has(Actions) {
		return notFound
	}
	if !r.URL.Query().Has("head_sha") {
		return s.listBranchRuns(r)
	}
	return s.checks(r, r.URL.Query().Get("head_sha"), false, "workflow_runs", func(c Check, o object) {
		o["event"], o["check_suite_id"] = cmp.Or(c.Event, "pull_request"), c.suite()
		o["repository"], o["head_repository"] = object{"id": s.id}, s.headRepository(c.Fork)
	})
}

func (c Check) suite() uint32 { return crc32.ChecksumIEEE(fmt.Append(nil, c.Event, c.Fork)) }

func (s *Server) headRepository(fork bool) object {
	if fork {
		return object{"id": s.id + 1}
	}
	return object{"id": s.id}
}

// getStatus says "pending" when there are no statuses at all.
func (s *Server) getStatus(r *http.Request) answer {
	var results []string
	a := s.checks(r, r.PathValue("sha"), true, "statuses", func(c Check, o object) {
		maps.DeleteFunc(o, func(field string, _ any) bool { return field != "id" })
		o["context"], o["state"], o["description"] = c.Name, c.Result, c.Summary
		results = append(results, c.Result)
	})
	state := "success"
	if slices.Contains(results, "failure") || slices.Contains(results, "error") {
		state = "failure"
	} else if len(results) == 0 || slices.Contains(results, "pending") {
		state = "pending"
	}
	a.body.(object)["state"] = state
	return a
}

func (s *Server) job(id string) (int64, Check) {
	n, _ := strconv.ParseInt(id, 10, 64)
	return n, s.jobs[n]
}

func (s *Server) listJobs(r *http.Request) answer {
	return answer{body: object{"total_count": 1, "jobs": []object{jobJSON(s.job(r.PathValue("id")))}}}
}

func (s *Server) getLog(r *http.Request) answer {
	id, c := s.job(r.PathValue("id"))
	if c.Log == "" {
		return notFound
	}
	return redirect(http.StatusFound, fmt.Sprintf("%s%s%d/%d?signature=valid-for-a-minute", s.URL, blobPath, s.id, id))
}

func (s *Server) getBlob(w http.ResponseWriter, path string) {
	repo, id, _ := strings.Cut(path, "/")
	at := slices.IndexFunc(s.repos, func(other *Server) bool { return strconv.Itoa(other.id) == repo })
	_, c := s.repos[max(at, 0)].job(id)
	for line := range strings.Lines(c.Log) {
		fmt.Fprint(w, "2024-01-02T03:04:05.6789012Z ", line)
	}
}
