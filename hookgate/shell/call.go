package shell

import (
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// maxRecursion is how many calls of a function inside itself are followed.
const maxRecursion = 3

type function struct {
	body   *syntax.Stmt
	active int
}

func functionKey(name string) string { return name + "()" }
func aliasKey(name string) string    { return "alias " + name }

// define stores a function. Its body is judged where it is called.
func (a *analysis) define(c *syntax.FuncDecl) {
	if c.Name == nil || c.Name.Value == "command_not_found_handle" {
		a.maybe(func() { a.stmt(c.Body) })
		return
	}
	a.set(functionKey(c.Name.Value), scalar(strconv.Itoa(len(a.functions))))
	a.functions = append(a.functions, &function{body: c.Body})
}

// simple follows a simple command.
func (a *analysis) simple(c *syntax.CallExpr) {
	if len(c.Args) > 0 {
		// Unless extglob is on, !(list) is a negated subshell.
		if g, ok := sole[*syntax.ExtGlob](c.Args[0]); ok && g.Op == syntax.GlobExcept {
			a.subshell(func() { a.source(g.Pattern.Value) })
			return
		}
	}
	lists := a.fields(c.Args)
	if f, arguments := a.sharedFunction(lists); f != nil {
		a.withEnvironment(c.Assigns, func() { a.invoke(f, arguments) })
		return
	}
	a.each(lists, func(args []string) {
		if len(args) == 0 {
			for _, as := range c.Assigns {
				a.assign(as)
			}
			return
		}
		a.withEnvironment(c.Assigns, func() {
			// In quotes it would be a program's name, and no script.
			switch _, quoted := sole[*syntax.DblQuoted](c.Args[0]); {
			case len(args) == 1 && args[0] == scrambled && !quoted:
				a.fail(errScrambled)
			case opaque(args[0]):
				a.unknownProgram(args, a.environmentName(c.Args[0]))
			default:
				a.call(args)
			}
		})
	})
}

// sharedFunction returns the function that all of several lists call, if there is
// one, and their arguments. Following it once for all of them keeps the work
// from multiplying at each level of calls.
func (a *analysis) sharedFunction(lists value) (f *function, arguments value) {
	if len(lists) < 2 {
		return nil, nil
	}
	for _, list := range lists {
		if len(list) == 0 || list[0] != lists[0][0] {
			return nil, nil
		}
		arguments = append(arguments, list[1:])
	}
	if definitions := a.get(functionKey(lists[0][0])); len(definitions) == 1 {
		f = a.function(definitions[0])
	}
	return f, arguments
}

// function returns the function that one possibility of a functionKey names, if any.
func (a *analysis) function(definition []string) *function {
	if id, err := strconv.Atoi(strings.Join(definition, "")); err == nil && 0 <= id && id < len(a.functions) {
		return a.functions[id]
	}
	return nil
}

// each follows possibilities of which exactly one holds.
func (a *analysis) each(lists value, walk func(list []string)) {
	if len(lists) == 1 {
		walk(lists[0])
		return
	}
	outcomes := choice{a: a}
	for _, list := range lists {
		outcomes.try(func() { walk(list) })
	}
	outcomes.merge()
}

// environmentName returns the variable that word consists of, if the line has
// not set it.
func (a *analysis) environmentName(word *syntax.Word) string {
	if q, ok := sole[*syntax.DblQuoted](word); ok {
		word = &syntax.Word{Parts: q.Parts}
	}
	p, ok := sole[*syntax.ParamExp](word)
	if !ok || p.Param == nil || p.Excl || !syntax.ValidName(p.Param.Value) ||
		a.values[p.Param.Value].value != nil || !Known(sourceText(p.Param.Value)) {
		return ""
	}
	return p.Param.Value
}

// unknownProgram allows for the first word being empty or a wrapper, as $SUDO is.
func (a *analysis) unknownProgram(args []string, variable string) {
	a.record(Command{Args: args, Variable: variable})
	a.write(a.out, Unknown+"\n")
	if i := slices.IndexFunc(args, func(word string) bool { return !opaque(word) }); i > 0 {
		a.execute(args[i:])
	}
}

// call runs an alias, a function or a program, as the shell would look them up.
func (a *analysis) call(args []string) {
	if text, ok := a.word(aliasKey(args[0])); ok && !slices.Contains(a.aliasing, args[0]) {
		// Whether aliases are expanded depends on the shell's options.
		a.aliasing = append(a.aliasing, args[0])
		a.maybe(func() { a.source(text + " " + quoteAll(args[1:])) })
		a.aliasing = a.aliasing[:len(a.aliasing)-1]
	}
	if len(a.functions) == 0 {
		a.execute(args)
		return
	}
	a.each(a.get(functionKey(args[0])), func(definition []string) {
		if f := a.function(definition); f != nil {
			a.invoke(f, value{args[1:]})
		} else {
			a.execute(args)
		}
	})
}

func (a *analysis) invoke(f *function, arguments value) {
	if f.active > maxRecursion {
		return
	}
	locals, jumps := a.locals, a.jumps
	a.locals = map[string]bool{"@": true}
	f.active++
	a.scoped(a.locals, func() {
		a.set("@", arguments)
		a.stmt(f.body)
	})
	f.active--
	a.locals, a.jumps = locals, jumps
}

// execute runs a builtin or a program.
func (a *analysis) execute(args []string) {
	if len(args) == 0 {
		return
	}
	a.nested(func() {
		name := Program(args[0])
		switch {
		case opaque(args[0]):
			a.unknownProgram(args, "")
		case a.writtenScript(args), a.builtin(args), a.shell(name, args), a.wrapper(name, args), a.batch(name, args):
		default:
			a.record(Command{Args: args, Interactive: a.in == nil && prompts(name, args[1:])})
			if git, ok := ParseGit(args); ok {
				a.git(git)
			} else {
				a.handOver(name, args[1:])
				a.produce(name, args[1:])
			}
		}
	})
}

// delegate runs walk on behalf of a project's own runner.
func (a *analysis) delegate(walk func()) {
	outer := a.delegated
	a.delegated = true
	walk()
	a.delegated = outer
}
