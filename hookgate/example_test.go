package hookgate_test

import (
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"
	"strings"

	"sentinel/hookgate"
)

func ExampleMain() {
	root, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(root)
	rules := "preToolUse:\n  Bash:\n    - {type: deny, pattern: npm run build, message: Builds are automatic.}\n"
	if err := os.Mkdir(filepath.Join(root, ".xedant"), 0o755); err != nil {
		log.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(root, ".xedant", "hooks.yml"), []byte(rules), 0o644); err != nil {
		log.Fatal(err)
	}

	payload := fmt.Sprintf(`{"hook_event_name": "BeforeTool", "cwd": %q,
		"tool_name": "run_shell_command", "tool_input": {"command": "cd web && npm run build"}}`, root)
	fmt.Println("exit code", hookgate.Main(nil, strings.NewReader(payload), io.Discard, os.Stdout))
	// Output:
	// hookgate refused this: Builds are automatic. (.xedant/hooks.yml:3)
	// exit code 2
}
