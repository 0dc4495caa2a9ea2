package config

import (
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/robfig/cron/v3"
)

// The aliases are words that versions of crosslink have written.

func enforcementAlias(word string) Enforcement {
	switch word {
	case "enforced":
		return Enforce
	case "disabled", "false":
		return SigningOff
	}
	return ""
}

func disciplineAlias(word string) Discipline {
	switch word {
	case "relaxed":
		return CommentsEncouraged
	case "disabled", "false":
		return CommentsOff
	}
	return ""
}

func levelAlias(word string) Level {
	if word == "none" {
		return Local
	}
	return ""
}

func (r *reader) level(name string) Level {
	return choice(r, name, Local, levelAlias, Local, CI, Thorough)
}

func (r *reader) harness(name string, fallback Harness) Harness {
	return choice(r, name, fallback, nil, Claude, Codex, Gemini, Tabnine, Command)
}

// switchOrCount reads false as 0, true as 1, and a count as itself.
func (r *reader) switchOrCount(name string) (v int) {
	if r.noting {
		defer func() { r.note(name, either(typed("boolean"), ranged("integer", 0, 1000)), switchOr(v)) }()
	}
	e := r.single(name)
	if e == nil {
		return 0
	}
	if n, ok := asNumber(e.value); ok && n >= 0 && n <= 1000 && n == math.Trunc(n) {
		return int(n)
	}
	on, ok := asBool(e.value)
	if !ok {
		r.refuse(e, "use true, false, or a number of stale periods from 1 to 1000")
	}
	if on {
		return 1
	}
	return 0
}

// switchOr writes a count as switchOrCount reads it.
func switchOr(count int) json.RawMessage {
	if count < 2 {
		return encode(count == 1)
	}
	return encode(count)
}

func trimmed(s string) (clean, advice string) { return strings.TrimSpace(s), "" }

// noOption keeps a value from being read as a flag by the program that gets it.
func noOption(s string) (clean, advice string) {
	if strings.HasPrefix(s, "-") || strings.ContainsAny(s, "\r\n") {
		return "", `use a name on one line that does not start with "-"`
	}
	return s, ""
}

func wrapper(s string) (clean, advice string) {
	if strings.EqualFold(s, NoSandbox) {
		return NoSandbox, ""
	}
	return s, ""
}

func label(s string) (clean, advice string) {
	if strings.Contains(s, ",") {
		return "", "GitHub cannot filter by a label with a comma, so rename it, or list each label as its own string"
	}
	// Text copied from a web page may hold no-break spaces.
	return trimmed(strings.ReplaceAll(s, "\u00a0", " "))
}

func login(s string) (clean, advice string) {
	s = strings.TrimPrefix(strings.TrimSpace(s), "@")
	if s == "" || strings.ContainsAny(s, " ,/*@") {
		return "", `use one GitHub login per string, as in "name" or "name[bot]"`
	}
	return s, ""
}

func variable(s string) (clean, advice string) {
	if s = strings.TrimSpace(s); strings.ContainsAny(s, "=$, \t\n") {
		return "", "use one variable's name per string; its value comes from sentinel's environment"
	}
	return s, ""
}

func glob(s string) (clean, advice string) {
	if s = strings.TrimSpace(s); !doublestar.ValidatePattern(s) {
		return "", `use a glob with its brackets closed, as in "checks/**/*.lua"`
	}
	return s, ""
}

// path makes a path absolute: from the home folder after "~", else from the root.
func (r *reader) path(s string) (clean, advice string) {
	s = strings.TrimSpace(s)
	if first, rest, _ := strings.Cut(s, "/"); first == "~" || first == "$HOME" || first == "${HOME}" {
		home, err := os.UserHomeDir()
		if err != nil {
			return "", "set HOME, or use an absolute path"
		}
		return filepath.Join(home, rest), ""
	}
	if filepath.IsAbs(s) {
		return filepath.Clean(s), ""
	}
	return filepath.Join(r.root, s), ""
}

// program is path, except that a bare name is left to be found on PATH.
func (r *reader) program(s string) (clean, advice string) {
	if !strings.Contains(s, "/") {
		return s, ""
	}
	return r.path(s)
}

func schedule(s string) (clean, advice string) {
	const forms = `use five cron fields, as in "*/5 * * * *", or an interval, as in "@every 30s"`
	// The parser panics on a time zone with nothing after it.
	if strings.Contains(s, "TZ=") && !strings.Contains(s, " ") {
		return "", forms
	}
	// It also takes any interval under a second, even a negative one, for a second.
	if every, ok := strings.CutPrefix(s, "@every "); ok {
		if interval, err := time.ParseDuration(every); err != nil || interval <= 0 {
			return "", forms
		}
		return s, ""
	}
	parsed, err := cron.ParseStandard(s)
	if err != nil {
		return "", forms
	}
	// The search covers five years, so any start finds a leap day.
	if parsed.Next(time.Unix(0, 0).UTC()).IsZero() {
		return "", "that day never comes, so use another"
	}
	return s, ""
}
