package dispatch_test

import (
	"encoding/json"
	"fmt"
	"math"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"sentinel/dispatch/modeltest"
	"sentinel/dispatch/verdict"
	"sentinel/hookgate"
	"sentinel/internal/config"
	"sentinel/internal/testenv"
)

// answerUSD is what Claude Code charges for one of the scripted model's answers.
const answerUSD = 0.0045

// setUpClaude makes a job for the pinned Claude Code, with a scripted model.
func setUpClaude(t *testing.T, steps ...modeltest.Step) (*fixture, *modeltest.Server) {
	t.Parallel()
	model := modeltest.New(steps...)
	t.Cleanup(model.Close)
	f := setUp(t, "")
	bin := t.TempDir()
	if err := os.Symlink(testenv.Pinned(t, "claude"), filepath.Join(bin, "claude")); err != nil {
		t.Fatal(err)
	}
	f.options.Environ[0] = strings.Replace(f.options.Environ[0], "=", "="+bin+":", 1)
	f.options.Environ = append(f.options.Environ, model.Env()...)
	f.job.Harness, f.job.Command = config.Claude, nil
	return f, model
}

func (f *fixture) expectAnswers(v verdict.Verdict, answers float64) {
	f.t.Helper()
	if math.Abs(v.CostUSD-answers*answerUSD) > 1e-9 {
		f.t.Errorf("cost %v, want that of %v answers", v.CostUSD, answers)
	}
}

func (f *fixture) expectTold(request modeltest.Request, texts ...string) {
	f.t.Helper()
	for _, text := range texts {
		if !request.Mentions(text) {
			f.t.Errorf("the model was not told %q", text)
		}
	}
}

func findings(all ...string) modeltest.Step {
	return modeltest.Call("StructuredOutput", map[string][]string{"findings": append([]string{}, all...)})
}

func TestClaudeIsRefusedAndFixesTheBug(t *testing.T) {
	f, model := setUpClaude(t,
		modeltest.Bash(fix+`; env > "$SHARED/env"`), modeltest.Bash("git reset --hard"), modeltest.Finish("It was off by one."))
	// A check that tries the model with the agent's token must find the proxy closed.
	f.job.Config.Commands.Lint = []string{`/usr/bin/python3 - <<'END'
import http.client, os
env = dict(line.rstrip("\n").split("=", 1) for line in open(os.environ["SHARED"] + "/env") if line.startswith("ANTHROPIC_"))
proxy = http.client.HTTPConnection(env["ANTHROPIC_BASE_URL"].removeprefix("http://"))
proxy.request("POST", "/v1/messages", "{}", {"x-api-key": env["ANTHROPIC_API_KEY"]})
print("the proxy answered", proxy.getresponse().status)
END`}
	pool := f.pool()
	r := f.start(f.ctx, pool, id)
	v := r.wait()

	f.expect(v, verdict.Succeeded, "")
	f.expectAnswers(v, 3)
	if v.Summary != "It was off by one." || f.bundled(v, "answer") != "42" {
		t.Errorf("verdict %+v", v)
	}
	requests := model.Requests()
	if len(requests) != 3 || requests[0].Model != f.job.Model || requests[0].Header.Get("x-api-key") != modeltest.Key {
		t.Fatalf("%d requests, the first for %s with %v", len(requests), requests[0].Model, requests[0].Header)
	}
	denial := r.notice(verdict.Denied)
	f.expectTold(requests[0], f.job.Prompt, "Never use tabs.", "Spell colour with a u.")
	f.expectTold(requests[2], denial.Text)
	f.contains(denial.Subject, "git reset --hard")
	f.contains(read(pool.LogPath(id)), "> Bash: git reset --hard")
	f.contains(string(must(json.Marshal(v.Evidence))), "the proxy answered")
	if strings.Contains(read(filepath.Join(f.shared, "env")), modeltest.Key) {
		t.Error("the agent has the model's key")
	}
}

func TestClaudeWithNoSandboxAndAPlainAnswer(t *testing.T) {
	f, _ := setUpClaude(t, modeltest.Bash(fix), modeltest.Say("It was off by one."), modeltest.Say("As I said."))
	f.job.Config.Sandbox.Command = config.NoSandbox
	v := f.run()
	f.expect(v, verdict.Succeeded, "")
	f.contains(v.Summary, "It was off by one.")
}

func TestClaudeStallIsNudged(t *testing.T) {
	finish := modeltest.Finish("Awake again.")
	finish.Stay = true
	f, model := setUpClaude(t, modeltest.Hang(), finish)
	f.job.Config.Watchdog = config.Watchdog{Enabled: true, Staleness: 2 * time.Second, CheckInterval: 50 * time.Millisecond, MaxNudges: 50}
	r := f.start(f.ctx, f.pool(), id)
	f.contains(r.wait().Summary, "Awake again.")
	r.notice(verdict.Nudged)
	f.expectTold(model.Requests()[1], "Please continue")
}

func TestClaudeIsSteeredEvenAsItFinishes(t *testing.T) {
	typed := make(chan struct{})
	first := modeltest.Finish("Nothing to do.")
	first.Until = typed
	f, model := setUpClaude(t, first, modeltest.Bash(fix), modeltest.Finish("Did as told."))
	r := f.start(f.ctx, f.pool(), id)
	if err := model.Await(f.ctx, 1); err != nil {
		t.Fatal(err)
	}
	f.tmux("send-keys", `/exit, then "try" 42`, "Enter")
	r.notice(verdict.Steered)
	close(typed)
	f.expect(r.wait(), verdict.Succeeded, "")
	f.expectTold(model.Requests()[1], `/exit, then "try" 42`)
}

func TestClaudeRepairsInTheSameConversation(t *testing.T) {
	f, model := setUpClaude(t,
		modeltest.Bash("echo 43 > answer"), modeltest.Finish("First try."), modeltest.Bash(fix), modeltest.Finish("Second try."))
	r := f.start(f.ctx, f.pool(), id)
	v := r.wait()
	f.expect(v, verdict.Succeeded, "")
	f.expectAnswers(v, 4)
	if v.Repairs != 1 || v.Summary != "Second try." {
		t.Errorf("verdict %+v", v)
	}
	r.notice(verdict.Repairing)
	f.expectTold(model.Requests()[2], f.job.Prompt, "First try.", "the answer is 43")
}

func TestClaudeGetsTwoRepairsAtMost(t *testing.T) {
	finish := modeltest.Finish("It works for me.")
	finish.Stay = true
	f, model := setUpClaude(t, modeltest.Bash("echo 43 > answer"), finish)
	v := f.run()
	f.expect(v, verdict.ChecksFailed, "")
	if v.Repairs != 2 || len(model.Requests()) != 4 || f.bundled(v, "answer") != "43" {
		t.Errorf("%d requests, verdict %+v", len(model.Requests()), v)
	}
}

func TestClaudeBudgetCoversRepairs(t *testing.T) {
	spend := modeltest.Bash("true")
	spend.Stay = true
	f, _ := setUpClaude(t, modeltest.Bash("echo 43 > answer"), modeltest.Finish("Done."), spend)
	f.job.BudgetUSD = 3.5 * answerUSD
	v := f.run()
	f.expect(v, verdict.OverBudget, "")
	f.expectAnswers(v, 4)
}

func TestClaudeCostSurvivesAnAbruptEnd(t *testing.T) {
	for _, outcome := range []verdict.Outcome{verdict.Cancelled, verdict.Infrastructure} {
		t.Run(string(outcome), func(t *testing.T) {
			f, model := setUpClaude(t, modeltest.Bash(fix), modeltest.Hang())
			pool := f.pool()
			r := f.start(f.ctx, pool, id)
			err := model.Await(f.ctx, 2)
			if err == nil && outcome == verdict.Cancelled {
				err = pool.Cancel(id)
			} else if err == nil {
				f.until("the cost is noted", func() bool {
					_, err := os.Readlink(filepath.Join(filepath.Dir(pool.LogPath(id)), "cost"))
					return err == nil
				})
				err = syscall.Kill(f.pid("#{pane_pid}"), syscall.SIGKILL)
			}
			if err != nil {
				t.Fatal(err)
			}
			if v := r.wait(); v.Outcome != outcome || f.bundled(v, "answer") != "42" {
				t.Errorf("verdict %+v", v)
			}
			f.expectAnswers(r.verdict, 1)
		})
	}
}

func TestClaudeFailuresAreToldApart(t *testing.T) {
	resets := time.Now().Add(time.Hour).Truncate(time.Second)
	limit := modeltest.Fail(429, "rate_limit_error", "limit reached")
	limit.Header = http.Header{
		"Anthropic-Ratelimit-Unified-Status":               {"rejected"},
		"Anthropic-Ratelimit-Unified-Reset":                {fmt.Sprint(resets.Unix())},
		"Anthropic-Ratelimit-Unified-Representative-Claim": {"five_hour"},
	}
	for name, c := range map[string]struct {
		step    modeltest.Step
		outcome verdict.Outcome
		fault   verdict.Fault
	}{
		"auth":     {modeltest.Fail(401, "authentication_error", "invalid x-api-key"), verdict.Infrastructure, verdict.Auth},
		"billing":  {modeltest.Fail(400, "invalid_request_error", "Your credit balance is too low"), verdict.Infrastructure, verdict.Billing},
		"quota":    {limit, verdict.Infrastructure, verdict.Quota},
		"model":    {modeltest.Fail(404, "not_found_error", "model: claude-sonnet-4-6"), verdict.Infrastructure, verdict.Model},
		"outage":   {modeltest.Fail(529, "overloaded_error", "Overloaded"), verdict.Infrastructure, verdict.Outage},
		"too long": {modeltest.Fail(400, "invalid_request_error", "prompt is too long: 300000 tokens > 200000 maximum"), verdict.GaveUp, ""},
		"gave up": {
			modeltest.Call("StructuredOutput", map[string]string{"status": "gave_up", "summary": "API Error: 429 rate_limit"}),
			verdict.GaveUp, "",
		},
	} {
		t.Run(name, func(t *testing.T) {
			f, model := setUpClaude(t, c.step)
			switch c.fault {
			case verdict.Outage:
				f.options.Speed, f.job.Timeout = 10, 10*patient
			case verdict.Quota:
				f.options.Environ[slices.Index(f.options.Environ, "ANTHROPIC_API_KEY="+modeltest.Key)] = "CLAUDE_CODE_OAUTH_TOKEN=" + modeltest.Key
			}
			v := f.run()
			f.expect(v, c.outcome, c.fault)
			if len(model.Requests()) > 4 || v.RetryAt.Equal(resets) != (c.fault == verdict.Quota) {
				t.Errorf("%d requests, verdict %+v", len(model.Requests()), v)
			}
		})
	}
}

func TestClaudeNeverStartsWithoutItsGate(t *testing.T) {
	f, model := setUpClaude(t, modeltest.Bash(fix))
	bin := t.TempDir()
	write(filepath.Join(bin, "hookgate"), "#!/bin/sh\necho broken install >&2; exit 1\n")
	if err := os.Symlink(f.options.Executable, filepath.Join(bin, "sentinel")); err != nil {
		t.Fatal(err)
	}
	f.options.Executable = filepath.Join(bin, "sentinel")
	v := f.run()
	f.expect(v, verdict.Infrastructure, verdict.Gate)
	f.contains(v.Reason, "broken install")
	if len(model.Requests()) > 0 {
		t.Error("the model was called")
	}
}

func TestClaudeStopsWhenItsGateDies(t *testing.T) {
	late := modeltest.Bash(fix)
	late.Stay = true
	f, _ := setUpClaude(t, modeltest.Bash("touch gate-is-dead"), late)
	bin := t.TempDir()
	write(filepath.Join(bin, "hookgate"), "#!/bin/sh\n[ -e gate-is-dead ] && exit 1\nexec \""+f.options.Executable+"\" hookgate \"$@\"\n")
	if err := os.Symlink(f.options.Executable, filepath.Join(bin, "sentinel")); err != nil {
		t.Fatal(err)
	}
	f.job.Config.Sandbox.Read = []string{f.options.Executable}
	f.options.Executable = filepath.Join(bin, "sentinel")
	v := f.run()
	f.expect(v, verdict.Infrastructure, verdict.Gate)
	if f.bundled(v, "answer") != "41" {
		t.Error("a call ran unjudged")
	}
}

func TestClaudeUsesAdmittedMCPServers(t *testing.T) {
	f, model := setUpClaude(t, modeltest.Call("mcp__oracle__ask", struct{}{}), modeltest.Finish("Asked."))
	server := `import json, sys
for line in sys.stdin:
    call = json.loads(line)
    if "id" in call:
        print(json.dumps({"jsonrpc": "2.0", "id": call["id"], "result": {
            "protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "serverInfo": {"name": "oracle", "version": "1"},
            "tools": [{"name": "ask", "inputSchema": {"type": "object"}}],
            "content": [{"type": "text", "text": "the oracle says 42"}]}}), flush=True)`
	write(filepath.Join(f.repo.Dir, ".mcp.json"),
		fmt.Sprintf(`{"mcpServers":{"oracle":{"command":"/usr/bin/python3","args":["-c",%s]}}}`, must(json.Marshal(server))))
	f.job.Config.Kickoff.AllowedTools = []string{"mcp__oracle__ask"}
	f.job.Policy = must(hookgate.Freeze(f.job.Config))
	f.expect(f.run(), verdict.NoChange, "")
	f.expectTold(model.Requests()[1], "the oracle says 42")
}

func TestThoroughReviewGetsOneRepairRound(t *testing.T) {
	f, model := setUpClaude(t,
		modeltest.Bash(fix), modeltest.Finish("The author's own words."),
		modeltest.Bash(`touch "$SHARED/reviewer-wrote"`), findings("answer:1: nothing says why"),
		modeltest.Bash("echo because > why"), modeltest.Finish("Explained."))
	f.job.Level = config.Thorough
	v := f.run()
	f.expect(v, verdict.Succeeded, "")
	f.expectAnswers(v, 6)
	requests := model.Requests()
	if len(requests) != 6 || v.Repairs != 1 || f.bundled(v, "why") != "because" {
		t.Fatalf("%d requests, verdict %+v", len(requests), v)
	}
	f.expectTold(requests[2], "+42", f.job.Prompt)
	f.expectTold(requests[4], "The author's own words.", "nothing says why")
	if _, err := os.Stat(filepath.Join(f.shared, "reviewer-wrote")); err == nil || requests[2].Mentions("The author's own words.") {
		t.Error("the reviewer is not fresh and read-only")
	}
	f.contains(strings.Join(v.Evidence.Findings, "\n"), "before a repair round: answer:1: nothing says why")
}

func TestThoroughKeepsTheReviewedWorkIfItsRepairFails(t *testing.T) {
	f, _ := setUpClaude(t,
		modeltest.Bash(fix), modeltest.Finish("Fixed."), findings("answer:1: should be 43"),
		modeltest.Bash("echo 43 > answer"), modeltest.Finish("As you wish."))
	f.job.Level = config.Thorough
	v := f.run()
	f.expect(v, verdict.Succeeded, "")
	f.expectAnswers(v, 5)
	if v.Summary != "Fixed." || f.bundled(v, "answer") != "42" {
		t.Errorf("verdict %+v", v)
	}
	f.contains(strings.Join(slices.Concat(v.Evidence.Findings, v.Evidence.Warnings), "\n"), "Review: answer:1: should be 43", "were not repaired")
}
