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

// Credential is a secret and the one place where it may be sent. It prints
// without the secret.
type Credential struct {
	api *API
	// key is the one that held secret; it decides how that is presented.
	key      Key
	secret   string
	upstream *url.URL
	// via and roots are the daemon's HTTP proxy and extra certificate file.
	via, roots string
}

func (c Credential) String() string { return c.key.Variable }

// Credential finds the API's credential among variables. Its errors quote no
// value, since any may be a secret in the wrong variable.
func (a *API) Credential(variables []string) (Credential, error) {
	env := environ.Parse(variables)
	c := Credential{api: a, roots: cmp.Or(env["NODE_EXTRA_CA_CERTS"], env["SSL_CERT_FILE"])}
	for _, key := range a.Keys {
		if c.secret == "" {
			c.key, c.secret = key, strings.TrimSpace(env[key.Variable])
		}
	}
	if c.secret == "" {
		return Credential{}, errors.New("no model credential: " + a.Obtain)
	}
	if strings.ContainsFunc(c.secret, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return Credential{}, fmt.Errorf("%s holds a space, a line break or a character that is not ASCII; copy it again", c.key.Variable)
	}
	u, err := url.Parse(cmp.Or(strings.TrimSpace(env[a.BaseURL]), a.Upstream))
	if err != nil || u.Host == "" || u.User != nil || u.Scheme != "https" && u.Scheme != "http" {
		return Credential{}, fmt.Errorf("%s is not a usable address; write it as https://HOST[/PATH], without a login", a.BaseURL)
	}
	c.upstream = u
	proxies := httpproxy.Config{
		HTTPSProxy: cmp.Or(env["HTTPS_PROXY"], env["https_proxy"]),
		HTTPProxy:  cmp.Or(env["HTTP_PROXY"], env["http_proxy"]),
		NoProxy:    cmp.Or(env["NO_PROXY"], env["no_proxy"]),
	}
	if via, _ := proxies.ProxyFunc()(u); via != nil {
		c.via = via.String()
	}
	return c, nil
}

func (c Credential) transport() (*http.Transport, error) {
	t := http.DefaultTransport.(*http.Transport).Clone()
	t.Proxy = nil
	if c.via != "" {
		t.Proxy = func(*http.Request) (*url.URL, error) { return url.Parse(c.via) }
	}
	if c.roots == "" || c.upstream.Scheme != "https" {
		return t, nil
	}
	pem, err := os.ReadFile(c.roots)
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
