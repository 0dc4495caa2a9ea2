package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestParseIssue(t *testing.T) {
	for address, want := range map[string]issueAddress{
		"42": {number: 42}, " #42 ": {number: 42}, "acme/api#42": {"acme/api", 42}, "api#7": {"api", 7},
		"https://github.com/acme/api/issues/42#issuecomment-1": {"https://github.com/acme/api", 42},
		"42-fix": {}, "0": {}, "task-1": {}, "99999999999999999999": {},
	} {
		if got, ok := parseIssue(address); ok != (want.number != 0) || ok && got != want {
			t.Errorf("%q gave %+v, %v", address, got, ok)
		}
	}
}

func TestParseTime(t *testing.T) {
	now := time.Date(2030, 6, 10, 12, 0, 0, 0, time.FixedZone("", 2*3600))
	for given, want := range map[string]string{
		"90m": "2030-06-10T08:30:00Z", "2h ago": "2030-06-10T08:00:00Z", "2d": "2030-06-08T10:00:00Z",
		"11:30": "2030-06-10T09:30:00Z", "23:00": "2030-06-09T21:00:00Z", "2030-06-01": "2030-05-31T22:00:00Z",
		"2030-06-01 14:30:05": "2030-06-01T12:30:05.999999999Z", "2030-06-01T14:30:05.25Z": "2030-06-01T14:30:05.25Z",
	} {
		if got, err := parseTime(given, now); err != nil || got.UTC().Format(time.RFC3339Nano) != want {
			t.Errorf("%q gave %v, %v; want %s", given, got.UTC(), err, want)
		}
	}
	if _, err := parseTime("teatime", now); err == nil || !strings.Contains(err.Error(), "14:30") {
		t.Errorf("a word gave %v", err)
	}
}

func TestStartOfLast(t *testing.T) {
	long := strings.Repeat("x", chunkBytes-1) + "\n"
	for _, c := range []struct {
		before, last string
		n            int
	}{{"", "", 1}, {"", "a\nb\n", 2}, {"a\n", "b\nc", 2}, {"a\nb\n", "\n", 1}, {long, long + long, 2}} {
		path := filepath.Join(t.TempDir(), "log")
		if err := os.WriteFile(path, []byte(c.before+c.last), 0o600); err != nil {
			t.Fatal(err)
		}
		file, err := os.Open(path)
		if err != nil {
			t.Fatal(err)
		}
		if got, err := startOfLast(file, c.n); err != nil || got != int64(len(c.before)) {
			t.Errorf("%.10q then %.10q: got %d, %v", c.before, c.last, got, err)
		}
		file.Close()
	}
}
