package dashboard

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestATicketExpires(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		k := newKeys()
		for wait, works := range map[time.Duration]bool{ticketLife - time.Second: true, ticketLife + time.Second: false} {
			body := strings.NewReader(`{"ticket": "` + k.issue() + `"}`)
			time.Sleep(wait)
			if _, err := k.redeem(httptest.NewRequest(http.MethodPost, "/", body)); (err == nil) != works {
				t.Errorf("after %s: %v", wait, err)
			}
		}
	})
}
