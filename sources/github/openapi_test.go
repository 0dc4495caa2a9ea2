package github

import (
	"bytes"
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"

	"sentinel/internal/testenv"
	"sentinel/sources/github/githubtest"
)

// operations are all that the client uses. "~" stands for the repository.
var operations = strings.Split(strings.ReplaceAll(`GET /user
GET /app
POST /app/installations/{installation_id}/access_tokens
GET ~
GET ~/installation
GET ~/collaborators/{username}/permission
GET ~/labels
POST ~/labels
GET ~/issues
GET ~/issues/events
GET ~/issues/comments
GET ~/issues/{issue_number}
GET ~/issues/{issue_number}/events
GET ~/issues/{issue_number}/comments
POST ~/issues/{issue_number}/comments
POST ~/issues/{issue_number}/reactions
GET ~/pulls
POST ~/pulls
GET ~/pulls/{pull_number}
PATCH ~/pulls/{pull_number}
GET ~/pulls/{pull_number}/reviews
GET ~/pulls/{pull_number}/comments
GET ~/commits/{ref}/check-runs
GET ~/commits/{ref}/status
GET ~/actions/runs
GET ~/actions/runs/{run_id}/jobs
GET ~/actions/jobs/{job_id}/logs
GET ~/actions/workflows/{workflow_id}`, "~", "/repos/{owner}/{repo}"), "\n")

// description loads GitHub's own, cut down to the operations and what they refer to.
func description(t *testing.T, file string) *openapi3.T {
	data, err := os.ReadFile(filepath.Join(testenv.Root(), ".tools/github/node_modules/@octokit/openapi/generated", file))
	if err != nil {
		t.Fatalf("%v; run make test, which installs it", err)
	}
	entries := thirdLevel(string(data))
	type section = map[string]map[string]json.RawMessage
	paths, components := section{}, section{}
	reference := regexp.MustCompile(`"#/components/(\w+)/([^"]+)"`)
	var keep func(in section, group, name, top string)
	keep = func(in section, group, name, top string) {
		if in[group] == nil {
			in[group] = map[string]json.RawMessage{}
		}
		if in[group][name] == nil {
			in[group][name] = json.RawMessage(entries[[3]string{top, group, name}])
			for _, m := range reference.FindAllStringSubmatch(string(in[group][name]), -1) {
				keep(components, m[1], m[2], "components")
			}
		}
	}
	for _, op := range operations {
		method, path, _ := strings.Cut(op, " ")
		keep(paths, path, strings.ToLower(method), "paths")
	}
	cut, err := json.Marshal(map[string]section{"paths": paths, "components": components})
	must(t, err)
	doc, err := openapi3.NewLoader().LoadFromData(cut)
	must(t, err)
	return doc
}

// thirdLevel finds the objects three keys deep by their indentation, since
// decoding the whole description takes seconds under the race detector.
func thirdLevel(document string) map[[3]string]string {
	entries := map[[3]string]string{}
	var keys [3]string
	start, end := 0, 0
	for line := range strings.Lines(document) {
		if end += len(line); strings.HasPrefix(line, "       ") {
			continue
		}
		if indent, key, opens := strings.Cut(strings.TrimSuffix(line, "\": {\n"), `"`); opens {
			keys[len(indent)/2-1], start = key, end-len("{\n")
		} else if strings.HasPrefix(line, "      }") {
			entries[keys] = strings.TrimRight(document[start:end], ",\n")
		}
	}
	return entries
}

// closeOff makes a field that the description does not name an error. With
// partial, fields may be left out, as the stand-in does with those that nothing
// reads.
func closeOff(ref *openapi3.SchemaRef, partial bool, seen map[*openapi3.Schema]bool) {
	if ref == nil || seen[ref.Value] {
		return
	}
	s := ref.Value
	if seen[s] = true; partial {
		// Without their required fields, the alternatives overlap.
		s.Required, s.AnyOf, s.OneOf = nil, append(s.AnyOf, s.OneOf...), nil
	}
	if len(s.Properties) > 0 && s.AdditionalProperties.Schema == nil {
		s.AdditionalProperties.Has = new(false)
	}
	inner := append(append(openapi3.SchemaRefs{s.Items}, s.AnyOf...), s.OneOf...)
	for _, property := range s.Properties {
		inner = append(inner, property)
	}
	for _, next := range inner {
		closeOff(next, partial, seen)
	}
}

// inspector stands between the client and the stand-in, and holds both to the description.
type inspector struct {
	t     *testing.T
	doc   *openapi3.T
	proxy http.Handler

	mu     sync.Mutex
	unused map[string]bool
}

func inspect(t *testing.T, doc *openapi3.T, s *githubtest.Server) (api string) {
	target, _ := url.Parse(s.API)
	i := &inspector{t: t, doc: doc, proxy: httputil.NewSingleHostReverseProxy(target), unused: map[string]bool{}}
	mux := http.NewServeMux()
	for _, op := range operations {
		i.unused[op] = true
		mux.Handle(op, i)
	}
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		t.Errorf("%s %s is not among the operations", r.Method, r.URL)
		w.WriteHeader(http.StatusNotImplemented)
	})
	t.Cleanup(func() {
		for op := range i.unused {
			t.Errorf("%s never succeeded", op)
		}
	})
	return serve(t, mux.ServeHTTP)
}

func (i *inspector) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	i.mu.Lock()
	defer i.mu.Unlock()
	_, path, _ := strings.Cut(r.Pattern, " ")
	op := i.doc.Paths.Value(path).GetOperation(r.Method)
	in := &openapi3filter.RequestValidationInput{
		Request: r, PathParams: map[string]string{}, Options: &openapi3filter.Options{SkipSettingDefaults: true, IncludeResponseStatus: true, MultiError: true},
		Route: &routers.Route{Spec: i.doc, PathItem: i.doc.Paths.Value(path), Operation: op},
	}
	in.Options.WithCustomSchemaErrorFunc(func(e *openapi3.SchemaError) string { return strings.Join(e.JSONPointer(), ".") + ": " + e.Reason })
	for _, p := range op.Parameters {
		in.PathParams[p.Value.Name] = r.PathValue(p.Value.Name)
	}
	for name := range r.URL.Query() {
		if op.Parameters.GetByInAndName("query", name) == nil {
			i.t.Errorf("%s takes no parameter %s", r.Pattern, name)
		}
	}
	if op.RequestBody != nil {
		closeOff(op.RequestBody.Value.Content.Get("application/json").Schema, false, map[*openapi3.Schema]bool{})
	}
	if err := openapi3filter.ValidateRequest(r.Context(), in); err != nil {
		i.t.Errorf("the client's %s %s: %v", r.Method, r.URL, err)
	}

	reply := httptest.NewRecorder()
	i.proxy.ServeHTTP(reply, r)
	// The description lists these two for few operations, though all can give them.
	if reply.Code != http.StatusNotModified && reply.Code != http.StatusForbidden {
		i.checkReply(in, reply)
	}
	if reply.Code < 400 {
		delete(i.unused, r.Pattern)
	}
	maps.Copy(w.Header(), reply.Header())
	w.WriteHeader(reply.Code)
	_, _ = w.Write(reply.Body.Bytes())
}

func (i *inspector) checkReply(in *openapi3filter.RequestValidationInput, reply *httptest.ResponseRecorder) {
	if described := in.Route.Operation.Responses.Status(reply.Code); described != nil {
		for _, content := range described.Value.Content {
			closeOff(content.Schema, true, map[*openapi3.Schema]bool{})
		}
	}
	err := openapi3filter.ValidateResponse(in.Request.Context(), &openapi3filter.ResponseValidationInput{
		RequestValidationInput: in, Options: in.Options,
		Status: reply.Code, Header: reply.Header(), Body: io.NopCloser(bytes.NewReader(reply.Body.Bytes())),
	})
	if err != nil {
		i.t.Errorf("the stand-in's %d for %s: %v", reply.Code, in.Request.Pattern, err)
	}
}
