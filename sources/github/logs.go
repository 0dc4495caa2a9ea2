package github

import (
	"bytes"
	"context"
	"io"
	"maps"
	"net/http"
	"regexp"
	"strings"
	"sync"

	gh "github.com/google/go-github/v60/github"

	"sentinel/internal/text"
)

const (
	// maxLogBytes is how far a log is read, and logWindow how much of its end
	// is held meanwhile.
	maxLogBytes = 256 << 20
	logWindow   = 256 << 10
)

// logNoise is the time at the start of each line, and colour codes.
var logNoise = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^\x{FEFF}?\d{4}-\d\d-\d\dT[\d:.]+Z |\x1b\[[\d;]*[A-Za-z]|\r`)
})

// isLog picks out the one request whose reply is not JSON, and may redirect to
// another host.
func isLog(req *http.Request) bool {
	return strings.Contains(req.URL.Path, "/actions/jobs/") && strings.HasSuffix(req.URL.Path, "/logs")
}

func (c *Client) jobs(ctx context.Context, run int64) ([]*gh.WorkflowJob, error) {
	return walk(ctx, c, c.path("/actions/runs/%d/jobs?%s", run, listQuery()), nil,
		func(p gh.Jobs) []*gh.WorkflowJob { return p.Jobs })
}

// workflowLog is the log of a workflow run's first failed job.
func (c *Client) workflowLog(ctx context.Context, run int64) string {
	jobs, _ := c.jobs(ctx, run)
	// The others are often cancelled because of the one that failed.
	for _, conclusion := range []string{"failure", "timed_out", "cancelled"} {
		for _, job := range jobs {
			if job.GetConclusion() == conclusion {
				return c.jobLog(ctx, job.GetID())
			}
		}
	}
	return ""
}

// jobLog is the end of an Actions job's log. It is "" when that cannot be had,
// since a failure is worth reporting without it.
func (c *Client) jobLog(ctx context.Context, job int64) string {
	req, err := c.api.NewRequest(http.MethodGet, c.path("/actions/jobs/%d/logs", job), nil)
	if err != nil {
		return ""
	}
	maps.Copy(req.Header, uncached())
	var log logTail
	if resp, _ := c.api.Do(ctx, req, &log); resp != nil && resp.StatusCode == http.StatusFound {
		c.download(ctx, resp.Response, &log)
	}
	s := logNoise().ReplaceAllString(text.Tail(string(log), logWindow), "")
	// Only the runner's clean-up follows the last error.
	if i := strings.LastIndex(s, "##[error]"); i >= 0 {
		line, _, _ := strings.Cut(s[i:], "\n")
		s = s[:i] + line
	}
	return strings.TrimSpace(c.transport.mask(s))
}

// download follows a redirect to a signed URL, without the token.
func (c *Client) download(ctx context.Context, redirect *http.Response, to io.Writer) {
	target, err := redirect.Location()
	if err != nil || target.Scheme != "https" && target.Scheme != c.api.BaseURL.Scheme {
		return
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, target.String(), nil)
	if err != nil {
		return
	}
	resp, err := (&http.Client{Transport: c.transport.next, Timeout: c.transport.timeout}).Do(req)
	if err != nil {
		return
	}
	defer resp.Body.Close()
	if resp.StatusCode == http.StatusOK {
		_, _ = io.Copy(to, io.LimitReader(resp.Body, maxLogBytes))
	}
}

// logTail keeps at least the last logWindow bytes written to it.
type logTail []byte

func (t *logTail) Write(p []byte) (int, error) {
	*t = append(*t, p...)
	if len(*t) > 2*logWindow {
		*t = bytes.Clone((*t)[len(*t)-logWindow:])
	}
	return len(p), nil
}
