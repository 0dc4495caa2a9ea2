package dashboard

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"time"
)

// events writes server-sent events.
type events struct {
	w http.ResponseWriter
	// last holds each event's latest data.
	last map[string][]byte
}

// stream serves a function that sends events. Once it has sent one, an error
// only ends the stream; the browser comes back, and gets it as a status.
func stream(run func(*http.Request, *events) error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		out := &events{w: w, last: map[string][]byte{}}
		if err := run(r, out); err != nil && len(out.last) == 0 {
			fail(w, err)
		}
	}
}

// send writes an event, unless it repeats the last of its name.
func send[T any](out *events, name string, value T) error {
	data, err := json.Marshal(value)
	if err != nil || bytes.Equal(data, out.last[name]) {
		return err
	}
	out.last[name] = data
	control := http.NewResponseController(out.w)
	if err := control.SetWriteDeadline(time.Now().Add(patience)); err != nil {
		return err
	}
	if _, err := fmt.Fprintf(out.w, "event: %s\ndata: %s\n\n", name, data); err != nil {
		return err
	}
	return control.Flush()
}
