package resume

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"sentinel/dispatch/harness"
	"sentinel/dispatch/verdict"
	"sentinel/internal/text"
)

// maxSaid bounds one message of the agent's.
const maxSaid = 1 << 20

func (l *leg) handle(e Event) {
	l.id, l.done = cmp.Or(e.Session, l.id), l.done || e.Done
	l.answered = l.answered || e.Said != "" || e.Tool != ""
	if l.said.Len() < maxSaid {
		l.said.WriteString(e.Said)
	}
	if e.Tool != "" {
		l.show()
		l.said.Reset()
		harness.ShowCall(l.Transcript, e.Tool, e.Subject, l.Policy.Workspace)
	}
	harness.ShowReply(l.Transcript, e.Reply, e.Failed)
	if e.Problem != "" {
		l.problem = text.Line(e.Problem)
		fmt.Fprintln(l.Transcript, l.problem)
	}
	if l.program.API == nil {
		l.Used(e.Tokens)
		if e.Replied {
			l.between()
		}
	}
}

func (l *leg) show() {
	if said := strings.TrimSpace(l.said.String()); said != "" {
		fmt.Fprintln(l.Transcript, said)
	}
}

func (l *leg) outcome(fromOutside bool, exit, complaint string) harness.Result {
	said, causes := strings.TrimSpace(l.said.String()), l.gateFailures()
	switch {
	case l.ending != nil:
		return *l.ending
	case !l.live && len(causes) > 0:
		return harness.GateBroken(causes[0])
	case !l.live && (l.answered || l.done || fromOutside && l.session == ""):
		return harness.Faulted(verdict.Gate, harness.GateSilent)
	case l.done:
		return harness.Answered(answerIn(said), said)
	case l.failure != nil && (!fromOutside || l.failure.Fault != ""):
		return harness.APIFailed(l.program.API, *l.failure)
	case fromOutside:
		return harness.Result{Summary: said}
	}
	result := harness.Crashed(l.name(), exit, complaint, l.called || l.answered)
	result.Summary = said
	return result
}

// answerIn returns the JSON object that a message ends with, fenced or not.
func answerIn(said string) gjson.Result {
	// An answer's own texts may hold braces, but not without limit.
	const tries = 200
	said = strings.TrimRight(said, "` \t\r\n")
	for at, try := len(said), 0; try < tries; try++ {
		if at = strings.LastIndexByte(said[:at], '{'); at < 0 {
			break
		}
		if gjson.Valid(said[at:]) {
			return gjson.Parse(said[at:])
		}
	}
	return gjson.Result{}
}
