package shell

import "slices"

// A value holds every list of words that a variable might hold. A scalar is a
// list of one word, and an unset variable is an empty list.
type value [][]string

// inherited is the word in a variable that the line has not set.
const inherited = "\x00"

func scalar(texts ...string) value {
	v := make(value, len(texts))
	for i := range texts {
		v[i] = texts[i : i+1 : i+1]
	}
	return v
}

func (p precision) union(v, more value) value {
	v, more = slices.Clip(p.widen(v)), p.widen(more)
	for _, list := range more {
		if !slices.ContainsFunc(v, func(have []string) bool { return slices.Equal(have, list) }) {
			v = append(v, list)
		}
	}
	return p.widen(v)
}

// widen turns the possibilities that there is no room for into Unknown.
func (p precision) widen(v value) value {
	if len(v) <= p.possibilities {
		return v
	}
	return slices.Concat(v[:p.possibilities/2-1], scalar(Unknown), v[len(v)-p.possibilities/2:])
}

// variables holds the shell's variables. The arguments ("@"), functions and
// aliases are kept among them, under names that no variable can have, so that
// branches and subshells treat them all alike.
type variables struct {
	precision
	values   map[string]variable
	exported map[string]bool
	// process counts the shells started inside one another.
	process int
	// frames holds, for each open branch or scope, what it has overwritten.
	frames []map[string]change
	// locals holds the names that the current function has made its own.
	locals map[string]bool
}

type variable struct {
	value   value
	process int
}

type change struct {
	before variable
	// passed holds the values that were set and then overwritten.
	passed value
}

func (s *variables) get(name string) value {
	v := s.values[name]
	switch {
	case v.value == nil:
		return scalar(inherited)
	case v.process != s.process && !s.exported[name]:
		// It may have been exported before the line began.
		return s.union(v.value, scalar(inherited))
	}
	return v.value
}

// word returns the first text that the line gives a variable.
func (s *variables) word(name string) (string, bool) {
	for _, list := range s.values[name].value {
		if len(list) > 0 && list[0] != inherited {
			return list[0], true
		}
	}
	return "", false
}

func (s *variables) set(name string, v value) {
	if top := len(s.frames) - 1; top >= 0 {
		if s.frames[top] == nil {
			s.frames[top] = map[string]change{}
		}
		c, again := s.frames[top][name]
		if again {
			c.passed = s.union(c.passed, s.values[name].value)
		} else {
			c.before = s.values[name]
		}
		s.frames[top][name] = c
	}
	s.values[name] = variable{v, s.process}
}

func (s *variables) open() { s.frames = append(s.frames, nil) }

// undo closes the innermost frame, restores what it overwrote, and calls each
// for every variable that it set.
func (a *analysis) undo(each func(name string, last, passed value)) {
	top := len(a.frames) - 1
	frame := a.frames[top]
	a.frames = a.frames[:top]
	for name, c := range frame {
		last := a.values[name].value
		a.values[name] = c.before
		a.spend(len(last)+len(c.passed), 0)
		each(name, last, c.passed)
	}
}

// settle closes a frame whose commands might have run in full, in part or not
// at all. It reports whether any variable gained a possibility.
func (a *analysis) settle() (grew bool) {
	a.undo(func(name string, last, passed value) {
		before := a.get(name)
		after := a.union(a.union(before, passed), last)
		grew = grew || len(after) > len(before)
		a.set(name, after)
	})
	return grew
}

func (a *analysis) maybe(walk func()) (grew bool) {
	a.open()
	walk()
	return a.settle()
}

// scoped runs walk and then forgets what it did to the local names.
func (a *analysis) scoped(local map[string]bool, walk func()) {
	a.open()
	walk()
	a.undo(func(name string, last, _ value) {
		if !local[name] {
			a.set(name, last)
		}
	})
}

// subshell runs walk and then forgets all that it set.
func (a *analysis) subshell(walk func()) {
	traps, jumps := a.traps, a.jumps
	a.traps = nil
	a.open()
	walk()
	for _, handler := range a.traps {
		a.source(handler)
	}
	a.undo(func(string, value, value) {})
	a.traps, a.jumps = traps, jumps
}

// A choice follows branches of which exactly one runs.
type choice struct {
	a        *analysis
	branches int
	outcomes map[string]outcome
}

type outcome struct {
	value    value
	branches int
}

func (c *choice) try(walk func()) {
	c.branches++
	c.a.open()
	walk()
	c.a.undo(func(name string, last, _ value) {
		if c.outcomes == nil {
			c.outcomes = map[string]outcome{}
		}
		o := c.outcomes[name]
		if o.value != nil {
			last = c.a.union(o.value, last)
		}
		c.outcomes[name] = outcome{last, o.branches + 1}
	})
}

func (c *choice) merge() {
	for name, o := range c.outcomes {
		if o.branches < c.branches {
			o.value = c.a.union(c.a.get(name), o.value)
		}
		c.a.set(name, o.value)
	}
}
