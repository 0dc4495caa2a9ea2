package modelproxy

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httputil"
	"net/url"
	"strings"
)

// maxErrorBody bounds the part of an upstream's error that is passed on.
const maxErrorBody = 1 << 20

func forwarder(c Credential, upstream *url.URL, transport http.RoundTripper) http.Handler {
	return &httputil.ReverseProxy{
		Transport:     transport,
		FlushInterval: -1,
		ErrorLog:      silent(),
		Rewrite: func(r *httputil.ProxyRequest) {
			r.SetURL(upstream)
			// Without Accept-Encoding the transport decompresses, so errors can be read.
			for _, name := range []string{"Authorization", "X-Api-Key", "Cookie", "Connection", "Upgrade", "Accept-Encoding"} {
				r.Out.Header.Del(name)
			}
			r.Out.Header.Set(c.header(c.Secret))
		},
		ModifyResponse: func(r *http.Response) error { return mask(r, c.Secret) },
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, err error) {
			refuse(w, http.StatusBadGateway, "api_error", "cannot reach the model API: "+strings.ReplaceAll(err.Error(), c.Secret, masked))
		},
	}
}

const masked = "[redacted]"

// mask removes the secret from a reply's headers and from an error's body: some
// gateways quote the key that they reject.
func mask(r *http.Response, secret string) error {
	r.Header.Del("Set-Cookie")
	for _, values := range r.Header {
		for i := range values {
			values[i] = strings.ReplaceAll(values[i], secret, masked)
		}
	}
	if r.StatusCode < http.StatusMultipleChoices {
		return nil
	}
	defer r.Body.Close()
	body, err := io.ReadAll(io.LimitReader(r.Body, maxErrorBody))
	r.Body = io.NopCloser(bytes.NewReader(bytes.ReplaceAll(body, []byte(secret), []byte(masked))))
	r.Header.Del("Content-Length")
	return err
}

// refuse answers in the API's own error format, so that agents show the reason.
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
