package shell

import (
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// spread returns "@" or "*" if p stands for all the words of a list.
func spread(p *syntax.ParamExp) string {
	text := ""
	if index, ok := p.Index.(*syntax.Word); ok {
		text = index.Lit()
	} else if p.Param != nil {
		text = p.Param.Value
	}
	if text == "@" || text == "*" {
		return text
	}
	return ""
}

// lookup returns a variable's value as an expansion sees it.
func (a *analysis) lookup(name string) value { return a.resolve(name, []string{Unknown}) }

// resolve returns a variable's value, with fromEnvironment for one that the line
// never sets. One that it sets on some paths is taken to be unset on the others.
func (a *analysis) resolve(name string, fromEnvironment []string) value {
	if target, ok := a.word(referenceKey(name)); ok {
		name = target
	}
	v := slices.Clone(a.get(name))
	for i, list := range v {
		a.spend(1+len(list), 0)
		switch {
		case len(list) != 1 || list[0] != inherited:
		case name == "PWD" || name == "CLAUDE_PROJECT_DIR":
			v[i] = []string{WorkDir}
		case name == "HOME":
			v[i] = []string{"~"}
		case name == "IFS":
			v[i] = []string{blanks}
		case name == "SHELL" || name == "BASH" || name == "0":
			v[i] = []string{"bash"}
		case len(v) > 1:
			v[i] = nil
		default:
			v[i] = fromEnvironment
		}
	}
	return v
}

func (a *analysis) parameter(p *syntax.ParamExp, in context) (texts []string) {
	if p.Param == nil || p.Length || p.Names != 0 || p.Excl && p.Index != nil || len(p.Modifiers)+len(p.Subscripts) > 0 {
		a.inside(p)
		return []string{Unknown}
	}
	lists, fallback := a.selection(p), []string(nil)
	if p.Exp != nil && p.Exp.Op <= syntax.AssignUnsetOrNull {
		lists, fallback = a.conditional(p, lists, in)
	} else {
		lists = a.edit(p, lists)
	}
	for _, list := range lists {
		a.spend(len(list), size(list))
		if in <= bareDefault || in == quoted && spread(p) == "@" {
			words := mapped(list, func(word string) string {
				if in == quoted {
					return protect(word, in)
				}
				return a.split(word, in)
			})
			texts = append(texts, strings.Join(words, boundary))
		} else {
			texts = append(texts, strings.Join(list, " "))
		}
	}
	return append(texts, fallback...)
}

// selection returns the words that p's name and index pick.
func (a *analysis) selection(p *syntax.ParamExp) (lists value) {
	names := []string{p.Param.Value}
	if p.Excl {
		names = slices.Concat(a.element(p.Param.Value, p)...)
	}
	for _, name := range names {
		lists = append(lists, a.element(name, p)...)
	}
	if len(lists) == 0 {
		return value{nil}
	}
	return lists
}

func (a *analysis) element(name string, p *syntax.ParamExp) (lists value) {
	index, known := 0, true
	if position, err := strconv.Atoi(name); err == nil && position > 0 {
		name, index = "@", position-1
	} else if name == "*" {
		name = "@"
	} else if p.Index != nil {
		index, known = a.number(p.Index)
	}
	fromEnvironment := []string{Unknown}
	if p.Exp != nil && hasDefault(p.Exp.Op) {
		// The default shows what the line means to run.
		fromEnvironment = nil
	}
	for _, list := range a.resolve(name, fromEnvironment) {
		i := index
		if i < 0 {
			i += len(list)
		}
		switch {
		case spread(p) != "" || len(list) == 0:
			lists = append(lists, list)
		case !known:
			lists = append(lists, scalar(list...)...)
		case 0 <= i && i < len(list):
			lists = append(lists, list[i:i+1])
		case slices.ContainsFunc(list, opaque):
			lists = append(lists, []string{Unknown})
		default:
			lists = append(lists, nil)
		}
	}
	return lists
}

// number follows an arithmetic expression, and returns its value if it is
// written as a plain number.
func (a *analysis) number(expr syntax.ArithmExpr) (int, bool) {
	sign := ""
	if negative, ok := expr.(*syntax.UnaryArithm); ok && negative.Op == syntax.Minus {
		sign, expr = "-", negative.X
	}
	a.inside(expr)
	word, ok := expr.(*syntax.Word)
	if !ok {
		return 0, false
	}
	n, err := strconv.ParseInt(sign+word.Lit(), 10, 32)
	return int(n), err == nil
}

func hasDefault(op syntax.ParExpOperator) bool {
	return op == syntax.DefaultUnset || op == syntax.DefaultUnsetOrNull || assigns(op)
}

func assigns(op syntax.ParExpOperator) bool {
	return op == syntax.AssignUnset || op == syntax.AssignUnsetOrNull
}

// conditional applies ${name:-word} and its kin. It returns the values that
// stand, and the texts of word if that might take their place.
func (a *analysis) conditional(p *syntax.ParamExp, lists value, in context) (kept value, fallback []string) {
	op := p.Exp.Op
	alternate := op == syntax.AlternateUnset || op == syntax.AlternateUnsetOrNull
	used := false
	for _, list := range lists {
		text := strings.Join(list, "")
		missing := len(list) == 0 || text == "" && strings.HasPrefix(op.String(), ":")
		uncertain := opaque(text)
		used = used || uncertain || missing != alternate
		switch {
		case alternate && (missing || uncertain):
			kept = append(kept, nil)
		case !alternate && !missing:
			kept = append(kept, list)
		}
	}
	if !used {
		return kept, nil
	}
	if assigns(op) {
		kept = a.union(kept, scalar(a.texts(p.Exp.Word)...))
		a.set(p.Param.Value, kept)
		return kept, nil
	}
	if in == bare {
		in = bareDefault
	}
	fallback = a.expandWord(p.Exp.Word, in)
	if !alternate && !hasDefault(op) {
		fallback = []string{""} // ${name:?word} only prints its word.
	}
	return kept, fallback
}
