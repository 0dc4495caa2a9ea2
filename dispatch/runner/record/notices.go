package record

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"

	"sentinel/dispatch/verdict"
)

// AddNotice appends to the run's notices.
func (d Dir) AddNotice(n verdict.Notice) error {
	file, err := os.OpenFile(d.file("notices.jsonl"), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	return errors.Join(json.NewEncoder(file).Encode(n), file.Close())
}

// Notices returns those numbered above after. A line that is still being
// written, or that a crash cut short, is left out.
func (d Dir) Notices(after int) []verdict.Notice {
	data, _ := os.ReadFile(d.file("notices.jsonl"))
	var notices []verdict.Notice
	for line := range bytes.Lines(data) {
		var n verdict.Notice
		if json.Unmarshal(line, &n) == nil && n.Number > after {
			notices = append(notices, n)
		}
	}
	return notices
}
