package modelproxy

import (
	"context"
	"fmt"
	"io"
	"maps"
	"net/http"

	"github.com/tidwall/gjson"

	"sentinel/dispatch/verdict"
)

// Try makes one call that costs nothing. It fails only if the API refuses the
// credential or cannot be reached, since a gateway need not offer that call.
func (c Credential) Try(ctx context.Context) error {
	transport, err := c.transport()
	if err != nil {
		return err
	}
	defer transport.CloseIdleConnections()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, c.upstream.JoinPath(c.api.FreePath).String(), nil)
	if err != nil {
		return err
	}
	maps.Copy(request.Header, c.api.FreeHeader)
	request.Header.Set(c.key.Header, c.key.Prefix+c.secret)
	reply, err := transport.RoundTrip(request)
	if err != nil {
		return fmt.Errorf("cannot reach the model API at %s: %w; check the network and %s", c.upstream.Host, err, c.api.BaseURL)
	}
	defer reply.Body.Close()
	f := Failure{Fault: FaultOf(reply.StatusCode)}
	if c.api.Failure != nil {
		body, _ := io.ReadAll(io.LimitReader(reply.Body, maxErrorBody))
		f, _ = c.api.Failure(reply.StatusCode, gjson.ParseBytes(body))
	}
	if f.Fault == verdict.Auth {
		return fmt.Errorf("%s refused %s (%s); check it, or make a new one", c.upstream.Host, c.key.Variable, reply.Status)
	}
	return nil
}
