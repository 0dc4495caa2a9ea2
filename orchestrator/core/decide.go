package core

import "time"

// Input is news from outside. Any input may arrive late or twice.
type Input interface {
	// Names returns the signals that the input is about, which the state must
	// hold if they exist.
	Names() []string
	decide(d *decision) error
}

// Decide returns the events that follow from an input, and changes nothing. An
// error refuses an operator's command.
func Decide(s *State, rules Rules, in Input, now time.Time) ([]Event, error) {
	d := &decision{state: s, rules: rules, now: now}
	if back := s.Global.Time.Sub(now); back > clockSlack {
		d.global(&ClockWentBack{By: back})
	}
	if err := in.decide(d); err != nil {
		return nil, err
	}
	return d.events, nil
}

// Step decides on an input and applies the events.
func Step(s *State, rules Rules, in Input, now time.Time) ([]Event, error) {
	events, err := Decide(s, rules, in, now)
	for _, e := range events {
		Apply(s, e)
	}
	return events, err
}

// Advance steps through everything that follows from the state and the time
// alone. Call it after inputs, and at the time that Wake gives.
func Advance(s *State, rules Rules, now time.Time) []Event {
	var all []Event
	for {
		events, _ := Step(s, rules, tick{}, now)
		if len(events) == 0 {
			return all
		}
		all = append(all, events...)
	}
}

// decision collects the events for one input.
type decision struct {
	state  *State
	rules  Rules
	now    time.Time
	events []Event
}

func (d *decision) emit(signal string, c Change) {
	seq := d.state.Seq + uint64(len(d.events)) + 1
	d.events = append(d.events, Event{Seq: seq, Time: d.now, Signal: signal, Change: c})
}

func (d *decision) global(c Change) { d.emit("", c) }

// after returns the time at which a wait of the given nominal length ends.
func (d *decision) after(wait time.Duration) time.Time { return d.now.Add(d.rules.Scale(wait)) }

// About is embedded by the inputs that concern one signal.
type About struct{ Signal string }

// Names implements Input.
func (a About) Names() []string { return []string{a.Signal} }

// everyone is embedded by the inputs that name no signal.
type everyone struct{}

// Names implements Input.
func (everyone) Names() []string { return nil }

type tick struct{ everyone }

// Each stage sees what the one before it did, on the next tick.
func (tick) decide(d *decision) error {
	for _, stage := range []func(){d.turnRounds, d.admit} {
		if len(d.events) == 0 {
			stage()
		}
	}
	return nil
}
