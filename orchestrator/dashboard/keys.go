package dashboard

import (
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"maps"
	"net/http"
	"sync"
	"time"
)

// ticketLife leaves time to copy a link, or to forward its port.
const ticketLife = 5 * time.Minute

// keys admit browsers. A link ends up in command lines, scrollback and history,
// so it holds only a ticket, which the page trades once for the token. The token
// travels in a header, because cookies go to every port of a host.
type keys struct {
	token string

	mu sync.Mutex
	// tickets holds each one's expiry by its hash, so that a look-up's duration tells nothing.
	tickets map[[sha256.Size]byte]time.Time
}

func newKeys() *keys {
	return &keys{token: rand.Text(), tickets: map[[sha256.Size]byte]time.Time{}}
}

func (k *keys) issue() string {
	k.mu.Lock()
	defer k.mu.Unlock()
	now, ticket := time.Now(), rand.Text()
	maps.DeleteFunc(k.tickets, func(_ [sha256.Size]byte, expiry time.Time) bool { return now.After(expiry) })
	k.tickets[sha256.Sum256([]byte(ticket))] = now.Add(ticketLife)
	return ticket
}

type session struct {
	Token string `json:"token"`
}

func (k *keys) redeem(r *http.Request) (session, error) {
	body, err := decode[struct{ Ticket string }](r)
	if err != nil {
		return session{}, err
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	sum := sha256.Sum256([]byte(body.Ticket))
	expiry := k.tickets[sum]
	delete(k.tickets, sum)
	if time.Now().After(expiry) {
		return session{}, refuse(http.StatusUnauthorized, "this link has been used, or has expired; `sentinel dashboard` makes a new one")
	}
	return session{Token: k.token}, nil
}

func (k *keys) require(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if subtle.ConstantTimeCompare([]byte(r.Header.Get("Authorization")), []byte("Bearer "+k.token)) != 1 {
			w.Header().Set("WWW-Authenticate", "Bearer")
			http.Error(w, "the token is missing, or is from an earlier daemon; run `sentinel dashboard`", http.StatusUnauthorized)
			return
		}
		next.ServeHTTP(w, r)
	})
}
