package config

import (
	"encoding/json"
	"slices"
	"strings"
)

// shape is what a key takes, as a JSON Schema.
type shape struct {
	Dialect    string            `json:"$schema,omitempty"`
	Title      string            `json:"title,omitempty"`
	Type       string            `json:"type,omitempty"`
	Enum       []string          `json:"enum,omitempty"`
	Minimum    *float64          `json:"minimum,omitempty"`
	Maximum    *float64          `json:"maximum,omitempty"`
	Default    json.RawMessage   `json:"default,omitempty"`
	AnyOf      []*shape          `json:"anyOf,omitempty"`
	Items      *shape            `json:"items,omitempty"`
	Properties map[string]*shape `json:"properties,omitempty"`
	Named      *shape            `json:"additionalProperties,omitempty"`

	// takesOne is set for a list that one item can stand for.
	takesOne bool
}

// Schema returns a JSON Schema of the config's plain form, for editors. Load
// takes more forms, such as quoted numbers, and checks more.
func Schema() json.RawMessage {
	top := shapeOf(func(r *reader) { r.config() })
	top.Dialect, top.Title = "http://json-schema.org/draft-07/schema#", File
	return encode(top)
}

// shapeOf returns the shape of an object with the keys that read asks for, or
// that of the one value if it asks for the key "".
func shapeOf(read func(r *reader)) *shape {
	r := reader{noting: true}
	read(&r)
	top := typed("object")
	for _, k := range r.noted {
		if k.Name == "" {
			return k.shape
		}
		if string(k.Value) != `""` {
			k.shape.Default = k.Value
		}
		top.put(strings.Split(k.Name, "."), k.shape)
	}
	return top
}

func (s *shape) put(path []string, leaf *shape) {
	if path[0] == anyName {
		s.Named = leaf
		return
	}
	if s.Properties == nil {
		s.Properties = map[string]*shape{}
	}
	if len(path) == 1 {
		s.Properties[path[0]] = leaf
		return
	}
	if s.Properties[path[0]] == nil {
		s.Properties[path[0]] = typed("object")
	}
	s.Properties[path[0]].put(path[1:], leaf)
}

// shapeOfKey finds a key that holds a value, among the table's and the user's names.
func shapeOfKey(name string) (*shape, error) {
	s := shapeOf(func(r *reader) { r.config() })
	for _, part := range segments(name) {
		switch {
		case s.Properties[part] != nil:
			s = s.Properties[part]
		case s.Named != nil && part != "" && !strings.Contains(part, anyName):
			s = s.Named
		default:
			return nil, notAKeyError(name)
		}
	}
	if s.Type == "object" {
		return nil, notAKeyError(name)
	}
	return s, nil
}

func (s *shape) allows(kind string) bool {
	return s.Type == kind || slices.ContainsFunc(s.AnyOf, func(s *shape) bool { return s.Type == kind })
}

func typed(kind string) *shape { return &shape{Type: kind} }

func either(a, b *shape) *shape { return &shape{AnyOf: []*shape{a, b}} }

func listOf(item *shape, takesOne bool) *shape {
	return &shape{Type: "array", Items: item, takesOne: takesOne}
}

func ranged(kind string, least, most float64) *shape {
	s := typed(kind)
	if least != -unbounded {
		s.Minimum = &least
	}
	if most != unbounded {
		s.Maximum = &most
	}
	return s
}

func oneOf[T ~string](allowed []T) *shape {
	s := typed("string")
	for _, word := range allowed {
		s.Enum = append(s.Enum, string(word))
	}
	return s
}
