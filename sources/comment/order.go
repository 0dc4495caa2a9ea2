package comment

import (
	"slices"
	"strings"

	"sentinel/sources"
	"sentinel/sources/github"
)

const prefix = "/sentinel"

// order is what a comment asks for: a verb, or else the work of a label.
type order struct {
	verb  sources.Verb
	label string
}

// read gives the zero order for a comment that asks for nothing. An edited one
// never counts, since its text need not be its author's.
func (s *Source) read(c github.Comment) order {
	if c.Report || c.Updated.After(c.Created) {
		return order{}
	}
	word := commandWord(c.Body)
	if verb := sources.Verb(word); verb == sources.Retry || verb == sources.Cancel {
		return order{verb: verb}
	}
	names := func(label string) bool {
		playbook := label[strings.LastIndexByte(label, ':')+1:]
		return word != "" && strings.EqualFold(strings.Join(strings.Fields(playbook), "-"), word)
	}
	// The built-in playbooks can be asked for even where no label names them.
	labels := slices.Concat(s.Labels, []string{Name + ": fix", Name + ": replicate"})
	if i := slices.IndexFunc(labels, names); i >= 0 {
		return order{label: labels[i]}
	}
	return order{}
}

// commandWord is the word after the prefix, in lower case, if the text starts
// with that. So a quote, a fence or an indented block holds no command.
func commandWord(body string) string {
	for line := range strings.Lines(strings.TrimPrefix(body, "\uFEFF")) {
		words := strings.Fields(strings.ToLower(line))
		if len(words) == 0 {
			continue
		}
		indent, _, _ := strings.Cut(line, "/")
		if len(words) < 2 || words[0] != prefix || len(indent) > 3 || strings.Contains(indent, "\t") {
			break
		}
		return strings.TrimRight(words[1], ".,:;!")
	}
	return ""
}
