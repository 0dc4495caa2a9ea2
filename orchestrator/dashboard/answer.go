package dashboard

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"time"
)

const (
	// patience bounds an answer, and each write to a stream.
	patience     = 10 * time.Second
	maxBodyBytes = 64 << 10
)

// refusal is an error with its own HTTP status.
type refusal struct {
	error
	status int
}

func (r refusal) Unwrap() error {
	return r.error
}

func refuse(status int, format string, args ...any) error {
	return refusal{fmt.Errorf(format, args...), status}
}

// answer serves a function's result as JSON.
func answer[T any](do func(*http.Request) (T, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		ctx, cancel := context.WithTimeout(r.Context(), patience)
		defer cancel()
		r.Body = http.MaxBytesReader(w, r.Body, maxBodyBytes)
		result, err := do(r.WithContext(ctx))
		if err != nil {
			fail(w, err)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(result) // fails only if the browser has left
	}
}

func fail(w http.ResponseWriter, err error) {
	if errors.Is(err, context.DeadlineExceeded) {
		err = refuse(http.StatusServiceUnavailable, "the daemon is up but does not answer; its disk may be full, and its log says")
	}
	refused, _ := errors.AsType[refusal](err)
	http.Error(w, err.Error(), cmp.Or(refused.status, http.StatusInternalServerError))
}

func decode[T any](r *http.Request) (body T, err error) {
	if err := json.NewDecoder(r.Body).Decode(&body); err != nil {
		return body, refuse(http.StatusBadRequest, "the request must be a JSON object of up to %d KiB: %w", maxBodyBytes>>10, err)
	}
	return body, nil
}

// number reads a query parameter that may be absent.
func number(r *http.Request, name string, absent, most int64) (int64, error) {
	value := r.URL.Query().Get(name)
	if value == "" {
		return absent, nil
	}
	n, err := strconv.ParseInt(value, 10, 64)
	if err != nil || n < 0 || n > most {
		return 0, refuse(http.StatusBadRequest, "%s is %.40q; use 0 to %d", name, value, most)
	}
	return n, nil
}
