package sandbox

import (
	"bufio"
	"context"
	"errors"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/gofrs/flock"

	"sentinel/internal/config"
)

func TestRolesKeepTheirOwnFiles(t *testing.T) {
	eachKind(t, func(t *testing.T, m *machine) {
		b := m.open()
		const list = `for f in ~/mark "$TMPDIR/mark"; do [ ! -e "$f" ] || echo found; done`
		b.run(Agent, `touch ~/mark "$TMPDIR/mark"`)
		b.expect(Agent, "found\nfound", list)
		b.expect(Verify, "", list)
		must(t, b.Finish(Agent))
		b.expect(Agent, "", list)
		b.run(Agent, `mkdir -p ~/locked/in; chmod 0 ~/locked/in ~/locked`)
		must(t, b.Close())
		entries, _ := os.ReadDir(m.options.Dir)
		if slices.ContainsFunc(entries, os.DirEntry.IsDir) || exists(m.home+"/mark") {
			t.Errorf("left behind: %v", entries)
		}
	})
}

func TestCommandsBehaveLikeAnyOther(t *testing.T) {
	t.Setenv("LEAK", "decoy")
	eachKind(t, func(t *testing.T, m *machine) {
		cmd := m.open().script(Agent, `echo "$(cat) $EXTRA$LEAK $1 $PWD"; exit 7`, "--a {{worktree}} $b")
		cmd.Env, cmd.Stdin = append(cmd.Env, "EXTRA=extra"), strings.NewReader("input")
		out, err := cmd.Output()
		var exit *exec.ExitError
		if want := "input extra --a {{worktree}} $b " + m.work + "\n"; string(out) != want || !errors.As(err, &exit) || exit.ExitCode() != 7 {
			t.Errorf("got %q, %v; want %q and exit code 7", out, err, want)
		}
	})
}

func TestCancellingEndsTheWholeTree(t *testing.T) {
	eachKind(t, func(t *testing.T, m *machine) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		cmd := m.open().Command(ctx, Agent, m.work, "sh", "-c", `(env -i setsid nohup flock lock sh -c 'echo held; sleep 600' &); sleep 600`)
		out, err := cmd.StdoutPipe()
		must(t, err)
		must(t, cmd.Start())
		_, err = bufio.NewReader(out).ReadString('\n')
		must(t, err)
		cancel()
		if cmd.Wait() == nil {
			t.Error("a cancelled command succeeded")
		}
		lock := flock.New(m.work + "/lock")
		defer lock.Close()
		if free, _ := lock.TryLock(); !free {
			t.Error("a detached process is still alive")
		}
	})
}

func TestAnyHomeWillDo(t *testing.T) {
	for _, home := range []string{"", "/", "/nonexistent", "/tmp", "/usr", "relative"} {
		m := newMachine(t)
		m.options.Env = []string{"HOME=" + home}
		m.open().expect(Agent, "mark", `touch ~/mark; ls -A ~`)
	}
}

func TestHomeMayBeALink(t *testing.T) {
	m := newMachine(t)
	m.link(m.root+"/alias", "home")
	m.write(m.home+"/dotfiles/bin/tool", "#!/bin/sh\necho ran")
	m.link(m.home+"/bin", "dotfiles/bin")
	m.options.Env = []string{"HOME=" + m.root + "/alias"}
	m.onPath(m.root + "/alias/bin")
	b := m.open()
	b.expect(Agent, "ran", `tool; rm ~/bin; mkdir ~/bin`)
	b.expect(Agent, "ran", `tool`)
	b.cannotRead(Agent, m.root+"/alias/project/notes")
}

func TestWrapperGetsTheWorktreeAsOneArgument(t *testing.T) {
	m := newMachine(t)
	m.work += "/it's $(here)"
	m.write(m.work+"/x", "x")
	m.write(m.home+"/my tools/wrap", "#!/bin/sh\nprintf '%s|%s|' \"$2\" \"$3\"; shift 4; exec \"$@\"")
	m.options.Config.Command = `"$HOME/my tools/wrap" --project-dir {{worktree}} --also={{worktree}}/x --`
	m.open().expect(Agent, m.work+"|--also="+m.work+"/x|"+m.work, `echo "$SENTINEL_SANDBOX_WRITE" | head -1`)
}

func TestWrapperMayAskForTheRealHome(t *testing.T) {
	m := newMachine(t)
	m.wrap()
	m.options.Config.Env = []string{"HOME"}
	m.open().expect(Agent, m.home, `echo ~`)
}

func TestBadCommandsFailAtStart(t *testing.T) {
	m := newMachine(t)
	b := m.open()
	for want, cmd := range map[string]*exec.Cmd{
		"empty":    b.Command(t.Context(), Agent, m.work),
		"absolute": b.Command(t.Context(), Agent, "work", "true"),
	} {
		if err := cmd.Run(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v; want %q", err, want)
		}
	}
}

func TestRelativePathsAreRefused(t *testing.T) {
	m := newMachine(t)
	m.options.Hide = []string{"", "state"}
	if _, err := New(m.options); err == nil || !strings.Contains(err.Error(), `"state" is not an absolute path`) {
		t.Errorf("got %v", err)
	}
}

func TestCheck(t *testing.T) {
	m := newMachine(t)
	t.Setenv("HOME", m.home)
	for _, c := range []struct {
		cfg  config.Sandbox
		want string
	}{
		{config.Sandbox{}, ""},
		{config.Sandbox{Command: "none"}, ""},
		{config.Sandbox{Command: "env -C {{worktree}} --"}, ""},
		{config.Sandbox{Command: "no-such-wrapper --"}, "no-such-wrapper is not on PATH"},
		{config.Sandbox{Command: "./wrap"}, "absolute path"},
		{config.Sandbox{Command: "true"}, "did not run"},
		{config.Sandbox{Command: "env 'open"}, "sandbox.command"},
		{config.Sandbox{Command: " "}, "names no program"},
		{config.Sandbox{Env: []string{"GH_TOKEN"}}, "never get"},
		{config.Sandbox{Read: []string{"/"}}, "sandbox.read names /,"},
		{config.Sandbox{Write: []string{m.home}}, "sandbox.write"},
	} {
		err := Check(t.Context(), c.cfg)
		if (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%+v: got %v; want %q", c.cfg, err, c.want)
		}
	}

	m.write(m.root+"/bin/bwrap", "#!/bin/sh\necho 'bwrap: setting up uid map: Permission denied' >&2; exit 1")
	t.Setenv("PATH", m.root+"/bin")
	err := Check(t.Context(), config.Sandbox{})
	for _, want := range []string{"uid map", "AppArmor", "{{worktree}}", `"none"`} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v; want a mention of %s", err, want)
		}
	}
}
