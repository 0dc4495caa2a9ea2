package modelproxy

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httputil"
	"strings"

	"sentinel/dispatch/verdict"
	"sentinel/internal/redact"
)

// maxErrorBody bounds the part of an upstream's error that is passed on.
const maxErrorBody = 1 << 20

func forwarder(c Credential, transport http.RoundTripper, watcher Watcher) http.Handler {
	secrets := redact.New(c.secret)
	return &httputil.ReverseProxy{
		Transport:     transport,
		FlushInterval: -1,
		ErrorLog:      silent(),
		Rewrite: func(r *httputil.ProxyRequest) {
			r.SetURL(c.upstream)
			// Without Accept-Encoding the transport decompresses, so errors can be read.
			for _, name := range []string{"Authorization", "Cookie", "Connection", "Upgrade", "Accept-Encoding"} {
				r.Out.Header.Del(name)
			}
			for _, key := range c.api.Keys {
				r.Out.Header.Del(key.Header)
			}
			r.Out.Header.Set(c.key.Header, c.key.Prefix+c.secret)
		},
		ModifyResponse: func(r *http.Response) error {
			err := mask(r, secrets)
			watch(r, c.api, watcher)
			return err
		},
		ErrorHandler: func(w http.ResponseWriter, r *http.Request, err error) {
			cause := secrets.String(err.Error())
			if r.Context().Err() == nil {
				watcher.Failed(Failure{Fault: verdict.Outage, Message: cause})
			}
			refuse(w, http.StatusBadGateway, "api_error", "cannot reach the model API: "+cause)
		},
	}
}

// mask removes the secret from a reply's headers and from an error's body: some
// gateways quote the key that they reject.
func mask(r *http.Response, secrets *redact.Redactor) error {
	r.Header.Del("Set-Cookie")
	for _, values := range r.Header {
		for i := range values {
			values[i] = secrets.String(values[i])
		}
	}
	if r.StatusCode < http.StatusMultipleChoices {
		return nil
	}
	defer r.Body.Close()
	body, err := io.ReadAll(io.LimitReader(r.Body, maxErrorBody))
	r.Body = io.NopCloser(strings.NewReader(secrets.String(string(body))))
	r.Header.Del("Content-Length")
	return err
}

// refuse answers in an error format that every agent shows the reason of.
func refuse(w http.ResponseWriter, status int, kind, reason string) {
	type detail struct {
		Type    string `json:"type"`
		Message string `json:"message"`
	}
	w.Header().Set("Content-Type", "application/json")
	if status < http.StatusInternalServerError {
		w.Header().Set("X-Should-Retry", "false")
	}
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(struct {
		Type  string `json:"type"`
		Error detail `json:"error"`
	}{"error", detail{kind, "sentinel: " + reason}})
}
