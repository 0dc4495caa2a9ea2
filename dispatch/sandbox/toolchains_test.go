package sandbox

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"sentinel/internal/config"
	"sentinel/internal/testenv"
)

func TestProjectsBuildAndTestWithNoConfiguration(t *testing.T) {
	for tool, project := range map[string]struct {
		files         map[string]string
		script, shows string
	}{
		// A program would compile Go's runtime. Verification's tests run go test in here.
		"go": {map[string]string{
			"go.mod": "module sum\ngo 1.21",
			"sum.go": "package sum\nfunc Two() int { return 1 + 1 }",
		}, "go build . && go list -export -f '{{.Export}}' .", cachePlace + "/go-build/"},
		"npm": {map[string]string{
			"package.json": `{"name": "sum", "scripts": {"test": "node --test"}}`,
			"sum.test.js":  `require("node:test")("adds up", () => require("node:assert").equal(1 + 1, 2))`,
		}, "npm install-test --offline --no-audit", "adds up"},
		"python3": {map[string]string{
			"test_sum.py": "import unittest\nclass T(unittest.TestCase):\n  def test_sum(self): self.assertEqual(1 + 1, 2)",
		}, "python3 -m unittest && /usr/bin/python3 -m pytest", "1 passed"},
		"cargo": {map[string]string{
			"Cargo.toml": "[package]\nname = \"sum\"\nversion = \"0.1.0\"",
			"src/lib.rs": "#[test] fn adds() { assert_eq!(1 + 1, 2) }",
		}, "cargo test --lib --offline", "1 passed"},
	} {
		t.Run(tool, func(t *testing.T) {
			t.Parallel()
			testenv.Tool(t, tool)
			m := newMachine(t)
			m.options.Env = Environ(config.Sandbox{}, os.Environ())
			for name, content := range project.files {
				m.write(m.work+"/"+name, content)
			}
			if out := m.open().run(Verify, project.script); !strings.Contains(out, project.shows) {
				t.Errorf("no %q in:\n%s", project.shows, out)
			}
		})
	}
}

// furnishHome lays out tools the way their installers do. Each prints its own
// name, from a file that it must be able to reach.
func furnishHome(m *machine) (script, want string) {
	tool := func(path, data string) {
		m.write(m.home+"/"+path, "#!/bin/sh\ncat \""+data+"\"")
		m.write(strings.NewReplacer("$HOME", m.home).Replace(data), path+"\n")
		script, want = script+path[strings.LastIndex(path, "/")+1:]+";", want+path+"\n"
	}
	tool(".cargo/bin/cargo", "$HOME/.rustup/toolchains/stable/cargo")
	tool(".pyenv/shims/python", "$HOME/.pyenv/versions/3.12/python")
	tool(".nvm/versions/node/v22/bin/node", m.home+"/.nvm/versions/node/v22/lib/node")
	tool("sdk/go1.26/bin/go", m.home+"/sdk/go1.26/pkg/tool/compile")
	tool(".local/share/pipx/venvs/ruff/bin/ruff", m.home+"/.local/share/pipx/venvs/ruff/lib/ruff")
	m.link(m.home+"/.local/bin/ruff", "../share/pipx/venvs/ruff/bin/ruff")
	var path []string
	for _, dir := range []string{".cargo/bin", ".pyenv/shims", ".nvm/versions/node/v22/bin", "sdk/go1.26/bin", ".local/bin", "other/bin", "missing"} {
		path = append(path, m.home+"/"+dir)
	}
	m.onPath(path...)
	return script, strings.TrimSpace(want)
}

func TestToolchainsUnderHomeWork(t *testing.T) {
	eachKind(t, func(_ *testing.T, m *machine) {
		script, want := furnishHome(m)
		m.open().expect(Agent, want, script)
	})
}

func TestGitMayBeAToolchainsOwn(t *testing.T) {
	m := newMachine(t)
	m.write(m.home+"/brew/lib/git", "its own")
	m.onPath(filepath.Dir(m.write(m.home+"/brew/bin/git", "#!/bin/sh\ncat ~/brew/lib/git")))
	m.open().expect(Git, "its own", "git")
}

func TestToolchainsComeWithoutTheirCredentials(t *testing.T) {
	m := newMachine(t)
	furnishHome(m)
	var decoys []string
	for _, name := range strings.Fields(`.cargo/credentials.toml .cargo/credentials .npmrc .nvm/.npmrc
		.nvm/versions/node/v22/etc/npmrc .pyenv/versions/3.12/pip.conf .local/bin/.env .local/share/keyrings/login
		other/.git/config other/lib/code sdk/notes`) {
		decoys = append(decoys, m.write(m.home+"/"+name, "decoy"))
	}
	decoys = append(decoys, m.write(m.home+"/.pyenv/pyenv.d/exec/pip-rehash.bash", "exit 1"))
	m.write(m.home+"/other/bin/script", "#!/bin/sh")
	m.link(m.home+"/.local/bin/notes", m.home+"/sdk/notes")
	settings := m.write(m.home+"/.cargo/config.toml", "[registry]\ntoken = 'decoy'")
	b := m.open()
	b.cannotRead(Agent, append(decoys, settings, "/.cargo/config.toml")...)
	b.cannotWrite(Agent, m.home+"/.cargo/bin/cargo", m.home+"/.local/bin/new", m.home+"/.rustup/new")

	m.write(settings, "[net]")
	m.options.Config.Read = []string{m.home + "/.nvm/.npmrc"}
	m.open().expect(Agent, "[net]decoy", "cat /.cargo/config.toml ~/.nvm/.npmrc")
}

func TestUsersPythonPackagesStayImportable(t *testing.T) {
	eachKind(t, func(_ *testing.T, m *machine) {
		version := m.open().run(Git, `/usr/bin/python3 -c 'import sys; print("%d.%d" % sys.version_info[:2])'`)
		m.write(m.home+"/.local/lib/python"+version+"/site-packages/mine.py", "print('mine')")
		m.open().expect(Agent, "mine", `/usr/bin/python3 -c 'import mine'`)
	})
}

func TestAnAgentsProgramAndScriptsAreShown(t *testing.T) {
	m := newMachine(t)
	m.write(m.home+"/npm/lib/node_modules/dep/index", "dep ")
	m.write(m.home+"/shells/bin/sh", "#!/bin/sh\nexec /bin/sh \"$@\"")
	m.write(m.home+"/npm/lib/node_modules/agent/cli", "#!"+m.home+"/shells/bin/sh\ncat ~/npm/lib/node_modules/dep/index; sh \"$1\" \"${2#*=}\"")
	m.link(m.home+"/npm/bin/agent", "../lib/node_modules/agent/cli")
	script, settings := m.write(m.checkout+"/agent.sh", `cat "$1"`), m.write(m.root+"/x/settings", "settings")
	sibling := m.write(m.root+"/x/sibling", "decoy")
	t.Setenv("PATH", m.home+"/npm/bin:"+os.Getenv("PATH"))
	path, read, err := Program("agent")
	must(t, err)
	argv := []string{path, script, "--config=" + settings, m.root + "/x", "relative"}
	m.options.Read = append(read, Files(argv)...)
	b := m.open()
	b.expect(Agent, "dep settings", `"$@"`, argv...)
	b.cannotRead(Agent, sibling, m.checkout+"/notes")
	b.cannotWrite(Agent, script, settings)

	if _, _, err := Program("no-such-agent"); err == nil || !strings.Contains(err.Error(), "no-such-agent is not on PATH") {
		t.Errorf("got %v", err)
	}
}
