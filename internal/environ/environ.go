// Package environ converts between an environment's list form and a map. It
// knows nothing of what any variable means.
package environ

import (
	"slices"
	"strings"
)

// Map holds variables by name.
type Map map[string]string

// Parse reads NAME=value entries. The last of a name wins, as it does in exec.
func Parse(list []string) Map {
	m := make(Map, len(list))
	for _, entry := range list {
		if name, value, ok := strings.Cut(entry, "="); ok {
			m[name] = value
		}
	}
	return m
}

// List returns sorted NAME=value entries. It is never nil, which exec would
// take to mean the caller's whole environment.
func (m Map) List() []string {
	list := make([]string, 0, len(m))
	for name, value := range m {
		list = append(list, name+"="+value)
	}
	slices.Sort(list)
	return list
}
