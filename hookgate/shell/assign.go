package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"sentinel/hookgate/shell/getopt"
)

func (a *analysis) assign(as *syntax.Assign) {
	name := as.Name.Value
	var given value
	if as.Array == nil {
		given = scalar(a.texts(as.Value)...)
	} else {
		given = a.array(as.Array)
	}
	if !as.Append && as.Index == nil {
		a.set(name, widen(given))
		return
	}
	index, known := 0, true
	if as.Index != nil {
		index, known = a.number(as.Index)
	}
	var result value
	combine([][][]string{a.resolve(name, nil), given}, func(picks [][]string) bool {
		list := slices.Clone(picks[0])
		switch {
		case as.Array != nil || !known || index < 0 || index >= len(list):
			list = append(list, picks[1]...)
		case as.Append:
			list[index] += picks[1][0]
		default:
			list[index] = picks[1][0]
		}
		result = append(result, list)
		return a.spend(1, size(list))
	})
	a.set(name, widen(result))
}

// array ignores keys: an expansion with a key might be any of the elements.
func (a *analysis) array(array *syntax.ArrayExpr) value {
	var words []*syntax.Word
	for _, element := range array.Elems {
		if element.Index != nil {
			a.inside(element.Index)
		}
		if element.Value != nil {
			words = append(words, element.Value)
		}
	}
	return a.fields(words)
}

// withEnvironment runs walk with assignments that hold for it alone.
func (a *analysis) withEnvironment(assigns []*syntax.Assign, walk func()) {
	if len(assigns) == 0 {
		walk()
		return
	}
	names := map[string]bool{}
	a.scoped(names, func() {
		for _, as := range assigns {
			names[as.Name.Value], a.exported[as.Name.Value] = true, true
			a.assign(as)
		}
		walk()
	})
}

// declaration follows export, local and their kin.
func (a *analysis) declaration(c *syntax.DeclClause) {
	a.withEnvironment(c.Assigns, func() {})
	args := []string{c.Variant.Value}
	for _, as := range c.Args {
		if as.Name == nil {
			args = append(args, slices.Concat(a.fields([]*syntax.Word{as.Value})...)...)
			continue
		}
		args = append(args, as.Name.Value)
		if !as.Naked {
			a.assign(as)
		}
	}
	a.record(Command{Args: args})
	a.declare(args)
}

func (a *analysis) declare(args []string) {
	parsed := getopt.Spec("").Leading(args[1:])
	for _, word := range parsed.Operands {
		name, text, assigned := strings.Cut(word, "=")
		switch {
		case parsed.Has("f"):
			name = functionKey(name)
		case assigned && syntax.ValidName(name):
			a.set(name, scalar(text))
		}
		if args[0] == "export" || parsed.Has("x") {
			a.exported[name] = true
		}
		if a.locals != nil && args[0] != "export" && args[0] != "readonly" && !parsed.Has("g", "f", "p") {
			a.locals[name] = true
		}
	}
}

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
	delimiter := "\n"
	if given, ok := parsed.Value("d"); ok {
		delimiter = (given + "\x00")[:1]
	}
	return mapped(a.items(in, delimiter), func(line string) string { return strings.ReplaceAll(line, "\x00", "") })
}
