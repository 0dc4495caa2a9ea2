package core

import (
	"fmt"
	"slices"
	"time"
)

// maxNotifications bounds what waits for destinations that are down.
const maxNotifications = 1000

// Notification tells one destination that a round ended, or that dispatch
// stopped. Each destination has its own order, and holds up nothing else.
type Notification struct {
	// Seq and At are those of the event that queued it.
	Seq uint64    `json:"seq,omitempty"`
	At  time.Time `json:"at,omitzero"`
	// Hook is a name for the destination, whose URL is a secret.
	Hook   string `json:"hook"`
	Signal string `json:"signal,omitempty"`
	// Pause says why dispatch stopped, and Capped that a budget stopped it.
	Pause  string `json:"pause,omitempty"`
	Capped bool   `json:"capped,omitempty"`
}

// Key implements Effect. It answers with Notified.
func (n Notification) Key() string { return fmt.Sprint("notification ", n.Seq) }

func (d *decision) notify(n Notification) {
	for _, hook := range d.rules.Hooks {
		n.Hook = hook
		d.global(&NotificationQueued{Notification: n})
	}
}

func (g *Global) nextNotifications() (effects []Effect) {
	taken := map[string]bool{}
	for _, n := range g.Notifications {
		if !taken[n.Hook] {
			taken[n.Hook], effects = true, append(effects, n)
		}
	}
	return effects
}

// Notified tells that a notification was sent, or never will be.
type Notified struct {
	everyone
	NotificationEnded
}

func (in Notified) decide(d *decision) error {
	if slices.ContainsFunc(d.state.Global.Notifications, in.names) {
		d.global(&in.NotificationEnded)
	}
	return nil
}

// NotificationQueued makes a notification durable before it is sent.
type NotificationQueued struct{ Notification }

// Type implements Change.
func (*NotificationQueued) Type() string { return "notification.queued" }

func (c *NotificationQueued) apply(s *State, _ *Signal, e Event) {
	g, n := &s.Global, c.Notification
	n.Seq, n.At = e.Seq, e.Time
	g.Notifications = append(g.Notifications[max(len(g.Notifications)+1-maxNotifications, 0):], n)
	if n.Capped {
		g.CapTold = e.Time
	}
}

// NotificationEnded takes a notification off the queue.
type NotificationEnded struct {
	Notification uint64 `json:"notification"`
	// Failure says why it was given up.
	Failure string `json:"failure,omitempty"`
}

// Type implements Change.
func (*NotificationEnded) Type() string { return "notification.ended" }

func (c NotificationEnded) names(n Notification) bool { return n.Seq == c.Notification }

func (c *NotificationEnded) apply(s *State, _ *Signal, _ Event) {
	s.Global.Notifications = slices.DeleteFunc(s.Global.Notifications, c.names)
}
