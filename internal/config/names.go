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
	r := reader{asked: make(names, 0, 128)}
	r.config()
	return r.asked
}

func (n names) block(name string) bool {
	return slices.ContainsFunc(n, func(key string) bool { return inside(key, name) })
}

func (n names) covers(name string) bool { return slices.Contains(n, name) || n.block(name) }

func inside(key, block string) bool {
	if len(key) <= len(block) || key[len(block)] != '.' || !strings.HasPrefix(key, block) {
		return false
	}
	// The names of aliases and models may hold dots: gpt-5.1 is not in gpt-5.
	return !strings.HasPrefix(block, repoAlias+".") &&
		(!strings.HasPrefix(block, prices+".") || !strings.Contains(key[len(block)+1:], "."))
}

// unknown lists the keys that nothing reads. One that looks like a slip for a
// real one gets a warning instead.
func (r *reader) unknown() []string {
	var list []string
	count := 0
	for i := range r.written {
		e := &r.written[i]
		if r.known.covers(e.name) || inside(e.name, prices) && e.value.IsObject() {
			continue
		}
		if count++; count > maxUnknown {
			return append(list, e.place()+": more unknown keys follow")
		}
		if meant := r.known.nearest(e.name); meant != "" {
			r.warn(e, "unknown key %q is ignored; did you mean %s?", e.name, meant)
		} else {
			list = append(list, fmt.Sprintf("%s: unknown key %q is ignored", e.place(), e.name))
		}
	}
	return list
}

// nearest returns the key or block that name misspells, or the key that it
// puts in the wrong block.
func (n names) nearest(name string) string {
	leaf := name[strings.LastIndexByte(name, '.')+1:]
	misplaced, count := "", 0
	for _, key := range n {
		// Only a name of about the same length can be a slip, or differ by separators.
		for end := max(len(name)-2, 1); end <= min(len(name)+4, len(key)); end++ {
			if (end == len(key) || key[end] == '.') && alike(name, key[:end]) {
				return key[:end]
			}
		}
		if block, ok := strings.CutSuffix(key, leaf); ok && (block == "" || block[len(block)-1] == '.') {
			misplaced, count = key, count+1
		}
	}
	if count != 1 {
		return ""
	}
	return misplaced
}

// alike reports whether two names differ only in separators and one slip: a
// letter added, dropped or changed, or two swapped.
func alike(a, b string) bool {
	same := func(a, b string) bool {
		a, b = afterCommonStart(a, b)
		return a == "" && b == ""
	}
	if a, b = afterCommonStart(a, b); a == "" || b == "" {
		return len(a)+len(b) <= 1
	}
	swapped := len(a) > 1 && len(b) > 1 && a[0] == b[1] && a[1] == b[0]
	return same(a[1:], b) || same(a, b[1:]) || same(a[1:], b[1:]) || swapped && same(a[2:], b[2:])
}

func afterCommonStart(a, b string) (restA, restB string) {
	for {
		switch {
		case a != "" && b != "" && a[0] == b[0]:
			a, b = a[1:], b[1:]
		case a != "" && (a[0] == '_' || a[0] == '-'):
			a = a[1:]
		case b != "" && (b[0] == '_' || b[0] == '-'):
			b = b[1:]
		default:
			return a, b
		}
	}
}
