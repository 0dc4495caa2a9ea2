package shell

import (
	"strings"

	"sentinel/hookgate/shell/getopt"
)

// read gives each variable what it would get from every line of the input.
func (a *analysis) read(args []string) {
	parsed := getopt.Spec("a= d= i= n= N= p= t= u=").Leading(args)
	names := parsed.Operands
	if len(names) == 0 {
		names = []string{"REPLY"}
	}
	array, toArray := parsed.Value("a")
	if toArray {
		names = []string{array}
	}
	separators := a.separators()
	separates := func(r rune) bool { return strings.ContainsRune(separators, r) }
	values := make([]value, len(names))
	for _, line := range a.records(parsed) {
		if !a.spend(len(names), 0) {
			return
		}
		if toArray {
			values[0] = append(values[0], strings.FieldsFunc(line, separates))
			continue
		}
		for i := range names {
			line = strings.TrimFunc(line, separates)
			word := line
			if end := strings.IndexFunc(line, separates); end >= 0 && i < len(names)-1 {
				word, line = line[:end], line[end:]
			} else if !strings.HasSuffix(line, Unknown) {
				line = ""
			} else {
				line = Unknown
			}
			values[i] = append(values[i], []string{word})
		}
	}
	for i, name := range names {
		a.set(name, values[i])
	}
}

func (a *analysis) mapfile(args []string) {
	parsed := getopt.Spec("d= n= O= s= u= C= c=").Leading(args)
	name := "MAPFILE"
	if len(parsed.Operands) > 0 {
		name = parsed.Operands[0]
	}
	a.set(name, value{a.records(parsed)})
}

// records returns the input of read or mapfile, cut at its delimiter. There is
// at least one.
func (a *analysis) records(parsed getopt.Args) []string {
	in := a.in
	if descriptor, ok := parsed.Value("u"); ok {
		in = a.file(descriptorPath + descriptor)
	}
	if in != nil {
		in.taken = true
	}
	delimiter := "\n"
	if given, ok := parsed.Value("d"); ok {
		delimiter = (given + "\x00")[:1]
	}
	return mapped(a.items(in, delimiter), func(line string) string { return strings.ReplaceAll(line, "\x00", "") })
}
