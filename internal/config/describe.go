package config

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"sentinel/internal/redact"
)

// Key is one key, with the value in force.
type Key struct {
	Name  string          `json:"key"`
	Value json.RawMessage `json:"value"`
	// Origins are the places, as FILE:LINE:COLUMN, that make up the value; or
	// "default"; or "derived", for a default that follows another key.
	Origins []string `json:"origins"`

	shape *shape
}

// Describe is Load, and also returns every key in the order of their names.
func Describe(root string) (Config, []Key, error) {
	r, err := open(root, nil)
	if err != nil {
		return Config{}, nil, err
	}
	r.noting = true
	c, err := r.load()
	if err != nil {
		return Config{}, nil, err
	}
	defaults := fields(table(), "")
	keys := slices.DeleteFunc(r.noted, func(k Key) bool { return k.Value == nil })
	for i := range keys {
		k := &keys[i]
		switch e := r.values[k.Name]; {
		case e != nil && word(e.value) != "":
			k.Origins = []string{e.place()}
		case r.appended[k.Name] != nil || bytes.Equal(k.Value, defaults[k.Name]):
			k.Origins = []string{"default"}
		default:
			k.Origins = []string{"derived"}
		}
		for _, e := range r.appended[k.Name] {
			k.Origins = append(k.Origins, e.place())
		}
	}
	slices.SortFunc(keys, func(a, b Key) int { return strings.Compare(a.Name, b.Name) })
	return c, keys, nil
}

// Select returns the key of that name, or the keys of that block.
func Select(keys []Key, name string) ([]Key, error) {
	name = strings.ToLower(strings.TrimSpace(name))
	chosen := slices.DeleteFunc(slices.Clone(keys), func(k Key) bool { return k.Name != name && !inside(k.Name, name) })
	switch {
	case len(chosen) > 0 || name == repoAlias || name == prices:
		return chosen, nil
	case inside(name, repoAlias) || inside(name, prices):
		return nil, fmt.Errorf("%q is not set", name)
	}
	return nil, notAKeyError(name)
}

func notAKeyError(name string) error {
	known := keyNames()
	if known.block(name) || inside(name, prices) {
		return fmt.Errorf("%q is a block; name one of its keys, as `sentinel config schema` lists them", name)
	}
	if meant := known.nearest(name); meant != "" {
		return fmt.Errorf("%q is not a key; did you mean %s?", name, meant)
	}
	return fmt.Errorf("%q is not a key; `sentinel config show` lists them", name)
}

// Masked returns the key with any secret in its value hidden.
func (k Key) Masked() Key {
	value := gjson.ParseBytes(k.Value)
	switch {
	case !holdsText(value):
	case isSecret(k.Name) && value.IsArray():
		k.Value = encode(slices.Repeat([]string{redact.Mask}, len(value.Array())))
	case isSecret(k.Name) || hasPassword(value.Str):
		k.Value = encode(redact.Mask)
	}
	return k
}

// table returns every key with its default.
func table() []Key {
	r := reader{noting: true}
	r.config()
	return r.noted
}

func (r *reader) note(name string, s *shape, value any) {
	r.noted = append(r.noted, Key{Name: name, Value: encode(value), shape: s})
}

// fields returns the keys' values by their names after a prefix.
func fields(keys []Key, prefix string) map[string]json.RawMessage {
	if keys == nil {
		return nil
	}
	values := make(map[string]json.RawMessage, len(keys))
	for _, k := range keys {
		values[strings.TrimPrefix(k.Name, prefix)] = k.Value
	}
	return values
}

// encode is for values that always have a JSON form. It leaves a command's "&&" readable.
func encode(value any) json.RawMessage {
	var b bytes.Buffer
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value)
	return bytes.TrimSpace(b.Bytes())
}
