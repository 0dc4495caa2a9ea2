package githubtest

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"net/http"
	"slices"
	"strings"
	"time"
)

// Run is a workflow run to add. It has one job.
type Run struct {
	// Workflow defaults to "CI". Its file is the name in lower case, with ".yml".
	Workflow string
	// Result is a conclusion such as "success" or "failure", or "pending".
	Result, Log string
	// Event defaults to push, Branch to the default one, and Commit to its tip.
	Event, Branch, Commit string
	// Fork puts the branch in Stranger's fork.
	Fork bool

	id      int64
	created time.Time
}

// AddRun returns the run's ID.
func (s *Server) AddRun(r Run) int64 {
	defer s.change()()
	r.Workflow, r.Event, r.Branch = cmp.Or(r.Workflow, "CI"), cmp.Or(r.Event, "push"), cmp.Or(r.Branch, s.options.DefaultBranch)
	if r.Commit == "" {
		r.Commit = s.tip(r.Branch)
	}
	r.id, r.created = s.nextID(), time.Now().UTC().Truncate(time.Second)
	s.runs, s.jobs[r.id] = append(s.runs, r), Check{Name: "test", Result: r.Result, Log: r.Log}
	return r.id
}

// SetResult finishes a run, or runs it again under the same ID.
func (s *Server) SetResult(run int64, result string) {
	defer s.change()()
	job := s.jobs[run]
	job.Result = result
	s.jobs[run] = job
}

// DisableWorkflow turns a workflow off. Its runs stay listed.
func (s *Server) DisableWorkflow(name string) {
	defer s.change()()
	s.disabled = append(s.disabled, fmt.Sprint(workflowID(name)))
}

func workflowID(name string) uint32 { return crc32.ChecksumIEEE([]byte(name)) }

func (s *Server) getWorkflow(r *http.Request) answer {
	if slices.Contains(s.disabled, r.PathValue("id")) {
		return answer{body: object{"state": "disabled_manually"}}
	}
	return answer{body: object{"state": "active"}}
}

// listBranchRuns matches a fork's branch of the same name too, as GitHub does.
func (s *Server) listBranchRuns(r *http.Request) answer {
	q := r.URL.Query()
	runs := slices.DeleteFunc(slices.Clone(s.runs), func(run Run) bool {
		return s.has(Filters) && (cmp.Or(q.Get("branch"), run.Branch) != run.Branch || cmp.Or(q.Get("event"), run.Event) != run.Event)
	})
	slices.Reverse(runs)
	return paginate(s, r, runs, "workflow_runs", func(run Run) object {
		o := jobJSON(run.id, s.jobs[run.id])
		o["name"], o["workflow_id"], o["path"] = run.Workflow, workflowID(run.Workflow), ".github/workflows/"+strings.ToLower(run.Workflow)+".yml"
		o["event"], o["head_branch"], o["head_sha"], o["actor"] = run.Event, run.Branch, run.Commit, user(Maintainer)
		o["created_at"], o["html_url"] = run.created, fmt.Sprintf("%s/%s/actions/runs/%d", s.URL, s.name, run.id)
		o["head_repository"] = s.headRepository(run.Fork)
		return o
	})
}
