package journal

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"
)

const (
	notesFile         = "notes.jsonl"
	interventionsFile = "interventions.jsonl"
	olderFile         = "interventions.1.jsonl"
	// maxInterventions is the size at which the newer file becomes the older.
	maxInterventions = 4 << 20
)

// Type says what an entry records.
type Type string

const (
	Note     Type = "note"
	Denial   Type = "denial"
	Steering Type = "steering"
)

// Entry is a note or an intervention.
type Entry struct {
	Time  time.Time `json:"time"`
	Type  Type      `json:"type"`
	Issue string    `json:"issue,omitempty"`
	Agent string    `json:"agent,omitempty"`
	// Subject is a note's kind, or the command, tool or prompt intervened in.
	Subject string `json:"subject"`
	Text    string `json:"text"`
}

// Record adds e, dated now.
func (j Journal) Record(e Entry) error {
	e.Time = time.Now().UTC()
	line, err := json.Marshal(e)
	if err != nil {
		return err
	}
	name := interventionsFile
	if e.Type == Note {
		name = notesFile
	}
	f, err := j.lock(name, os.O_APPEND)
	if err != nil {
		return err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return err
	}
	// A line that a crash cut short must not spoil this one.
	last := []byte{'\n'}
	if _, err := f.ReadAt(last, info.Size()-1); err == nil && last[0] != '\n' {
		line = append([]byte{'\n'}, line...)
	}
	if _, err := f.Write(append(line, '\n')); err != nil {
		return err
	}
	if name == notesFile || info.Size() < maxInterventions {
		return nil
	}
	// Another call may have moved the file while this one waited for it.
	if current, err := os.Stat(f.Name()); err != nil || !os.SameFile(info, current) {
		return nil
	}
	return os.Rename(f.Name(), filepath.Join(string(j), olderFile))
}

// Entries returns the notes and interventions, oldest first.
func (j Journal) Entries() ([]Entry, error) {
	var all []Entry
	for _, name := range [...]string{olderFile, interventionsFile, notesFile} {
		entries, err := j.read(name, "")
		if err != nil {
			return nil, err
		}
		all = append(all, entries...)
	}
	slices.SortStableFunc(all, func(a, b Entry) int { return a.Time.Compare(b.Time) })
	return all, nil
}

// Noted reports whether the issue has a note of this kind.
func (j Journal) Noted(issue, kind string) bool {
	// Notes that cannot be read are as good as none, and writing one shows why.
	notes, _ := j.read(notesFile, issue)
	return slices.ContainsFunc(notes, func(e Entry) bool { return e.Issue == issue && e.Subject == kind })
}

// read returns the entries of a file whose lines hold the text.
func (j Journal) read(name, text string) ([]Entry, error) {
	data, err := os.ReadFile(filepath.Join(string(j), name))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var entries []Entry
	for line := range bytes.Lines(data) {
		var e Entry
		if bytes.Contains(line, []byte(text)) && json.Unmarshal(line, &e) == nil {
			entries = append(entries, e)
		}
	}
	return entries, nil
}
