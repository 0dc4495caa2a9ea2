package install

import (
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"sentinel/hookgate/dialect"
	"sentinel/hookgate/shell"
)

// IsGate reports whether a hook's command line does nothing but run the gate,
// wherever that is installed.
func IsGate(command string) bool {
	if !strings.Contains(command, "hookgate") {
		return false
	}
	script, err := shell.Analyze(command)
	if err != nil || len(script.Commands) != 1 {
		return false
	}
	args := script.Commands[0].Args
	return len(args) == 1 && filepath.Base(args[0]) == "hookgate" ||
		len(args) == 2 && strings.HasPrefix(filepath.Base(args[0]), "sentinel") && args[1] == "hookgate"
}

// entry returns the definition that routes one of a's events to the gate. The
// timeout is long because users' hooks run inside the gate.
func entry(a dialect.Agent, event string, argv []string) string {
	hook := `"type":"command","command":` + string(gjson.AppendJSONString(nil, shell.Command{Args: argv}.String()))
	switch {
	case !a.ClaudeStyle():
		hook += `,"name":"hookgate","timeout":600000`
	case dialect.EventNamed(event) == dialect.BeforeTool:
		// Otherwise a gate that is missing or crashes would let everything through.
		hook += `,"timeout":600,"onFailure":"block"`
	}
	return `{"hooks":[{` + hook + `}]}`
}
