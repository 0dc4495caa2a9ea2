package config

import (
	"cmp"
	"slices"
	"strings"
)

// In these two blocks the user names the keys, and the names may hold dots.
const (
	repoAlias = "repo-alias"
	prices    = "sentinel.prices"
)

// keysLike returns the keys that exist because a file uses this name: the alias
// itself, or all three prices of its model.
func keysLike(name string) names {
	if strings.Contains(name, anyName) {
		return nil
	}
	if inside(name, repoAlias) {
		return names{name}
	}
	dot := strings.LastIndexByte(name, '.')
	if !inside(name, prices) || dot == len(prices) {
		return nil
	}
	r := reader{asked: names{}}
	if r.price(name[:dot+1]); slices.Contains(r.asked, name) {
		return r.asked
	}
	return nil
}

// segments splits a key into its blocks and its own name.
func segments(name string) []string {
	if inside(name, repoAlias) {
		return []string{repoAlias, name[len(repoAlias)+1:]}
	}
	if dot := strings.LastIndexByte(name, '.'); inside(name, prices) && dot > len(prices) {
		return append(segments(prices), name[len(prices)+1:dot], name[dot+1:])
	}
	return strings.Split(name, ".")
}

// learn makes the names that a file chose into keys like any other, so that
// they merge and report as the rest do.
func (r *reader) learn(entries []entry) {
	for i := range entries {
		e := &entries[i]
		keys := keysLike(e.name)
		switch {
		case keys == nil:
			if inside(e.name, prices) && !unset(e.value) && !e.value.IsObject() {
				r.fail(e, `%q is no price; give each model an object, as in {"input": 2, "cached_input": 0.2, "output": 10}`, e.name)
			}
		case slices.Contains(r.known, e.name):
		case r.learnt == maxRecords:
			r.fail(e, "there are more than %d aliases and prices; remove some", maxRecords)
			return
		default:
			r.known = append(r.known, keys...)
			r.learnt++
		}
	}
}

// anyName stands for the user's names in the table.
const anyName = "*"

// open declares a block whose keys the user names. read reads one of them.
func (r *reader) open(block string, read func(r *reader)) {
	r.lookUp(block + "." + anyName)
	if r.noting {
		r.noted = append(r.noted, Key{Name: block + "." + anyName, shape: shapeOf(read)})
	}
}

func (r *reader) aliases() (aliases map[string]string) {
	r.open(repoAlias, func(r *reader) { r.text("", "") })
	for _, name := range r.known {
		if !inside(name, repoAlias) || r.values[name] == nil || name == repoAlias+"."+anyName {
			continue
		}
		// crosslink has aliases of its own kinds, so only a served one is checked.
		if address := r.text(name, "", r.pathIfOne); address != "" {
			if aliases == nil {
				aliases = map[string]string{}
			}
			aliases[name[len(repoAlias)+1:]] = address
		}
	}
	return aliases
}

func (r *reader) prices() (table map[string]Price) {
	r.open(prices, func(r *reader) { r.price("") })
	for _, name := range r.known {
		block, ok := strings.CutSuffix(name, ".input")
		if !ok || !inside(block, prices) {
			continue
		}
		input, cached, output := r.values[name], r.values[block+".cached_input"], r.values[block+".output"]
		if input == nil || output == nil {
			if e := cmp.Or(input, cached, output); e != nil {
				r.fail(e, `%q needs both "input" and "output", in dollars per million tokens`, block)
			}
			continue
		}
		if table == nil {
			table = map[string]Price{}
		}
		table[block[len(prices)+1:]] = r.price(block + ".")
	}
	return table
}
