package journal

import (
	"fmt"
	"hash/fnv"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/tidwall/gjson"
)

const (
	sessionsFolder = "sessions"
	sessionSuffix  = ".session"
	sessionLife    = 30 * 24 * time.Hour
)

// Session holds the counters of one agent session.
type Session struct {
	// Started is set once the session has had a prompt or a tool call.
	Started bool
	// Drift counts the prompts and changes since there last was an active issue.
	Drift int
	// Chars estimates the context used since the last reminder about it.
	Chars int
	// Pending holds reminders that wait for a call which can carry them.
	Pending []string
}

// Update applies change to a session's counters. If they cannot be kept, change
// still runs, on those of a new session.
func (j Journal) Update(id string, change func(*Session)) error {
	var s Session
	hash := fnv.New64a()
	hash.Write([]byte(id))
	f, err := j.lock(filepath.Join(sessionsFolder, strconv.FormatUint(hash.Sum64(), 16)+sessionSuffix), 0)
	if err != nil {
		change(&s)
		return err
	}
	defer f.Close()
	old, err := io.ReadAll(f)
	s = decodeSession(string(old))
	change(&s)
	if err != nil {
		return err
	}
	data := s.encode()
	if _, err := f.WriteAt(data, 0); err != nil || len(data) >= len(old) {
		return err
	}
	return f.Truncate(int64(len(data)))
}

// encode returns s as a JSON list. It is written after every tool, where
// setting up encoding/json for a type would be the largest cost.
func (s Session) encode() []byte {
	data := fmt.Appendf(nil, "[%t,%d,%d", s.Started, s.Drift, s.Chars)
	for _, reminder := range s.Pending {
		data = gjson.AppendJSONString(append(data, ','), reminder)
	}
	return append(data, ']')
}

func decodeSession(data string) Session {
	fields := gjson.Parse(data).Array()
	if len(fields) < 3 {
		return Session{}
	}
	s := Session{Started: fields[0].Bool(), Drift: int(fields[1].Int()), Chars: int(fields[2].Int())}
	for _, reminder := range fields[3:] {
		s.Pending = append(s.Pending, reminder.Str)
	}
	return s
}

// Prune forgets the sessions that have been silent for a month. One that it
// cannot remove is left for next time.
func (j Journal) Prune() {
	folder := filepath.Join(string(j), sessionsFolder)
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		info, err := entry.Info()
		if err == nil && filepath.Ext(entry.Name()) == sessionSuffix && time.Since(info.ModTime()) > sessionLife {
			_ = os.Remove(filepath.Join(folder, entry.Name()))
		}
	}
}
