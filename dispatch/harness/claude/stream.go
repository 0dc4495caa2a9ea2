package claude

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"sentinel/dispatch/harness"
	"sentinel/dispatch/verdict"
)

// stream follows the events of one process.
type stream struct {
	*conversation
	harness.Turn
	in *input

	hooked       bool // the gate ran at the session's start
	prompted     bool
	stopped      bool
	gateFailures int
	aborted      *harness.Result

	result gjson.Result // the last result event
	// apiError is the kind of the model call that failed last, until one succeeds.
	apiError string
	retryAt  time.Time
	// said is the agent's last text before any reminder to give its answer.
	said     string
	reminded bool
}

func (s *stream) handle(event gjson.Result) {
	switch event.Get("type").Str {
	case "stream_event":
		// The cost otherwise comes only with a result, which a killed run never gives.
		if event.Get("event.type").Str == "message_stop" {
			s.in.control("get_usage")
		}
	case "control_response":
		session := event.Get("response.response.session")
		s.spend(session.Get("total_cost_usd").Float(), reported(session.Get("model_usage")))
	case "system":
		s.system(event)
	case "rate_limit_event":
		if info := event.Get("rate_limit_info"); info.Get("status").Str == "rejected" && info.Get("resetsAt").Exists() {
			s.retryAt = time.Unix(info.Get("resetsAt").Int(), 0).UTC()
		}
	case "assistant":
		s.apiError = event.Get("error").Str
		if said := event.Get(`message.content.#(type=="text").text`).Str; said != "" && !s.reminded {
			s.said = said
		}
		render(s.Transcript, event, s.Policy.Workspace)
	case "user":
		if event.Get("isReplay").Bool() {
			s.reminded = false
			if event.Get("uuid").Str == s.in.unread {
				s.in.unread = ""
			}
		}
		s.reminded = s.reminded || event.Get("isSynthetic").Bool() && s.said != ""
		render(s.Transcript, event, s.Policy.Workspace)
	case "result":
		s.result = event
		s.spend(event.Get("total_cost_usd").Float(), reported(event.Get("modelUsage")))
		// A message that is still unread starts another turn in this process.
		if s.in.unread == "" {
			s.in.close()
		} else if ending := event.Get("terminal_reason").Str; ending == "" || ending == "budget_exhausted" {
			s.stop()
		}
	}
}

func (s *stream) system(event gjson.Result) {
	switch event.Get("subtype").Str {
	case "hook_response":
		s.hookResponse(event)
	case "init":
		for _, server := range event.Get(`mcp_servers.#(status=="failed")#.name`).Array() {
			fmt.Fprintf(s.Transcript, "The MCP server %s did not start.\n", server.Str)
		}
	case "api_retry":
		s.apiError = cmp.Or(event.Get("error").Str, "unknown")
		fmt.Fprintf(s.Transcript, "The model API failed (%s); retry %d of %d.\n",
			s.apiError, event.Get("attempt").Int(), event.Get("max_retries").Int())
		// Claude Code would go on trying a refused key for three minutes.
		if faultOf(s.apiError) == verdict.Auth && event.Get("attempt").Int() > 1 {
			s.abort(s.apiFault(""))
		}
	}
}

func (s *stream) hookResponse(event gjson.Result) {
	ran := event.Get("outcome").Str == "success"
	switch event.Get("hook_event").Str {
	case "SessionStart":
		s.hooked = ran
	case "PreToolUse":
		// Exit 2 is a refusal: the gate at work.
		if ran || event.Get("exit_code").Int() == 2 {
			s.gateFailures = 0
			return
		}
		s.gateFailures++
		ran = s.gateFailures < harness.MaxGateFailures
	default:
		return
	}
	if !ran {
		cause := cmp.Or(strings.TrimSpace(event.Get("stderr").Str), event.Get("outcome").Str)
		s.abort(harness.GateBroken(cause))
	}
}

// abort ends the turn with result, whatever the program goes on to say.
func (s *stream) abort(result harness.Result) {
	if !s.stopped {
		s.aborted = &result
		s.stop()
	}
}

func (s *stream) stop() {
	s.stopped = true
	s.in.control("interrupt")
	s.in.close()
}
