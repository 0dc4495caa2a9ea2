package gemini

import (
	"encoding/json"
	"math"

	"github.com/tidwall/gjson"

	"sentinel/dispatch/harness/resume"
	"sentinel/hookgate/dialect"
)

// neverMillis is the hooks' time limit. A call whose hook times out is run, so a
// gate that hangs is left to the watchdog.
const neverMillis = math.MaxInt32

// settings is settings.json. What is not set here is turned off.
type settings struct {
	Hooks       map[string][]hookGroup `json:"hooks"`
	HooksConfig toggle                 `json:"hooksConfig"`
	Servers     json.RawMessage        `json:"mcpServers,omitempty"`
	Skills      toggle                 `json:"skills"`
	Tools       struct {
		Core  []string `json:"core"`
		Shell struct {
			Interactive bool `json:"enableInteractiveShell"`
		} `json:"shell"`
	} `json:"tools"`
	Security struct {
		FolderTrust toggle `json:"folderTrust"`
		Auth        struct {
			Type string `json:"selectedType,omitempty"`
		} `json:"auth"`
	} `json:"security"`
	General struct {
		Update    bool   `json:"enableAutoUpdate"`
		Announce  bool   `json:"enableAutoUpdateNotification"`
		Narration bool   `json:"topicUpdateNarration"`
		Plan      toggle `json:"plan"`
	} `json:"general"`
	Privacy struct {
		Statistics bool `json:"usageStatisticsEnabled"`
	} `json:"privacy"`
	Advanced struct {
		IgnoreLocalEnv bool `json:"ignoreLocalEnv"`
	} `json:"advanced"`
	Experimental struct {
		Agents bool `json:"enableAgents"`
	} `json:"experimental"`
}

type toggle struct {
	Enabled bool `json:"enabled"`
}

type hookGroup struct {
	Hooks []hook `json:"hooks"`
}

type hook struct {
	Type    string `json:"type"`
	Command string `json:"command"`
	Timeout int    `json:"timeout"`
}

func (f flavour) settings(s resume.Start) (all settings) {
	all.Hooks, all.HooksConfig.Enabled = map[string][]hookGroup{}, true
	for _, event := range f.agent.Events() {
		// Only Tabnine-style hooks use model events, which fire for each chunk of a reply.
		if !dialect.EventNamed(event).OnModel() || s.Policy.Hooks.Longest() > 0 {
			all.Hooks[event] = []hookGroup{{[]hook{{"command", s.Hook, neverMillis}}}}
		}
	}
	all.Tools.Core = dialect.GeminiTools(s.Policy.Tools())
	servers := gjson.GetBytes(s.Policy.MCPConfig(), "mcpServers")
	all.Servers = json.RawMessage(servers.Raw)
	// The list of core tools shuts out every other tool, a server's too.
	for name := range servers.ForEach {
		all.Tools.Core = append(all.Tools.Core, "mcp_"+name.Str+"_*")
	}
	all.Security.Auth.Type = f.auth
	// A repository's .env could set BASH_ENV for the shell that runs the hooks.
	all.Advanced.IgnoreLocalEnv = true
	return all
}
