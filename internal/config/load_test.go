package config

import (
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf16"
)

// repository writes the shared and the local file; "" leaves one out.
func repository(t testing.TB, shared, local string) string {
	t.Helper()
	root := t.TempDir()
	if err := os.Mkdir(filepath.Join(root, Dir), 0o755); err != nil {
		t.Fatal(err)
	}
	for name, content := range map[string]string{File: shared, LocalFile: local} {
		if content == "" {
			continue
		}
		if err := os.WriteFile(filepath.Join(root, name), []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return root
}

func mustLoad(t *testing.T, shared, local string) Config {
	t.Helper()
	c, err := Load(repository(t, shared, local))
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func expectValues(t *testing.T, got, want Config) {
	t.Helper()
	got.Root, got.Warnings, got.Unknown = want.Root, want.Warnings, want.Unknown
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func everyKey(t testing.TB) string {
	t.Helper()
	content, err := os.ReadFile("testdata/every-key.json")
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func TestDefaults(t *testing.T) {
	c := Default()
	want := Sentinel{
		Schedule: "@every 10m", MaxConcurrent: 3,
		Labels:     LabelSource{true, []string{"agent-todo: replicate", "agent-todo: fix"}},
		Agent:      Agent{Harness: Claude, Model: "claude-sonnet-4-6", Timeout: 30 * time.Minute, Verify: Local},
		Escalation: Escalation{true, Claude, "claude-opus-4-6", 30 * time.Minute, 2, 150, nil},
		Comments:   CommentSource{true}, Listen: "127.0.0.1:0", Webhook: Webhook{Port: 9876}, Fleet: Fleet{Namespace: "default", TaskQueue: "sentinel"},
		Budget:    Budget{10, 50, 200},
		Retention: Retention{14 * day, 10 * gb, gb},
	}
	if !reflect.DeepEqual(c.Sentinel, want) {
		t.Errorf("got  %+v\nwant %+v", c.Sentinel, want)
	}
	if c.Watchdog != (Watchdog{true, 300 * time.Second, 5, 120 * time.Second, 300 * time.Second}) ||
		c.Claims != (Claims{Remote: "origin"}) || c.Signing != (Signing{Enforcement: Audit}) ||
		c.People.Tracking != Strict || !slices.Contains(c.People.Blocked, "git push") || len(c.People.Gated) != 1 ||
		c.Agents.Tracking != Relaxed || slices.Contains(c.Agents.Blocked, "git push") || len(c.Agents.Gated) != 0 {
		t.Errorf("got %+v", c)
	}
	expectValues(t, mustLoad(t, "{}", ""), c)
	expectValues(t, mustLoad(t, "", ""), c)
}

func TestEveryKey(t *testing.T) {
	t.Setenv("HOME", "/home/someone")
	got := mustLoad(t, everyKey(t), "")
	expectValues(t, got, Config{
		People:    Gate{Normal, []string{"gh pr merge"}, []string{"git tag"}, []string{"make "}, CommentsRequired, false, 7, 5000, "/opt/crosslink"},
		Agents:    Gate{Strict, []string{"git push --force "}, []string{"git commit"}, []string{"ls"}, CommentsOff, true, 0, 0, "crosslink2"},
		Commands:  Commands{[]string{"npm ci"}, []string{"npm run lint"}, []string{"npm test"}},
		Verifying: Verifying{9 * time.Minute, []string{"checks/**"}, 64 * kb, false},
		Kickoff:   Kickoff{Thorough, []string{"WebFetch"}},
		Sandbox:   Sandbox{"jail {{worktree}} --", []string{"/home/someone/sdk"}, []string{"/var/scratch"}, []string{"CC"}},
		Signing:   Signing{Enforce, "/home/someone/.ssh/bot", filepath.Join(got.Root, "signers")},
		Claims:    Claims{"upstream", 4},
		Watchdog:  Watchdog{false, 11 * time.Second, 2, 12 * time.Second, 13 * time.Second},
		Sentinel: Sentinel{
			true, "*/5 * * * *", 10, LabelSource{false, []string{"bot: docs"}}, Trust{true, []string{"helper[bot]"}},
			Agent{Command, []string{"./agent", "", "go"}, "small", 5 * time.Minute, CI},
			Escalation{false, Claude, "large", day, 5, 200, []Rung{{Codex, "gpt-5.1"}, {Command, "huge"}}}, Budget{0.5, 7, 8}, Retention{3 * day, gb / 2, 0},
			CISource{true, []string{"ci.yml"}}, []Sweep{{"deps", "@weekly", "fix", "Update them"}}, CommentSource{false},
			[]Repo{{"https://example.com/other", "other", 0}, {"acme/api", "", 2}},
			map[string]Price{"gpt-5.1": {1.25, 0.125, 10}}, "127.0.0.1:8080",
			Webhook{true, 9000, "hush"}, Notifications{true, []string{"https://example.com/hook"}}, GitHubApp{12, "/etc/app.pem"},
			Fleet{"localhost:7233", "ns", "queue", true, "/etc/ca.pem", "/etc/cert.pem", "/etc/key.pem", "temporal"},
		},
		External: External{map[string]string{"other": "https://example.com/other"}, time.Minute, 10 * time.Minute},
	})
	if len(got.Unknown) > 0 {
		t.Errorf("unknown: %q", got.Unknown)
	}
	entries, _ := (&source{File, everyKey(t)}).entries(keyNames())
	for _, name := range keyNames() {
		if !slices.ContainsFunc(entries, func(e entry) bool { return e.name == strings.TrimSuffix(name, ".*") }) {
			t.Errorf("every-key.json lacks %s", name)
		}
	}

	var copied Config
	data, _ := json.Marshal(got)
	// A frozen copy holds all but the secrets.
	got.Sentinel.Webhook.Secret, got.Sentinel.Notifications.URLs = "", nil
	if err := json.Unmarshal(data, &copied); err != nil || !reflect.DeepEqual(copied, got) {
		t.Errorf("after a JSON round trip: %+v, %v", copied, err)
	}
}

func TestEveryKeyIsDocumented(t *testing.T) {
	page, err := os.ReadFile("../../docs/configuration.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range keyNames() {
		documented := func(name string) bool {
			return strings.Contains(string(page), "`"+strings.Replace(name+"`", "*`", "", 1))
		}
		if !documented(name) && !documented(strings.TrimPrefix(name, agentOverrides+".")) {
			t.Errorf("docs/configuration.md lacks %s", name)
		}
	}
}

func TestEncodings(t *testing.T) {
	const plain = "{\n\"sentinel\": {\"sources\": {\"github_labels\": {\"labels\": [\"à faire\"]}}}\n}\n"
	wide := []byte{0xff, 0xfe}
	for _, unit := range utf16.Encode([]rune(plain)) {
		wide = append(wide, byte(unit), byte(unit>>8))
	}
	for _, content := range []string{plain, "\ufeff" + plain, strings.ReplaceAll(plain, "\n", "\r\n"), string(wide)} {
		if got := mustLoad(t, content, "").Sentinel.Labels.Labels; !slices.Equal(got, []string{"à faire"}) {
			t.Errorf("%q gave %q", content, got)
		}
	}
}

func TestFind(t *testing.T) {
	for _, root := range []string{repository(t, "{}", ""), repository(t, "", "{}")} {
		deep := filepath.Join(root, "a", "b")
		// A .crosslink folder with no config in it is passed over.
		if err := os.MkdirAll(filepath.Join(deep, Dir), 0o755); err != nil {
			t.Fatal(err)
		}
		if got, ok := Find(deep); !ok || got != root {
			t.Errorf("Find = %q, %v; want %q", got, ok, root)
		}
	}
	if got, ok := Find(t.TempDir()); ok {
		t.Errorf("found %q", got)
	}
}

func FuzzLoad(f *testing.F) {
	f.Add(everyKey(f), `{"+sandbox.env": "A", "sentinel": null}`)
	f.Add(`{"sentinel.schedule": "TZ=UTC"}`, `{"a": [1,]}`)
	f.Fuzz(func(t *testing.T, shared, local string) {
		r := &reader{known: keyNames()}
		base, baseErr := (&source{File, shared}).entries(r.known)
		overlay, localErr := (&source{LocalFile, local}).entries(r.known)
		if baseErr != nil || localErr != nil {
			return
		}
		r.merge(base, overlay)
		c := r.config()
		r.unknown()
		if n := c.Sentinel.MaxConcurrent; n < 1 || n > mostFleetAgents || c.Watchdog.Staleness <= 0 || c.Sentinel.Retention.MaxBytes <= 0 {
			t.Errorf("out of range: %+v", c)
		}
		for _, name := range []string{"sentinel.enabled", "sentinel.prices.a.b.input"} {
			s := source{File, shared}
			if err := s.set(name, "1"); err != nil || !json.Valid([]byte(s.content)) {
				t.Errorf("set gave %q, %v", s.content, err)
			}
			if err := s.remove(name); err != nil || !json.Valid([]byte(s.content)) {
				t.Errorf("remove gave %q, %v", s.content, err)
			}
		}
	})
}

// BenchmarkLoad reports the gate's load time over that of reading the same file and
// decoding it with encoding/json.
func BenchmarkLoad(b *testing.B) {
	root := repository(b, everyKey(b), "")
	var load, floor time.Duration
	for b.Loop() {
		start := time.Now()
		if _, err := LoadRules(root); err != nil {
			b.Fatal(err)
		}
		load += time.Since(start)

		start = time.Now()
		data, _ := os.ReadFile(filepath.Join(root, File))
		if err := json.Unmarshal(data, new(map[string]any)); err != nil {
			b.Fatal(err)
		}
		floor += time.Since(start)
	}
	b.ReportMetric(float64(load.Microseconds())/float64(b.N), "µs/load")
	b.ReportMetric(float64(load)/float64(floor), "x-floor")
}
