package modelproxy

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strings"

	"golang.org/x/net/http/httpproxy"

	"sentinel/internal/environ"
)

const (
	authToken    = "ANTHROPIC_AUTH_TOKEN"
	apiKey       = "ANTHROPIC_API_KEY"
	subscription = "CLAUDE_CODE_OAUTH_TOKEN"
	baseURL      = "ANTHROPIC_BASE_URL"
)

// ErrNoCredential means that the environment holds no key or token.
var ErrNoCredential = errors.New("no model credential: set " + apiKey +
	", or for a subscription run `claude setup-token` and set " + subscription)

// Credential is a secret and the one place where it may be sent. It survives a
// JSON round trip, and prints without the secret.
type Credential struct {
	// Variable is the one that held Secret; it decides how Secret is presented.
	Variable string `json:"variable"`
	Secret   string `json:"secret"`
	Upstream string `json:"upstream"`
	// Via and Roots carry the daemon's HTTP proxy and extra certificate file to a
	// runner, whose own environment is clean.
	Via   string `json:"via,omitempty"`
	Roots string `json:"roots,omitempty"`
}

func (c Credential) String() string { return c.Variable }

// FromEnv picks the credential that Claude Code itself would use.
func FromEnv(variables []string) (Credential, error) {
	env := environ.Parse(variables)
	c := Credential{
		Upstream: cmp.Or(strings.TrimSpace(env[baseURL]), "https://api.anthropic.com"),
		Roots:    cmp.Or(env["NODE_EXTRA_CA_CERTS"], env["SSL_CERT_FILE"]),
	}
	for _, name := range []string{authToken, apiKey, subscription} {
		if c.Secret == "" {
			c.Variable, c.Secret = name, strings.TrimSpace(env[name])
		}
	}
	upstream, err := c.check()
	if err != nil {
		return Credential{}, err
	}
	proxies := httpproxy.Config{
		HTTPSProxy: cmp.Or(env["HTTPS_PROXY"], env["https_proxy"]),
		HTTPProxy:  cmp.Or(env["HTTP_PROXY"], env["http_proxy"]),
		NoProxy:    cmp.Or(env["NO_PROXY"], env["no_proxy"]),
	}
	if via, _ := proxies.ProxyFunc()(upstream); via != nil {
		c.Via = via.String()
	}
	return c, nil
}

// check returns the upstream's address. Its errors quote no value, since any
// may be a secret in the wrong variable.
func (c Credential) check() (*url.URL, error) {
	if c.Secret == "" {
		return nil, ErrNoCredential
	}
	if strings.ContainsFunc(c.Secret, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return nil, fmt.Errorf("%s holds a space, a line break or a character that is not ASCII; copy it again", c.Variable)
	}
	u, err := url.Parse(c.Upstream)
	if err != nil || u.Host == "" || u.User != nil || u.Scheme != "https" && u.Scheme != "http" {
		return nil, fmt.Errorf("%s is not a usable address; write it as https://HOST[/PATH], without a login", baseURL)
	}
	return u, nil
}

// header returns the header that presents secret the way this kind is presented.
func (c Credential) header(secret string) (name, value string) {
	if c.Variable == apiKey {
		return "X-Api-Key", secret
	}
	return "Authorization", "Bearer " + secret
}

func (c Credential) transport() (*http.Transport, error) {
	t := http.DefaultTransport.(*http.Transport).Clone()
	t.Proxy = nil
	if c.Via != "" {
		t.Proxy = func(*http.Request) (*url.URL, error) { return url.Parse(c.Via) }
	}
	if c.Roots == "" || !strings.HasPrefix(strings.ToLower(c.Upstream), "https:") {
		return t, nil
	}
	pem, err := os.ReadFile(c.Roots)
	if err != nil {
		return nil, fmt.Errorf("certificates for the model API: %w; correct NODE_EXTRA_CA_CERTS or SSL_CERT_FILE", err)
	}
	roots, err := x509.SystemCertPool()
	if err != nil {
		return nil, fmt.Errorf("the system's certificates: %w", err)
	}
	roots.AppendCertsFromPEM(pem)
	t.TLSClientConfig = &tls.Config{RootCAs: roots}
	return t, nil
}
