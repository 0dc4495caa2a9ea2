package sandbox

import (
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"golang.org/x/sys/unix"
)

func TestAnAgentReadsOnlyWhatIsShown(t *testing.T) {
	m := newMachine(t)
	policy := m.write(m.state+"/runs/1/policy.json", "policy")
	object := m.write(m.state+"/mirror/objects/pack", "object")
	m.options.Read, m.options.Objects = []string{policy}, filepath.Dir(object)
	var decoys []string
	for _, path := range []string{
		m.home + "/.ssh/id_ed25519", m.home + "/.config/gh/hosts.yml", m.home + "/.npmrc", m.home + "/.claude/.credentials.json",
		m.checkout + "/.env", m.root + "/elsewhere", m.state + "/ledger.db", m.state + "/signing_key",
		m.state + "/runs/1/spec.json", m.state + "/runs/2/work/file",
	} {
		decoys = append(decoys, m.write(path, "decoy"))
	}
	m.link(m.work+"/shortcut", decoys[0])
	b := m.open()
	for _, role := range []Role{Agent, Verify, Base, Git} {
		b.cannotRead(role, append(decoys, "shortcut", "../spec.json", "/proc/1/root"+decoys[0])...)
		b.expect(role, "helloobject", `cat README "$1"`, object)
	}
	b.expect(Verify, "policy", `cat "$1"`, policy)
	b.cannotRead(Git, policy, "/etc/passwd")
	b.cannotWrite(Git, object, "../verdict.json", "/tmp/new")
	b.expect(Agent, "", `for d in /run/*.pid /run/lock /var/lib /var/log /boot /etc/ssh /etc/shadow /etc/ssl/private; do [ ! -e "$d" ] || echo "$d"; done`)
}

func TestAnAgentWritesOnlyItsOwn(t *testing.T) {
	m := newMachine(t)
	policy := m.write(m.state+"/runs/1/policy.json", "policy")
	channel := filepath.Dir(m.write(m.root+"/channel/x", "x"))
	shared := filepath.Dir(m.write(m.home+"/shared/x", "x"))
	docs := filepath.Dir(m.write(m.home+"/docs/x", "x"))
	m.options.Read, m.options.Write = []string{policy}, []string{channel}
	m.options.Config.Read, m.options.Config.Write = []string{docs}, []string{shared}
	b := m.open()
	b.cannotWrite(Agent, policy, docs+"/x", "../verdict.json", m.state+"/ledger.db", m.checkout+"/notes", m.root+"/new")
	b.expect(Agent, "", `for d in / /usr /usr/bin /etc /etc/passwd; do [ ! -w $d ] || echo $d; done`)
	b.run(Agent, `touch made "$1/made" "$2/made" ~/made /tmp/made /var/tmp/made /dev/shm/made`, channel, shared)
	for path, want := range map[string]bool{m.work: true, channel: true, shared: true, m.home: false} {
		if exists(path+"/made") != want {
			t.Errorf("%s/made on the host: want %v", path, want)
		}
	}
	b.cannotWrite(Verify, channel+"/x")
}

func TestHiddenFoldersStayHiddenUnderShownOnes(t *testing.T) {
	m := newMachine(t)
	app := m.root + "/opt/app"
	m.write(app+"/bin/tool", "#!/bin/sh\ncat ${0%/*}/../lib/data")
	m.write(app+"/lib/data", "data")
	decoys := []string{m.write(app+"/src/notes", "decoy"), m.write(app+"/src/bin/inner", "#!/bin/sh"), m.write(app+"/state/ledger.db", "decoy")}
	m.work = filepath.Dir(m.write(app+"/state/runs/1/work/README", "hello"))
	// Each is named through a link, and a different one.
	m.link(m.root+"/alias", "opt/app")
	m.link(m.root+"/checkout", app+"/src")
	m.options.Hide = []string{m.root + "/checkout", app + "/state"}
	m.onPath(m.root+"/alias/bin", app+"/src/bin", app+"/state", m.home, m.root, "/", ".")
	b := m.open()
	b.expect(Agent, "datahello", "tool; cat README")
	b.cannotRead(Agent, append(decoys, m.root+"/alias/src/notes", m.write(m.home+"/diary", "decoy"))...)
}

func TestPlantedLinksDoNotSteerLaterCommands(t *testing.T) {
	m := newMachine(t)
	secret := m.write(m.home+"/.ssh/key", "decoy")
	shared := m.home + "/shared"
	m.write(shared+"/a/inner/x", "x")
	m.write(shared+"/a/docs/x", "x")
	late := m.home + "/late/deep/file"
	m.options.Config.Write = []string{shared + "/a/inner", shared}
	m.options.Read = []string{shared + "/a/docs", late}
	b := m.open()
	b.run(Agent, `cd "$1"; mv a b; mkdir a; ln -s "$2" a/inner; ln -s "$2" a/docs; ln -s "/oldroot$2" ~/late`, shared, filepath.Dir(secret))
	m.write(late, "late")
	b.cannotRead(Agent, secret, shared+"/a/inner/key", shared+"/a/docs/key")
	b.expect(Agent, "late", `cat "$1"`, late)
	if exists(m.home + "/.ssh/deep") {
		t.Error("a mount point was made through the agent's link")
	}
}

const connect = `/usr/bin/python3 -c '
import socket, sys
print(socket.socket(socket.AF_UNIX).connect_ex(sys.argv[1].replace("@", "\0")) == 0)' "$1"`

func listen(t *testing.T, path string) string {
	t.Helper()
	listener, err := net.Listen("unix", path)
	must(t, err)
	t.Cleanup(func() { listener.Close() })
	return path
}

func TestSocketsAreOutOfReachAndTheNetworkIsOpen(t *testing.T) {
	m := newMachine(t)
	tools := filepath.Dir(m.write(m.home+"/bin/tool", "#!/bin/sh"))
	channel := filepath.Dir(m.write(m.root+"/channel/x", "x"))
	m.onPath(tools)
	m.options.Write = []string{channel}
	decoys := []string{listen(t, m.root+"/tmux"), listen(t, m.home+"/ssh-agent"), listen(t, m.state+"/daemon"), listen(t, tools+"/helper")}
	b := m.open()
	for _, path := range decoys {
		b.expect(Agent, "False", connect, path)
	}
	b.expect(Agent, "True", connect, listen(t, channel+"/socket"))

	const scopedSince = 6
	abi, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, 0, 0, unix.LANDLOCK_CREATE_RULESET_VERSION)
	reachable := map[bool]string{true: "False", false: "True"}[errno == 0 && abi >= scopedSince]
	b.expect(Agent, reachable, connect, listen(t, "@"+m.root))

	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte("open")) }))
	defer server.Close()
	_, port, _ := net.SplitHostPort(server.Listener.Addr().String())
	b.expect(Agent, "open", `/usr/bin/python3 -c 'import sys, urllib.request as u; print(u.urlopen(sys.argv[1]).read().decode())' "$1"`, "http://localhost:"+port)
}

func TestNameResolutionAndTLSRootsAreTheHosts(t *testing.T) {
	m := newMachine(t)
	extra := m.write(m.home+"/company/ca.pem", "roots")
	m.options.Env = append(m.options.Env, "NODE_EXTRA_CA_CERTS="+extra)
	b := m.open()
	for _, path := range []string{"/etc/resolv.conf", "/etc/hosts", "/etc/ssl/certs/ca-certificates.crt", extra} {
		want, _ := os.ReadFile(path)
		if got, _ := b.script(Agent, `cat "$1"`, path).Output(); string(got) != string(want) {
			t.Errorf("%s differs inside", path)
		}
	}
}

func TestAnAgentHasNoPrivilegeAndSeesNoOtherProcess(t *testing.T) {
	b := newMachine(t).open()
	b.run(Verify, "true")
	b.run(Base, `touch "$XDG_CACHE_HOME"`)
	must(t, b.Finish(Base))
	// Agent's keeper now holds capabilities for the overlay, and Verify's none.
	for _, role := range []Role{Agent, Verify} {
		b.expect(role, "0000000000000000", `grep -E '^Cap(Prm|Eff|Amb)' /proc/self/status | cut -f2 | sort -u`)
		b.expect(role, "1", `grep NoNewPrivs /proc/self/status | cut -f2`)
		b.expect(role, "", `for f in /proc/sys/kernel/core_pattern /proc/sysrq-trigger; do [ ! -w $f ] || echo $f; done`)
		b.expect(role, "", `[ ! -e /proc/$1 ] || echo visible`, strconv.Itoa(os.Getpid()))
		b.expect(role, "0", `cut -d' ' -f7 /proc/self/stat`) // no controlling terminal
		cmd := b.script(role, `echo $(ls /proc/self/fd)`)
		cmd.ExtraFiles = []*os.File{os.Stdout, os.Stdout}
		if out, _ := cmd.Output(); string(out) != "0 1 2 3\n" { // the last is ls's own
			t.Errorf("%s has descriptors %s", role, out)
		}
	}
}

func TestPrivateSettingsAreHidden(t *testing.T) {
	m := newMachine(t)
	public, key, inner := m.write(m.root+"/etc/a.conf", "x"), m.write(m.root+"/etc/sub/a.key", "x"), m.write(m.root+"/etc/private/b", "x")
	must(t, os.Chmod(key, 0o640))
	must(t, os.Chmod(filepath.Dir(inner), 0o700))
	l := layout{}
	l.hidePrivate(m.root + "/etc")
	if len(l) != 2 || l[key].kind != masked || l[filepath.Dir(inner)].kind != hidden {
		t.Errorf("got %v; want all but %s hidden", l, public)
	}
}
