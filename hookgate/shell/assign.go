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
	for _, list := range given {
		a.prompt(name, strings.Join(list, " "))
	}
	if !as.Append && as.Index == nil {
		a.set(name, a.widen(given))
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
	a.set(name, a.widen(result))
}

// prompt follows the substitutions in a value for PS4, which a shell that traces
// expands before each command.
func (a *analysis) prompt(name, text string) {
	if name == "PS4" {
		a.attempt(": <<_prompt_\n" + text + "\n_prompt_\n")
	}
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
		case parsed.Has("n") && args[0] != "export":
			a.refer(name)
		case parsed.Has("f"):
			name = functionKey(name)
		case assigned && syntax.ValidName(name):
			a.prompt(name, text)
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

func referenceKey(name string) string { return "&" + name }

// refer makes name stand for the variable that its value names, as declare -n does.
func (a *analysis) refer(name string) {
	a.set(referenceKey(name), a.get(name))
	if a.locals != nil {
		a.locals[referenceKey(name)] = true
	}
}
