package modelproxy

import (
	"net/http"
	"time"

	"github.com/tidwall/gjson"

	"sentinel/dispatch/verdict"
)

// API describes one provider's model API. A harness brings its own.
type API struct {
	// Keys are the variables that may hold the credential; the first one set is used.
	Keys []Key
	// Unused are other variables that hold the provider's keys, which are as secret.
	Unused []string
	// Obtain tells someone who has none what to do.
	Obtain string
	// BaseURL is the variable that holds the API's address, and Upstream its default.
	BaseURL, Upstream string
	// Paths are patterns, as in path.Match, for the inference calls below that address.
	Paths []string
	// FreePath, with FreeHeader, is a GET that tries a credential at no cost.
	FreePath   string
	FreeHeader http.Header

	// Usage returns what one event of a reply, or a whole reply, says of the
	// reply's totals so far, and the model if it is named.
	Usage func(event gjson.Result) (model string, tokens verdict.Tokens)
	// Failure reads an error reply, or an event of a reply that began well. It
	// may be nil if the agent's program classes failures itself.
	Failure func(status int, event gjson.Result) (f Failure, failed bool)
}

// Variables returns the names of the Keys.
func (a *API) Variables() (names []string) {
	for _, key := range a.Keys {
		names = append(names, key.Variable)
	}
	return names
}

// Key is a variable that may hold a credential, and how that is presented.
type Key struct{ Variable, Header, Prefix string }

// Bearer is a key that is presented as a bearer token.
func Bearer(variable string) Key { return Key{variable, "Authorization", "Bearer "} }

// Failure is a call that the API did not answer.
type Failure struct {
	// Fault is empty if the request itself was refused, such as one too long.
	Fault   verdict.Fault
	Status  int
	Message string
	RetryAt time.Time
}

// FaultOf returns what an HTTP status means when the reply says no more.
func FaultOf(status int) verdict.Fault {
	switch status {
	case http.StatusBadRequest, http.StatusRequestEntityTooLarge, http.StatusUnprocessableEntity:
		return ""
	case http.StatusUnauthorized, http.StatusForbidden:
		return verdict.Auth
	case http.StatusPaymentRequired:
		return verdict.Billing
	case http.StatusNotFound:
		return verdict.Model
	case http.StatusTooManyRequests:
		return verdict.Quota
	}
	return verdict.Outage
}
