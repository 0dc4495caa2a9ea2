package control

import (
	"context"
	"encoding/json"
	"errors"
	"net"
	"net/http"
	"os"
	"strconv"
	"time"

	"sentinel/orchestrator"
)

// maxRequestBytes is far above any task that an operator types or pipes in.
const maxRequestBytes = 8 << 20

type handler interface{ mount(*http.ServeMux, service) }

func (op Op[In, Out]) mount(mux *http.ServeMux, s service) {
	mux.HandleFunc("POST /"+op.name, func(w http.ResponseWriter, r *http.Request) {
		var in In
		var out Out
		err := json.NewDecoder(http.MaxBytesReader(w, r.Body, maxRequestBytes)).Decode(&in)
		if err == nil {
			out, err = op.do(r.Context(), s, in)
		}
		if err != nil {
			http.Error(w, err.Error(), http.StatusUnprocessableEntity)
			return
		}
		// Writing fails only if the client has left.
		if raw, ok := any(out).(Raw); ok {
			w.Header().Set("Content-Length", strconv.Itoa(len(raw)))
			_, _ = w.Write(raw)
		} else {
			_ = json.NewEncoder(w).Encode(out)
		}
	})
}

// Serve returns the job that answers on the engine's socket until its ctx ends.
// board may be nil.
func Serve(e *orchestrator.Engine, board Dashboard) orchestrator.Job {
	return func(ctx context.Context) error {
		path, err := e.Dir.Socket()
		if err != nil {
			return err
		}
		// The engine holds the state folder's lock, so any socket here is a dead one's.
		if err := os.RemoveAll(path); err != nil {
			return err
		}
		listener, err := net.Listen("unix", path)
		if err != nil {
			return err
		}
		if err := os.Chmod(path, 0o600); err != nil {
			return errors.Join(err, listener.Close())
		}
		mux := http.NewServeMux()
		for _, op := range served() {
			op.mount(mux, service{journal: e.Journal(), submit: e.Submit, engine: e, dashboard: board})
		}
		server := &http.Server{Handler: mux, ReadHeaderTimeout: 10 * time.Second, BaseContext: func(net.Listener) context.Context { return ctx }}
		failed := make(chan error, 1)
		go func() { failed <- server.Serve(listener) }()
		select {
		case err := <-failed:
			return err
		case <-ctx.Done():
			return server.Shutdown(context.WithoutCancel(ctx))
		}
	}
}
