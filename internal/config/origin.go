package config

import "strings"

// Origin returns the file, line and column that give a key its value, or ""
// if the default applies or the files cannot be read. For a list, a non-empty
// item asks for the place of that item.
func Origin(root, key, item string) string {
	r, err := open(root, nil)
	if err != nil {
		return ""
	}
	for _, e := range append([]*entry{r.values[key]}, r.appended[key]...) {
		if e == nil {
			continue
		}
		if item == "" {
			return e.place()
		}
		for _, held := range listed(e.value).ForEach {
			switch {
			case strings.TrimSpace(held.Str) != strings.TrimSpace(item):
			case e.value.IsArray():
				return e.from.place(held.Index)
			default:
				return e.place()
			}
		}
	}
	return ""
}
