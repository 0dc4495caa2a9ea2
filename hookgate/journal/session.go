package journal

import (
	"encoding/json"
	"hash/fnv"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"time"
)

const (
	sessionsFolder = "sessions"
	sessionSuffix  = ".session"
	sessionLife    = 30 * 24 * time.Hour
)

// Session holds the counters of one agent session.
type Session struct {
	// Started is set once the session has had a prompt or a tool call.
	Started bool `json:"started"`
	// Drift counts the prompts and changes since there last was an active issue.
	Drift int `json:"drift"`
	// Chars estimates the context used since the last reminder about it.
	Chars int `json:"chars"`
	// Pending holds reminders that wait for a call which can carry them.
	Pending []string `json:"pending,omitempty"`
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
	if data, err := io.ReadAll(f); err != nil || json.Unmarshal(data, &s) != nil {
		s = Session{}
	}
	change(&s)
	data, err := json.Marshal(s)
	if err != nil {
		return err
	}
	if _, err := f.WriteAt(data, 0); err != nil {
		return err
	}
	return f.Truncate(int64(len(data)))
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
