package hookgate_test

import (
	"strings"
	"testing"

	"github.com/tidwall/sjson"
)

func TestDriftMakesRemindersMoreFrequent(t *testing.T) {
	p := newProject(t, files{configFile: `{"tracking_mode": "normal", "reminder_drift_threshold": 3}`})
	p.send("claude-UserPromptSubmit").silent()
	p.edit("a").passes().reminds("this change has no active issue")
	p.send("claude-UserPromptSubmit").reminds("step 3")
	p.edit("a").reminds("step 4")
	p.send("claude-UserPromptSubmit", "session_id", "another").silent()

	p.run("", "work", "7").prints("issue 7")
	p.edit("a").silent()
	p.send("claude-PostToolUse-Bash").silent()
	p.run("", "work", "--done").prints("Done")
	p.send("claude-UserPromptSubmit").silent()
}

func TestThresholdZeroRemindsEveryTime(t *testing.T) {
	p := newProject(t, files{configFile: `{"reminder_drift_threshold": "0"}`})
	p.send("claude-UserPromptSubmit").reminds("no active issue")
	p.send("gemini-BeforeAgent").reminds("no active issue")
}

func TestGeminiGetsItsReminderAfterTheTool(t *testing.T) {
	p := newProject(t, files{configFile: `{"tracking_mode": "normal"}`})
	p.send("gemini-BeforeTool-write_file").silent()
	p.send("gemini-AfterTool-run_shell_command").reminds("no active issue")
	p.send("gemini-AfterTool-run_shell_command").silent()
}

func TestContextBudget(t *testing.T) {
	p := newProject(t, files{configFile: `{"context_budget_chars": 1000}`, issueFile: "7"})
	spend := func() answer {
		return p.send("claude-PostToolUse-Bash", "tool_response.stdout", strings.Repeat("x", 450))
	}
	spend().silent()
	spend().reminds("budget of 1000").reminds("The active issue is 7")
	spend().silent()
	p.send("claude-SessionStart", "source", "compact").reminds("git push")
	spend().silent()

	for _, off := range []string{"0", "-1"} {
		p.write(files{configFile: `{"context_budget_chars": ` + off + `}`})
		spend().silent()
	}
}

func TestInterventionsAreLoggedWithSecretsMasked(t *testing.T) {
	p := newProject(t, files{configFile: relaxed})
	token := "ghp_" + strings.Repeat("a1B2", 9)
	t.Setenv("DEPLOY_PASSWORD", "correct-horse")
	p.send("claude-UserPromptSubmit", "prompt", "the opening task").silent()
	p.bash("git push https://" + token + "@example.test/r correct-horse --password battery").blocks("git push")
	p.send("claude-UserPromptSubmit", "prompt", "no, use \x1b]0;x\a correct-horse, password: staple").silent()
	p.send("claude-UserPromptSubmit", "prompt", "<task-notification>done").silent()
	interrupt, err := sjson.Set(p.payload("claude-PostToolUseFailure-Bash"), "is_interrupt", true)
	must(t, err)
	p.run(interrupt).silent()

	log := p.run("", "log").prints("denial   git push").prints("no, use").prints("steering interrupt").stdout
	for _, hidden := range []string{token, "correct-horse", "battery", "staple", "opening task", "task-notification", "\x1b"} {
		if strings.Contains(log+p.read(".crosslink/.hookgate/interventions.jsonl"), hidden) {
			t.Errorf("the log shows %q:\n%s", hidden, log)
		}
	}

	p.write(files{configFile: `{"intervention_tracking": false}`})
	p.bash("git push").blocks("git push")
	p.send("claude-UserPromptSubmit").passes()
	if after := p.run("", "log").stdout; after != log {
		t.Errorf("with tracking off, the log grew to:\n%s", after)
	}
}

func TestStateThatCannotBeKeptChangesNoVerdict(t *testing.T) {
	p := newProject(t, files{configFile: `{"tracking_mode": "normal"}`, ".crosslink/.hookgate": "in the way"})
	p.bash("git push").blocks("git push")
	p.edit("a").reminds("no active issue")
	p.send("claude-SessionStart").prints("cannot keep its counters")
}
