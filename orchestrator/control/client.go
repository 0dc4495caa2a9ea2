package control

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/http"
	"os"
	"strings"
	"time"

	"sentinel/ledger"
	"sentinel/orchestrator/core"
	"sentinel/orchestrator/journal"
	"sentinel/orchestrator/statedir"
)

// A daemon that is starting or stopping holds the ledger but does not answer.
const (
	patience = 30 * time.Second
	pause    = 10 * time.Millisecond
)

// errCut means that the daemon went away before it answered.
var errCut = errors.New("the daemon stopped before it answered; check `sentinel status`")

// Call runs the operation for a state folder.
func (op Op[In, Out]) Call(ctx context.Context, dir statedir.Dir, in In) (out Out, err error) {
	for deadline := time.Now().Add(patience); ; time.Sleep(pause) {
		out, err = op.remote(ctx, dir, in)
		if errors.Is(err, ErrDown) || op.access == reads && errors.Is(err, errCut) {
			out, err = op.local(ctx, dir, in)
		}
		_, taken := errors.AsType[*statedir.Taken](err)
		if !taken && !errors.Is(err, ledger.ErrBusy) || time.Now().After(deadline) || ctx.Err() != nil {
			return out, err
		}
	}
}

func (op Op[In, Out]) remote(ctx context.Context, dir statedir.Dir, in In) (out Out, err error) {
	if _, err := os.Stat(string(dir)); errors.Is(err, fs.ErrNotExist) {
		return out, ErrDown
	}
	path, err := dir.Socket()
	if err != nil {
		return out, err
	}
	body, err := json.Marshal(in)
	if err != nil {
		return out, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, "http://sentinel/"+op.name, bytes.NewReader(body))
	if err != nil {
		return out, err
	}
	conn, err := net.Dial("unix", path)
	if err != nil {
		return out, ErrDown
	}
	defer conn.Close()
	transport := &http.Transport{DisableKeepAlives: true, DialContext: func(context.Context, string, string) (net.Conn, error) { return conn, nil }}
	response, err := transport.RoundTrip(request)
	if err == nil {
		defer response.Body.Close()
		body, err = readBody(response)
	}
	switch {
	case ctx.Err() != nil:
		return out, ctx.Err()
	case err != nil:
		return out, errCut
	case response.StatusCode == http.StatusNotFound:
		return out, fmt.Errorf("the running daemon is too old for %q; restart it", op.name)
	case response.StatusCode != http.StatusOK:
		return out, errors.New(strings.TrimSpace(string(body)))
	}
	if raw, ok := any(&out).(*Raw); ok {
		*raw = body
		return out, nil
	}
	return out, json.Unmarshal(body, &out)
}

// readBody spares a large answer the copying of a buffer that grows.
func readBody(r *http.Response) ([]byte, error) {
	body := bytes.NewBuffer(make([]byte, 0, r.ContentLength+1+bytes.MinRead))
	_, err := body.ReadFrom(r.Body)
	return body.Bytes(), err
}

func (op Op[In, Out]) local(ctx context.Context, dir statedir.Dir, in In) (out Out, err error) {
	if op.access == needsDaemon {
		if err := dir.Free(); err != nil {
			return out, err
		}
		return out, ErrDown
	}
	if _, err := os.Stat(dir.Ledger()); errors.Is(err, fs.ErrNotExist) {
		return out, ErrNoLedger
	}
	s := service{dir: dir}
	if op.access == reads {
		s.journal, err = journal.OpenReadOnly(dir.Ledger(), pause)
	}
	if op.access == writes || errors.Is(err, journal.ErrOtherRows) {
		var lock io.Closer
		if lock, err = dir.Lock("sentinel " + op.name); err != nil {
			return out, err
		}
		defer lock.Close()
		s.journal, err = journal.Open(dir.Ledger(), pause)
	}
	if err != nil {
		return out, err
	}
	defer s.journal.Close()
	s.submit = func(_ context.Context, in core.Input) error { return record(s.journal, in) }
	return op.do(ctx, s, in)
}

// record stores an operator's command, which depends on no rule. The next
// daemon carries out what follows from it.
func record(j journal.Journal, in core.Input) error {
	state, err := j.Load()
	if err != nil {
		return err
	}
	events, err := j.Step(state, core.Rules{}, in, journal.Now())
	if err != nil {
		return err
	}
	return j.Commit(state, events)
}
