package install

import (
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"sentinel/hookgate/dialect"
	"sentinel/hookgate/shell"
)

// IsGate reports whether a hook's command line does nothing but run the gate,
// wherever that is installed. Every call asks this of every hook, so it does not
// parse the line.
func IsGate(command string) bool {
	path, embedded := strings.CutSuffix(strings.TrimSpace(command), " hookgate")
	ends := " \t\n;&|"
	if n := len(path); n > 2 && path[0] == path[n-1] && (path[0] == '\'' || path[0] == '"') {
		path, ends = strings.ReplaceAll(path[1:n-1], `'\''`, ""), path[:1]
	}
	if strings.ContainsAny(path, ends) {
		return false
	}
	if embedded {
		// Sync writes an absolute path, under whatever name the program was given.
		return filepath.Base(path) == "sentinel" || filepath.IsAbs(path)
	}
	return filepath.Base(path) == "hookgate"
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
	case dialect.EventNamed(event) != dialect.SessionEnd:
		hook += `,"timeout":600`
	}
	return `{"hooks":[{` + hook + `}]}`
}
