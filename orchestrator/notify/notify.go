// Package notify posts news to Slack and to plain JSON webhooks. A URL is a
// secret, so everything outside knows a destination only by a name.
package notify

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"sentinel/internal/config"
)

// ErrRefused means that sending again cannot help.
var ErrRefused = errors.New("refused")

// Hooks are destinations, by name.
type Hooks map[string]*url.URL

// New returns the destinations that are switched on.
func New(c config.Notifications) Hooks {
	hooks := Hooks{}
	for _, address := range c.URLs {
		if u, err := url.Parse(address); err == nil && c.Enabled {
			hooks[fmt.Sprintf("%s/%.4x", u.Hostname(), sha256.Sum256([]byte(address)))] = u
		}
	}
	return hooks
}

// Names lists the destinations in order.
func (h Hooks) Names() []string { return slices.Sorted(maps.Keys(h)) }

// Send posts a message. Its errors never hold the URL.
func (h Hooks) Send(ctx context.Context, name string, m Message) error {
	target := h[name]
	if target == nil {
		return fmt.Errorf("%w: %s is no longer in the config", ErrRefused, name)
	}
	body, err := encode(target, m)
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, target.String(), bytes.NewReader(body))
	if err != nil {
		return fmt.Errorf("%w: %s is not a usable URL", ErrRefused, name)
	}
	request.Header.Set("Content-Type", "application/json")
	client := http.Client{Timeout: 15 * time.Second, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.Do(request)
	if err != nil {
		return fmt.Errorf("notifying %s: %w", name, errors.Unwrap(err))
	}
	defer response.Body.Close()
	switch code := response.StatusCode; {
	case code < 300:
		return nil
	case code >= 500 || code == http.StatusTooManyRequests || code == http.StatusRequestTimeout:
		return fmt.Errorf("notifying %s: it answered %d", name, code)
	default:
		return fmt.Errorf("%w: %s answered %d", ErrRefused, name, code)
	}
}

// encode escapes the three characters by which Slack reads a mention or a link.
// A plain message's text is escaped too, since many services show it as Slack does.
func encode(target *url.URL, m Message) ([]byte, error) {
	m.Text = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", "@", "@\u2060").Replace(m.Text)
	if host := strings.ToLower(target.Hostname()); host != "hooks.slack.com" && host != "hooks.slack-gov.com" {
		return json.Marshal(m)
	}
	return json.Marshal(struct {
		Text     string `json:"text"`
		Markdown bool   `json:"mrkdwn"`
		Unfurl   bool   `json:"unfurl_links"`
	}{Text: m.Text})
}
