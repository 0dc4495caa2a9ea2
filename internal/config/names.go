package config

import (
	"fmt"
	"slices"
	"strings"
)

// maxUnknown bounds the list of unknown keys.
const maxUnknown = 100

// names are the dotted names of keys.
type names []string

// keyNames returns every key, by noting which ones the table asks for.
func keyNames() names {
	r := reader{asked: make(names, 0, 96)}
	r.config()
	return r.asked
}

func (n names) block(name string) bool {
	return slices.ContainsFunc(n, func(key string) bool { return inside(key, name) })
}

func (n names) covers(name string) bool { return slices.Contains(n, name) || n.block(name) }

func inside(key, block string) bool {
	return len(key) > len(block) && key[len(block)] == '.' && strings.HasPrefix(key, block)
}

// unknown lists the keys that nothing reads, and warns of those that look like
// a slip for a real one.
func (r *reader) unknown() []string {
	var list []string
	for i := range r.written {
		e := &r.written[i]
		if r.known.covers(e.name) || inside(e.name, repoAlias) {
			continue
		}
		if len(list) == maxUnknown {
			return append(list, e.place()+": more unknown keys follow")
		}
		list = append(list, fmt.Sprintf("%s: unknown key %q is ignored", e.place(), e.name))
		if meant := r.known.nearest(e.name); meant != "" {
			r.warn(e, "%q is not a key; did you mean %s?", e.name, meant)
		}
	}
	return list
}

// nearest returns the key or block that name misspells, or the key that it
// puts in the wrong block.
func (n names) nearest(name string) string {
	var misplaced []string
	for _, key := range n {
		for candidate, more := key, true; more; candidate, _, more = cutLast(candidate) {
			if alike(name, candidate) {
				return candidate
			}
		}
		if lastPart(name) == lastPart(key) {
			misplaced = append(misplaced, key)
		}
	}
	if len(misplaced) == 1 {
		return misplaced[0]
	}
	return ""
}

func cutLast(name string) (block, last string, found bool) {
	dot := strings.LastIndexByte(name, '.')
	return name[:max(dot, 0)], name[dot+1:], dot >= 0
}

func lastPart(name string) string {
	_, last, _ := cutLast(name)
	return last
}

// alike reports whether two names differ only in separators and one slip: a
// letter added, dropped or changed, or two swapped.
func alike(a, b string) bool {
	for slipped := false; ; {
		a, b = strings.TrimLeft(a, "_-"), strings.TrimLeft(b, "_-")
		switch {
		case a == "" || b == "":
			return a == b || !slipped && len(a)+len(b) == 1
		case a[0] == b[0]:
			a, b = a[1:], b[1:]
			continue
		case slipped:
			return false
		}
		slipped = true
		switch extra := letters(a) - letters(b); {
		case extra > 0:
			a = a[1:]
		case extra < 0:
			b = b[1:]
		case len(a) > 1 && len(b) > 1 && a[0] == b[1] && a[1] == b[0]:
			a, b = a[2:], b[2:]
		default:
			a, b = a[1:], b[1:]
		}
	}
}

func letters(name string) int { return len(name) - strings.Count(name, "_") - strings.Count(name, "-") }
