package main

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"sentinel/cmd/internal/rig"
	"sentinel/internal/testenv"
)

const emulateSeed = `{
	"tokens": {"operator-token": {"login": "acme", "scopes": ["repo", "user"]}},
	"github": {"users": [{"login": "acme"}], "repos": [{"owner": "acme", "name": "widgets", "auto_init": true}]}
}`

// onInheritedSocket hands emulate a port that is ours already. It cannot be asked
// for any free one, and one that was free a moment ago may be another test's.
const onInheritedSocket = `data:text/javascript,import net from "node:net"; const { listen } = net.Server.prototype;
	net.Server.prototype.listen = function (...args) { return listen.call(this, { fd: 3 }, args.find((arg) => typeof arg === "function")) }`

// startEmulate points the rig at emulate, a GitHub that others wrote, and
// returns a function that calls the repository's API there.
func startEmulate(t *testing.T, r *rig.Rig) func(method, path, body string) gjson.Result {
	modules, seed := filepath.Join(testenv.Root(), ".tools/github/node_modules"), filepath.Join(t.TempDir(), "seed.json")
	if _, err := os.Stat(modules); err != nil {
		t.Fatal("the pinned emulate is missing; run make test, which installs it")
	}
	must(t, os.WriteFile(seed, []byte(emulateSeed), 0o600))
	free, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	host, port, _ := net.SplitHostPort(free.Addr().String())
	api := "http://" + free.Addr().String()
	defer free.Close()
	socket, err := free.(*net.TCPListener).File()
	must(t, err)
	defer socket.Close()
	cmd := exec.Command(filepath.Join(modules, ".bin/node"), "--import", onInheritedSocket, filepath.Join(modules, "emulate/dist/index.js"),
		"start", "--service", "github", "--host", host, "--port", port, "--base-url", api, "--seed", seed)
	cmd.Dir, cmd.Env, cmd.ExtraFiles = filepath.Dir(seed), []string{"HOME=" + filepath.Dir(seed)}, []*os.File{socket}
	server := r.Background(cmd)
	r.Until("emulate is up", func() bool {
		if server.Exited() {
			t.Fatalf("emulate ended:\n%s", server.Output())
		}
		return strings.Contains(server.Output(), api)
	})
	r.Env = append(r.Env, "GITHUB_API_URL="+api, "GH_TOKEN=operator-token")

	return func(method, path, body string) gjson.Result {
		t.Helper()
		req, err := http.NewRequestWithContext(t.Context(), method, api+"/repos/acme/widgets"+path, strings.NewReader(body))
		must(t, err)
		req.Header = http.Header{"Authorization": {"Bearer operator-token"}, "Content-Type": {"application/json"}}
		resp, err := http.DefaultClient.Do(req)
		must(t, err)
		defer resp.Body.Close()
		reply, err := io.ReadAll(resp.Body)
		if must(t, err); resp.StatusCode >= 300 {
			t.Fatalf("%s %s: %s %s", method, path, resp.Status, reply)
		}
		return gjson.ParseBytes(reply)
	}
}

func TestALabelBecomesAPullRequestOnEmulate(t *testing.T) {
	r := setUp(t, noTests)
	call := startEmulate(t, r)
	n := call("POST", "/issues", `{"title": "A note is missing", "body": "It should say fixed."}`).Get("number").Int()
	issue := fmt.Sprint("/issues/", n)
	call("POST", issue+"/labels", fmt.Sprintf(`{"labels": [%q]}`, rig.Fix))

	r.Once()
	r.Once()

	signal, pulls, comments := r.Signal(int(n)), call("GET", "/pulls", "").Array(), call("GET", issue+"/comments", "").Array()
	if signal.State != "succeeded" || len(signal.Unsent) > 0 || len(r.Runs()) != 1 || !strings.Contains(r.Prompt(int(n)), "It should say fixed.") {
		t.Fatalf("after %d runs: %+v", len(r.Runs()), signal)
	}
	if len(pulls) != 1 || !pulls[0].Get("draft").Bool() || pulls[0].Get("head.ref").Str != signal.Branch || pulls[0].Get("html_url").Str != signal.PullRequest {
		t.Errorf("pull requests: %v", pulls)
	}
	if len(comments) != 1 || !strings.Contains(comments[0].Get("body").Str, "#"+pulls[0].Get("number").Raw) {
		t.Errorf("comments: %v", comments)
	}
	if note := r.Origin.Git("show", fmt.Sprintf("%s:notes/%d", signal.Branch, n)); !strings.Contains(note, "fixed") {
		t.Errorf("the branch holds %q", note)
	}
}
