package gittest

import (
	"bytes"
	"io"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"path/filepath"
	"strings"

	"sentinel/internal/testenv"
)

// Serve offers a bare repository over HTTP on loopback, and returns its URL.
// Every request goes to intercept, which may pass it on to git.
func (r *Repo) Serve(intercept func(w http.ResponseWriter, req *http.Request, git http.Handler)) string {
	r.t.Helper()
	r.Git("config", "http.receivepack", "true")
	backend := &cgi.Handler{
		Path: testenv.Tool(r.t, "git"), Args: []string{"http-backend"}, Stderr: io.Discard,
		Env: []string{"GIT_PROJECT_ROOT=" + filepath.Dir(r.Dir), "GIT_HTTP_EXPORT_ALL=1", "GIT_CONFIG_NOSYSTEM=1"},
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		// CGI cannot take a body in chunks.
		body, _ := io.ReadAll(req.Body)
		req.Body, req.ContentLength, req.TransferEncoding = io.NopCloser(bytes.NewReader(body)), int64(len(body)), nil
		intercept(w, req, backend)
	}))
	r.t.Cleanup(server.Close)
	return server.URL + "/" + filepath.Base(r.Dir)
}

// IsPush reports whether a request is the one that carries a push.
func IsPush(req *http.Request) bool { return strings.HasSuffix(req.URL.Path, "/git-receive-pack") }

// LoseReply lets git act on a request, and then answers as a failing proxy does.
func LoseReply(w http.ResponseWriter, req *http.Request, git http.Handler) {
	git.ServeHTTP(httptest.NewRecorder(), req)
	w.WriteHeader(http.StatusBadGateway)
}
