package grant

import (
	"os"
	"path/filepath"
	"testing"

	"sentinel/hookgate/dialect"
)

func TestAdmits(t *testing.T) {
	for _, c := range []struct {
		pattern, tool, input string
		want                 bool
	}{
		{"", "Grep", "", true},
		{"", "WebFetch", "", false},
		{"WebFetch", "WebFetch", "", true},
		{"WebFetch(domain:example.test)", "WebFetch", `{"url": "https://Example.test:8443/a"}`, true},
		{"WebFetch(domain:example.test)", "WebFetch", `{"url": "https://example.test@other.test/"}`, false},
		{"WebFetch(domain:example.test)", "WebFetch", `{"url": "https://other.test\\@example.test/"}`, false},
		{"WebFetch(domain:*.example.test)", "WebFetch", `{"url": "https://docs.example.test/"}`, true},
		{"Task(Explore)", "Agent", `{"subagent_type": "Explore"}`, true},
		{"Agent(Explore)", "Agent", `{"subagent_type": "general-purpose"}`, false},
		{"Skill(review *)", "Skill", `{"skill": "review"}`, true},
		{"CronCreate(daily)", "CronCreate", "", false},
		{"mcp__db", "mcp__db__query", "", true},
		{"mcp__db", "mcp__db2__query", "", false},
		{"mcp__db__*", "mcp__db__query", "", true},
		{"mcp__db__query", "mcp__db__query_all", "", false},
		{"mcp__*", "CronCreate", "", false},
	} {
		if got := (List{c.pattern}).Admits(dialect.Use{Tool: c.tool, Input: c.input}); got != c.want {
			t.Errorf("%q admits %s %s: %t", c.pattern, c.tool, c.input, got)
		}
	}
}

func TestServersGoByTheNameInTheirTools(t *testing.T) {
	root := t.TempDir()
	save := func(text string) {
		if err := os.WriteFile(filepath.Join(root, serversFile), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	save("\ufeff" + `{"mcpServers": {"my.db": {"command": "db"}, "other": {}}}`)
	servers, warnings, err := List{"mcp__my_db__query", "mcp__gone"}.Servers(root)
	if len(servers) != 1 || servers["my.db"] == nil || len(warnings) != 1 || err != nil {
		t.Errorf("got %s, %q, %v", servers, warnings, err)
	}

	save("{")
	if _, _, err := (List{"mcp__db"}).Servers(root); err == nil {
		t.Error("a broken file gave no error")
	}
	if _, _, err := (List{"WebSearch"}).Servers(root); err != nil {
		t.Errorf("a file that is not needed gave %v", err)
	}
}
