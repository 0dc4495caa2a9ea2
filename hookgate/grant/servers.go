package grant

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"sentinel/hookgate/jsonc"
)

const serversFile = ".mcp.json"

// Servers returns the definitions, from root's .mcp.json, of the MCP servers
// whose tools l admits, and a warning for each pattern that has none.
func (l List) Servers(root string) (servers map[string]json.RawMessage, warnings []string, err error) {
	for _, pattern := range l {
		name, _ := split(pattern)
		wanted, _, ok := splitMCP(name)
		if !ok {
			continue
		}
		doc, err := jsonc.Read(filepath.Join(root, serversFile))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, nil, fmt.Errorf("%s: %w", serversFile, err)
		}
		found := false
		for key, definition := range doc.Root.Get("mcpServers").ForEach {
			if definition.IsObject() && glob(wanted, strings.Map(inToolName, key.Str)) {
				if servers == nil {
					servers = map[string]json.RawMessage{}
				}
				servers[key.Str], found = json.RawMessage(definition.Raw), true
			}
		}
		if !found {
			warnings = append(warnings, fmt.Sprintf("%s: kickoff.allowed_tools has %q, but no server %q is defined here; add it, or agents will lack the tool", serversFile, pattern, wanted))
		}
	}
	return servers, warnings, nil
}

// inToolName spells a character of a server's name as its tools' names do.
func inToolName(r rune) rune {
	if r == '-' || '0' <= r && r <= '9' || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' {
		return r
	}
	return '_'
}
