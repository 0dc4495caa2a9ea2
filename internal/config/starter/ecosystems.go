package starter

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"sentinel/internal/config"
)

// golang ignores the root, because ./... stops at a nested module.
func golang(f folder, _ *folder) config.Commands {
	if !f.has("go.mod") {
		return config.Commands{}
	}
	return config.Commands{Lint: []string{"go vet ./..."}, Test: []string{"go test ./..."}}
}

func rust(f folder, top *folder) config.Commands {
	isWorkspace := func(f folder) bool { return strings.Contains(f.read("Cargo.toml"), "[workspace") }
	if !f.has("Cargo.toml") || top != nil && isWorkspace(*top) && !isWorkspace(f) {
		return config.Commands{}
	}
	all := ""
	if isWorkspace(f) {
		all = " --workspace"
	}
	return config.Commands{Lint: []string{"cargo clippy" + all}, Test: []string{"cargo test" + all}}
}

func node(f folder, top *folder) config.Commands {
	var c config.Commands
	manifest := gjson.Parse(f.read("package.json"))
	// A workspace is installed from its root, whose scripts run its members' too.
	member := top != nil && isNodeWorkspace(*top)
	installed, covered := f, gjson.Result{}
	if member {
		installed, covered = *top, gjson.Parse(top.read("package.json"))
	}
	tool, install := packageManager(installed)
	if !member && (len(manifest.Get("dependencies").Map())+len(manifest.Get("devDependencies").Map()) > 0 || isNodeWorkspace(f)) {
		c.Setup = []string{install}
	}
	runs := func(script string) bool { return hasScript(manifest, script) && !hasScript(covered, script) }
	for _, script := range []string{"lint", "typecheck"} {
		if runs(script) {
			c.Lint = append(c.Lint, tool+" run "+script)
		}
	}
	if runs("test") {
		c.Test = []string{tool + " test"}
		if tool == "bun" {
			c.Test = []string{"bun run test"} // "bun test" is bun's own runner
		}
	}
	return c
}

func hasScript(manifest gjson.Result, name string) bool {
	script := manifest.Get("scripts." + name).Str
	// npm init writes a test script that only fails.
	return script != "" && !strings.Contains(script, "no test specified")
}

func isNodeWorkspace(f folder) bool {
	return f.has("pnpm-workspace.yaml") || gjson.Get(f.read("package.json"), "workspaces").Exists()
}

// packageManager's install command leaves the lock file as it is.
func packageManager(f folder) (tool, install string) {
	switch {
	case f.has("pnpm-lock.yaml"):
		return "pnpm", "pnpm install --frozen-lockfile"
	case f.has("yarn.lock") && f.has(".yarnrc.yml"):
		return "yarn", "yarn install --immutable"
	case f.has("yarn.lock"):
		return "yarn", "yarn install --frozen-lockfile"
	case f.has("bun.lock", "bun.lockb"):
		return "bun", "bun install --frozen-lockfile"
	case f.has("package-lock.json", "npm-shrinkwrap.json"):
		return "npm", "npm ci"
	}
	return "npm", "npm install --no-package-lock"
}

func makefile(f folder, top *folder) config.Commands {
	return tasks("make", f, top, "GNUmakefile", "makefile", "Makefile")
}

func justfile(f folder, top *folder) config.Commands {
	return tasks("just", f, top, "justfile", "Justfile", ".justfile")
}

// tasks takes a root's target to cover that of the same name further down.
func tasks(tool string, f folder, top *folder, files ...string) config.Commands {
	own, covered := targets(f.read(files...)), []string(nil)
	if top != nil {
		covered = targets(top.read(files...))
	}
	first := func(names ...string) []string {
		for _, name := range names {
			if slices.Contains(covered, name) {
				break
			}
			if slices.Contains(own, name) {
				return []string{tool + " " + name}
			}
		}
		return nil
	}
	return config.Commands{Lint: first("lint"), Test: first("test", "tests", "check")}
}

// targets lists the words before the colon of each rule.
func targets(content string) []string {
	var names []string
	for line := range strings.Lines(content) {
		head, rest, isRule := strings.Cut(strings.TrimPrefix(line, "@"), ":")
		assigns := strings.HasPrefix(strings.TrimLeft(rest, ":"), "=")
		if isRule && !assigns && !strings.ContainsAny(line[:1], " \t#") && !strings.Contains(head, "= ") {
			names = append(names, strings.Fields(head)...)
		}
	}
	return names
}
