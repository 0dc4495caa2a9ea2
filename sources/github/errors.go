package github

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

// Answers about one issue or pull request that asking again will not change.
var (
	ErrNotFound    = errors.New("it does not exist, or is no longer visible")
	ErrDeleted     = errors.New("it was deleted")
	ErrTransferred = errors.New("it was transferred to another repository")
)

var errNoRepository = errors.New("GitHub shows this token no such repository; check the name (origin, GH_REPO or sentinel.repos) and the token's access")

// statusError is a reply outside 2xx and 3xx that is not a rate limit.
type statusError struct {
	code    int
	message string
	advice  string // for a 401, from the credential
}

func (e *statusError) Error() string {
	s := fmt.Sprintf("GitHub answered %d", e.code)
	if e.message != "" {
		s += " (" + e.message + ")"
	}
	switch {
	case e.advice != "":
		s += "; " + e.advice
	case e.code == http.StatusForbidden && !e.permanent():
		s += "; check the token's permissions against docs/github.md"
	}
	return s
}

func (e *statusError) Is(target error) bool {
	return target == ErrDeleted && e.code == http.StatusGone
}

func (e *statusError) permanent() bool {
	switch e.code {
	case http.StatusGone, http.StatusUnprocessableEntity, http.StatusRequestEntityTooLarge, http.StatusUnavailableForLegalReasons:
		return true
	case http.StatusForbidden:
		// Any other 403 is a missing permission, which the operator can grant.
		return mentions(e.message, "locked", "archived", "disabled")
	}
	return false
}

// Permanent reports whether a call can never succeed. Every other failure is
// worth repeating later, including a revoked token or lost access.
func Permanent(err error) bool {
	if e, ok := errors.AsType[*statusError](err); ok {
		return e.permanent()
	}
	return errors.Is(err, ErrNotFound) || errors.Is(err, ErrTransferred)
}

// Denied reports that GitHub turned the token away, or shows it no such
// repository. Only the operator can put that right.
func Denied(err error) bool {
	_, app := errors.AsType[appError](err)
	return app || status(err) == http.StatusUnauthorized || status(err) == http.StatusForbidden || errors.Is(err, errNoRepository)
}

// status is the HTTP status behind err, or 0.
func status(err error) int {
	if e, ok := errors.AsType[*statusError](err); ok {
		return e.code
	}
	return 0
}

// unavailable reports that the server lacks an endpoint, or that this kind of
// token may not use it.
func unavailable(err error) bool {
	return slices.Contains([]int{
		http.StatusBadRequest, http.StatusForbidden, http.StatusNotFound,
		http.StatusMethodNotAllowed, http.StatusGone, http.StatusNotImplemented,
	}, status(err))
}

// failed names the action in place of the URL that net/http puts in its
// errors, which is long and may be signed.
func failed(action string, err error) error {
	if e, ok := errors.AsType[*url.Error](err); ok {
		err = e.Err
	}
	return fmt.Errorf("%s: %w", action, err)
}

func mentions(message string, phrases ...string) bool {
	message = strings.ToLower(message)
	return slices.ContainsFunc(phrases, func(p string) bool { return strings.Contains(message, p) })
}
