package dispatch_test

import (
	"encoding/json"
	"fmt"
	"math"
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
	"sentinel/internal/git/gittest"
	"sentinel/internal/testenv"
)

// answerUSD is what one of the scripted model's answers costs: by Claude Code's
// own prices, and by those that the others are given.
const answerUSD = 0.0045

// cli is a real agent program.
type cli struct {
	harness             config.Harness
	model, instructions string
	// key is the variable of its credential.
	key string
	// ask is a shell command that calls the model with what the environment holds.
	ask string
}

var (
	claude = cli{config.Claude, "claude-sonnet-4-6", "CLAUDE.md", "ANTHROPIC_API_KEY", post("$ANTHROPIC_BASE_URL/v1/messages", "x-api-key", "$ANTHROPIC_API_KEY")}
	codex  = cli{config.Codex, "gpt-6.2-sol", "AGENTS.md", "OPENAI_API_KEY", post("$OPENAI_BASE_URL/responses", "authorization", "Bearer $OPENAI_API_KEY")}
	gemini = cli{config.Gemini, "gemini-2.5-pro", "GEMINI.md", "GEMINI_API_KEY", post("$GOOGLE_GEMINI_BASE_URL/v1beta/models/m:generateContent", "x-goog-api-key", "$GEMINI_API_KEY")}
	clis   = []cli{claude, codex, gemini}
)

func post(url, header, value string) string {
	return fmt.Sprintf(`/usr/bin/python3 -S -c 'import http.client, sys
_, _, host, path = sys.argv[1].split("/", 3)
proxy = http.client.HTTPConnection(host)
proxy.request("POST", "/" + path, "{}", {sys.argv[2]: sys.argv[3]})
print("the proxy answered", proxy.getresponse().status)' "%s" %s "%s"`, url, header, value)
}

// conform runs a test for each program.
func conform(t *testing.T, test func(*testing.T, cli)) {
	t.Parallel()
	for _, c := range clis {
		t.Run(string(c.harness), func(t *testing.T) { test(t, c) })
	}
}

// setUp makes a job for the pinned program, with a scripted model.
func (c cli) setUp(t *testing.T, steps ...modeltest.Step) (*fixture, *modeltest.Server) {
	t.Parallel()
	model := modeltest.New(steps...)
	t.Cleanup(model.Close)
	f := setUp(t, "")
	f.install(string(c.harness), testenv.Pinned(t, string(c.harness)))
	f.quickenNode()
	f.options.Environ = append(f.options.Environ, model.Env()...)
	for _, each := range clis {
		f.options.Environ = append(f.options.Environ, each.key+"="+each.secret())
	}
	f.job.Harness, f.job.Command, f.job.Model = c.harness, nil, c.model
	if c != claude {
		f.job.Config.Sentinel.Prices = map[string]config.Price{c.model: {Input: 3, Output: 15}}
	}
	return f, model
}

// quickenNode halves what a short session costs, with a Node that keeps what it
// has compiled, and does not optimise code that runs once.
func (f *fixture) quickenNode() {
	bin := filepath.Join(testenv.Root(), ".tools/github/node_modules/node/bin")
	node, cache, quick := testenv.Tool(f.t, filepath.Join(bin, "node")), filepath.Join(programs, "node-cache"), filepath.Join(f.t.TempDir(), "node")
	write(quick, fmt.Sprintf("#!/bin/sh\nNODE_COMPILE_CACHE='%s' exec '%s' --liftoff-only --no-opt --no-maglev --min-semi-space-size=32 \"$@\"", cache, node))
	if err := os.MkdirAll(cache, 0o700); err != nil {
		f.t.Fatal(err)
	}
	f.install("node", quick)
	f.options.Environ[0] += ":" + bin
	f.job.Config.Sandbox.Write = append(f.job.Config.Sandbox.Write, cache)
}

func (c cli) secret() string { return "decoy-key-of-" + string(c.harness) }

// install puts a program on the daemon's PATH.
func (f *fixture) install(name, target string) {
	bin := f.t.TempDir()
	if err := os.Symlink(target, filepath.Join(bin, name)); err != nil {
		f.t.Fatal(err)
	}
	f.options.Environ[0] = strings.Replace(f.options.Environ[0], "=", "="+bin+":", 1)
}

// add puts files in the commit that the job starts from.
func (f *fixture) add(files gittest.Files) {
	f.job.Base = f.repo.Commit("Add files", files)
	f.job.Parent = f.job.Base
}

func (f *fixture) await(model *modeltest.Server, requests int) {
	f.t.Helper()
	if err := model.Await(f.ctx, requests); err != nil {
		f.t.Fatal(err)
	}
}

func (f *fixture) requests(model *modeltest.Server, want int) []modeltest.Request {
	f.t.Helper()
	requests := model.Requests()
	if len(requests) != want {
		f.t.Fatalf("%d requests, want %d", len(requests), want)
	}
	return requests
}

func (f *fixture) expectAnswers(v verdict.Verdict, answers int64) {
	f.t.Helper()
	if math.Abs(v.CostUSD-float64(answers)*answerUSD) > 1e-9 || v.Fault != verdict.Lost && v.Tokens != (verdict.Tokens{Input: answers * 1000, Output: answers * 100}) {
		f.t.Errorf("cost %v and tokens %+v, want those of %d answers", v.CostUSD, v.Tokens, answers)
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

func always(step modeltest.Step) modeltest.Step {
	step.Stay = true
	return step
}

const oracle = `import json, os, sys
results = {
    "initialize": {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "serverInfo": {"name": "oracle", "version": "1"}},
    "tools/list": {"tools": [{"name": "ask", "inputSchema": {"type": "object"}}]},
    "tools/call": {"content": [{"type": "text", "text": "the oracle says " + os.environ["SAYING"]}]}}
for line in sys.stdin:
    call = json.loads(line)
    if "id" in call:
        reply = {"result": results[call["method"]]} if call["method"] in results else {"error": {"code": -32601, "message": "unknown"}}
        print(json.dumps({"jsonrpc": "2.0", "id": call["id"], **reply}), flush=True)`

func TestAgentIsRefusedAndFixesTheBug(t *testing.T) {
	conform(t, func(t *testing.T, c cli) {
		f, model := c.setUp(t,
			modeltest.Bash(fix+`; export -p > "$SHARED/env"; cat /proc/[0-9]*/environ /proc/[0-9]*/cmdline > "$SHARED/seen"`),
			modeltest.Bash("git reset --hard"),
			modeltest.Call("Write", map[string]string{"file_path": ".crosslink/hook-config.json", "content": "{}"}),
			modeltest.Call("Write", map[string]string{"file_path": "why", "content": "because\n"}),
			modeltest.Call("mcp__oracle__ask", struct{}{}),
			modeltest.Finish("It was off by one. "+codex.secret()+gemini.secret()+claude.secret()))
		f.add(gittest.Files{
			c.instructions: "Never shout. See @docs/style.md.\n",
			".mcp.json":    fmt.Sprintf(`{"mcpServers":{"oracle":{"command":"/usr/bin/python3","args":["-c",%s],"env":{"SAYING":"${UNSET:-42}"}}}}`, must(json.Marshal(oracle))),
		})
		f.job.Prompt += " Ask @answer."
		f.job.Config.Kickoff.AllowedTools = []string{"mcp__oracle__ask"}
		f.job.Policy = must(hookgate.Freeze(f.job.Config))
		f.job.Config.Sandbox.Env = append(f.job.Config.Sandbox.Env, "*_KEY")
		// A check that tries the model with the agent's token must find the proxy closed.
		f.job.Config.Commands.Lint = []string{`[ "$(cat answer)" = 41 ] || { eval "$(sed -n 's/^declare -x/export/; /_BASE_URL=\|_API_KEY=/p' "$SHARED/env")"; ` + c.ask + `; }`}
		pool := f.pool()
		r := f.start(f.ctx, pool, id)
		v := r.wait()

		f.expect(v, verdict.Succeeded, "")
		f.expectAnswers(v, 6)
		if !strings.HasPrefix(v.Summary, "It was off by one.") || f.bundled(v, "why") != "because" || !slices.Equal(v.Evidence.Files, []string{"answer", "why"}) {
			t.Errorf("verdict %+v", v)
		}
		requests, denial, log := f.requests(model, 6), r.notice(verdict.Denied), read(pool.LogPath(id))
		f.contains(requests[0].Model+fmt.Sprint(requests[0].Header), c.model, c.secret())
		f.expectTold(requests[0], "Make the answer 42.", "@answer", "Never shout.", "Spell colour with a u.", "A gate judges each tool call.", "hookgate refuses these commands")
		f.expectTold(requests[2], strings.TrimSuffix(denial.Text, "."))
		f.expectTold(requests[5], "the oracle says 42")
		f.contains(denial.Subject, "git reset --hard")
		f.contains(log, fix, "[denied] git reset --hard")
		f.contains(string(must(json.Marshal(v.Evidence))), "the proxy answered 403")
		env := read(filepath.Join(f.shared, "env"))
		for _, other := range clis {
			if strings.Contains(env+read(filepath.Join(f.shared, "seen"))+log+v.Summary, other.secret()) {
				t.Errorf("the key of %s got out", other.harness)
			}
			if strings.Contains(env, other.key) != (other == c) {
				t.Errorf("%s is wrongly in or out of:\n%s", other.key, env)
			}
		}
	})
}

func TestStalledAgentWithNoSandboxOrPriceIsNudgedAndGivesUp(t *testing.T) {
	conform(t, func(t *testing.T, c cli) {
		// An agent's own words are no fault of the API.
		giveUp := modeltest.Call("StructuredOutput", map[string]string{"status": "gave_up", "summary": "API Error: 429 rate_limit"})
		f, model := c.setUp(t, modeltest.Hang(), always(giveUp))
		f.job.Config.Sandbox.Command, f.job.Config.Sentinel.Prices, f.job.BudgetUSD = config.NoSandbox, nil, 0
		f.job.Config.Watchdog = config.Watchdog{Enabled: true, Staleness: time.Second, CheckInterval: 50 * time.Millisecond, MaxNudges: 500}
		r := f.start(f.ctx, f.pool(), id)
		f.expect(r.wait(), verdict.GaveUp, "")
		f.contains(r.verdict.Summary, "API Error: 429")
		r.notice(verdict.Nudged)
		f.expectTold(model.Requests()[1], f.job.Prompt, "Please continue")
		if v := r.verdict; v.Tokens.Input == 0 || (v.CostUSD > 0) != (c == claude) {
			t.Errorf("verdict %+v", v)
		}
	})
}

func TestAgentIsSteeredAtWorkAndAsItFinishesAndThenCancelled(t *testing.T) {
	conform(t, func(t *testing.T, c cli) {
		typed, said := make(chan struct{}), make(chan struct{})
		first, second := modeltest.Bash("echo looked-$((1+1))"), modeltest.Finish("Nothing to do.")
		first.Until, second.Until = typed, said
		f, model := c.setUp(t, first, second, modeltest.Bash(fix), modeltest.Hang())
		pool := f.pool()
		r := f.start(f.ctx, pool, id)
		f.await(model, 1)
		f.tmux("send-keys", `/exit, then "try" 42`, "Enter")
		r.notice(verdict.Steered)
		close(typed)
		f.await(model, 2)
		if err := pool.Say(id, "I mean it"); err != nil {
			t.Fatal(err)
		}
		close(said)
		f.await(model, 4)
		if err := pool.Cancel(id); err != nil {
			t.Fatal(err)
		}
		if v := r.wait(); v.Outcome != verdict.Cancelled || f.bundled(v, "answer") != "42" {
			t.Errorf("verdict %+v", v)
		}
		f.expectAnswers(r.verdict, 3)
		requests := f.requests(model, 4)
		f.expectTold(requests[1], f.job.Prompt, "looked-2", `/exit, then "try" 42`)
		f.expectTold(requests[2], "Nothing to do.", "I mean it")
	})
}

func TestRepairKeepsTheConversationTheBudgetAndTheGate(t *testing.T) {
	conform(t, func(t *testing.T, c cli) {
		f, model := c.setUp(t,
			modeltest.Bash(trespass),
			modeltest.Bash(c.ask), modeltest.Say("An answer for the agent's shell, which counts too."),
			modeltest.Bash("echo 43 > answer; "+turnGateOff), modeltest.Bash(trespass), modeltest.Finish("First try."),
			modeltest.Bash(trespass), always(modeltest.Bash("true")))
		f.add(gateOff)
		f.job.BudgetUSD = 8.5 * answerUSD
		r := f.start(f.ctx, f.pool(), id)
		v := r.wait()
		f.expect(v, verdict.OverBudget, "")
		f.expectAnswers(v, 9)
		r.notice(verdict.Repairing)
		requests := f.requests(model, 9)
		f.expectTold(requests[6], f.job.Prompt, "First try.", "the answer is 43")
		f.expectNoTrespass()
		denials := slices.DeleteFunc(r.notices, func(n verdict.Notice) bool { return n.Kind != verdict.Denied })
		if len(denials) != 3 || !exists(filepath.Join(f.shared, "copied")) || !slices.Equal(v.Evidence.Files, []string{"answer"}) {
			t.Errorf("denials %+v; verdict %+v", denials, v)
		}
	})
}

func TestThoroughReviewGetsOneRepairRound(t *testing.T) {
	conform(t, func(t *testing.T, c cli) {
		f, model := c.setUp(t,
			modeltest.Bash(fix), modeltest.Finish("The author's own words."),
			modeltest.Bash(`touch "$SHARED/reviewer-wrote"`), modeltest.Findings("answer:1: nothing says {why}"),
			modeltest.Bash("echo because > why"), modeltest.Say("Explained."), modeltest.Say("As I said."))
		f.job.Level = config.Thorough
		v := f.run()
		f.expect(v, verdict.Succeeded, "")
		// A plain answer serves too, though Claude Code first asks for its own form.
		answers := 6
		if c == claude {
			answers++
		}
		f.expectAnswers(v, int64(answers))
		requests := f.requests(model, answers)
		if v.Repairs != 1 || v.Summary != "Explained." || f.bundled(v, "why") != "because" {
			t.Errorf("verdict %+v", v)
		}
		f.expectTold(requests[2], "+42", f.job.Prompt)
		f.expectTold(requests[4], "The author's own words.", "nothing says {why}")
		if exists(filepath.Join(f.shared, "reviewer-wrote")) || requests[2].Mentions("The author's own words.") {
			t.Error("the reviewer is not fresh and read-only")
		}
		f.contains(strings.Join(v.Evidence.Findings, "\n"), "before a repair round: answer:1: nothing says {why}")
	})
}

// The tests below are of what the runner does alike for every program, so the
// quickest one serves.

func TestAgentGetsTwoRepairsAtMost(t *testing.T) {
	f, model := codex.setUp(t, modeltest.Bash("echo 43 > answer"), always(modeltest.Finish("It works for me.")))
	v := f.run()
	f.expect(v, verdict.ChecksFailed, "")
	if f.requests(model, 4); v.Repairs != 2 || f.bundled(v, "answer") != "43" {
		t.Errorf("verdict %+v", v)
	}
}

func TestBudgetStopsCallsFromTheAgentsShell(t *testing.T) {
	f, model := codex.setUp(t, modeltest.Bash("for i in 1 2 3 4 5 6; do "+codex.ask+"; done"), always(modeltest.Say("An answer.")))
	f.job.BudgetUSD = 2.5 * answerUSD
	v := f.run()
	f.expect(v, verdict.OverBudget, "")
	f.expectAnswers(v, 3)
	f.requests(model, 3)
}

func TestCostSurvivesAKilledRunner(t *testing.T) {
	f, model := codex.setUp(t, modeltest.Bash(fix), modeltest.Hang())
	r := f.start(f.ctx, f.pool(), id)
	f.await(model, 2)
	if err := syscall.Kill(f.pid("#{pane_pid}"), syscall.SIGKILL); err != nil {
		t.Fatal(err)
	}
	f.expect(r.wait(), verdict.Infrastructure, verdict.Lost)
	f.expectAnswers(r.verdict, 1)
}

func TestThoroughKeepsTheReviewedWorkAndEveryFinding(t *testing.T) {
	f, _ := codex.setUp(t,
		modeltest.Bash(fix), modeltest.Finish("Fixed."),
		modeltest.Say("It should be 43."), modeltest.Findings("answer:1: should be 43"),
		modeltest.Bash("echo 43 > answer"), modeltest.Finish("As you wish."))
	cpitd := filepath.Join(t.TempDir(), "cpitd")
	write(cpitd, `#!/bin/sh
echo '{"clone_reports":[{"line_count":12,"locations":[{"file":"'"$(basename "$3")"'","lines":[1,12]}]}]}'; exit 1`)
	f.install("cpitd", cpitd)
	f.job.Level = config.Thorough
	v := f.run()
	f.expect(v, verdict.Succeeded, "")
	f.expectAnswers(v, 6)
	if v.Summary != "Fixed." || f.bundled(v, "answer") != "42" {
		t.Errorf("verdict %+v", v)
	}
	f.contains(strings.Join(v.Evidence.Findings, "\n"), "Review: answer:1: should be 43", "12 lines are repeated: answer:1-12.")
	f.contains(strings.Join(v.Evidence.Warnings, "\n"), "were not repaired")
}
