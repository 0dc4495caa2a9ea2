package dashboard

import (
	"net/http"
	"net/netip"
	"net/url"
	"strings"
)

// policy lets the page load only its own files. With Trusted Types required and
// no policy allowed, the browser refuses to parse any string as markup.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"

// guard turns away what other sites, and other ports, make a browser send.
func (b *Board) guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h := w.Header()
		h.Set("Content-Security-Policy", policy)
		h.Set("Cross-Origin-Opener-Policy", "same-origin")
		h.Set("Cross-Origin-Resource-Policy", "same-origin")
		h.Set("Referrer-Policy", "no-referrer")
		h.Set("X-Content-Type-Options", "nosniff")
		h.Set("Cache-Control", "no-store")
		switch origin := r.Header.Get("Origin"); {
		case !b.answersTo(r.Host):
			http.Error(w, "the dashboard answers only to localhost, an IP address, or the name in sentinel.listen", http.StatusForbidden)
		case origin != "" && origin != "http://"+r.Host && origin != "https://"+r.Host:
			http.Error(w, "the dashboard takes no request from another origin", http.StatusForbidden)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// answersTo stops DNS rebinding, which needs a name. Any port will do, since a
// tunnel may have its own.
func (b *Board) answersTo(host string) bool {
	name := hostname(host)
	_, err := netip.ParseAddr(name)
	return err == nil || name == "localhost" || name == hostname(b.listen)
}

func hostname(address string) string { return strings.ToLower((&url.URL{Host: address}).Hostname()) }
