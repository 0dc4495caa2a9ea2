package dashboard

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"math"
	"net/http"
	"os"
	"strconv"
	"strings"
	"unicode/utf8"

	"sentinel/internal/text"
	"sentinel/internal/timer"
	"sentinel/orchestrator/core"
)

// windowBytes is the most of a transcript that is read or sent at once.
const windowBytes = 64 << 10

// excerpt is the part of a transcript between two offsets.
type excerpt struct {
	From int64  `json:"from"`
	To   int64  `json:"to"`
	Text string `json:"text"`
}

// runOf returns the ID of the run that a request names, and whether it is live.
func (b *Board) runOf(r *http.Request) (id string, live bool, err error) {
	sig, err := b.signal(r)
	if err != nil {
		return "", false, err
	}
	n, err := strconv.Atoi(r.PathValue("run"))
	if err != nil || n < 1 || n > sig.Runs {
		return "", false, refuse(http.StatusNotFound, "%s has no run %.20q; it has had %d", sig.ID, r.PathValue("run"), sig.Runs)
	}
	id = core.RunID(sig.ID, n)
	return id, sig.Live != nil && sig.Live.ID == id, nil
}

// earlier returns the lines that end at an offset.
func (b *Board) earlier(r *http.Request) (excerpt, error) {
	before, err := number(r, "before", math.MaxInt64, math.MaxInt64)
	if err != nil {
		return excerpt{}, err
	}
	id, _, err := b.runOf(r)
	if err != nil {
		return excerpt{}, err
	}
	return tail(b.engine.Executor().LogPath(id), 0, before, windowBytes)
}

// follow sends a transcript's end, and then what is added until the run is over.
// It skips what an agent writes faster than anyone reads; earlier has that.
func (b *Board) follow(r *http.Request, out *events) error {
	from, err := number(r, "from", 0, math.MaxInt64)
	if err != nil {
		return err
	}
	for {
		// Asking first means that an ended run's last lines are in the file.
		id, live, err := b.runOf(r)
		if err != nil {
			return err
		}
		part, err := tail(b.engine.Executor().LogPath(id), from, math.MaxInt64, windowBytes)
		if err != nil {
			return err
		}
		if err := send(out, "lines", part); err != nil {
			return err
		}
		if from = part.To; !live {
			return send(out, "end", from)
		}
		if err := timer.Sleep(r.Context(), rest); err != nil {
			return err
		}
	}
}

// tail returns up to most bytes from the end of a range of a file, cut between
// lines where there are any. A run that has no transcript has an empty one.
func tail(path string, from, to, most int64) (excerpt, error) {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return excerpt{}, nil
	} else if err != nil {
		return excerpt{}, err
	}
	defer file.Close()
	size, err := file.Seek(0, io.SeekEnd)
	if err != nil {
		return excerpt{}, err
	}
	to = min(to, size)
	start := min(max(from, to-most), to)
	data := make([]byte, to-start)
	if _, err := file.ReadAt(data, start); err != nil {
		return excerpt{}, err
	}
	if start > from {
		skip := bytes.IndexByte(data[:len(data)-1], '\n') + 1
		for skip < len(data)-1 && !utf8.RuneStart(data[skip]) {
			skip++
		}
		start, data = start+int64(skip), data[skip:]
	}
	return excerpt{From: start, To: to, Text: string(data)}, nil
}

// lastLine says what an agent is doing, if that can be read.
func lastLine(path string) string {
	end, _ := tail(path, 0, math.MaxInt64, 2<<10)
	lines := strings.TrimSpace(end.Text)
	return text.Cut(text.Line(lines[strings.LastIndexByte(lines, '\n')+1:]), 300)
}
