package shell

import (
	"slices"

	"mvdan.cc/sh/v3/syntax"
)

// maxExpression bounds the tree of an arithmetic or test expression, in which
// each operator of a flat sum adds a level.
const maxExpression = 10_000

func (a *analysis) list(stmts []*syntax.Stmt) {
	a.sequence(len(stmts), func(i int) { a.stmt(stmts[i]) })
}

// sequence follows steps in order. Those after a jump might not run.
func (a *analysis) sequence(n int, step func(i int)) {
	jumps, optional := a.jumps, false
	for i := 0; i < n && a.err == nil; i++ {
		if a.jumps != jumps && !optional {
			optional = true
			a.open()
		}
		step(i)
	}
	if optional {
		a.settle()
	}
}

func (a *analysis) stmt(s *syntax.Stmt) {
	walk := func() { a.redirected(s.Redirs, func() { a.command(s.Cmd) }) }
	if s.Background {
		a.nested(func() { a.subshell(walk) })
	} else {
		a.nested(walk)
	}
}

func (a *analysis) command(cmd syntax.Command) {
	switch c := cmd.(type) {
	case nil:
	case *syntax.CallExpr:
		a.simple(c)
	case *syntax.DeclClause:
		a.declaration(c)
	case *syntax.BinaryCmd:
		if piped(c.Op) {
			a.pipeline(c)
		} else {
			a.andOr(c)
		}
	case *syntax.Block:
		a.list(c.Stmts)
	case *syntax.Subshell:
		a.subshell(func() { a.list(c.Stmts) })
	case *syntax.IfClause:
		a.ifClause(c)
	case *syntax.CaseClause:
		a.caseClause(c)
	case *syntax.ForClause:
		a.forClause(c)
	case *syntax.WhileClause:
		a.repeat(func() { a.list(c.Cond); a.list(c.Do) })
	case *syntax.FuncDecl:
		a.define(c)
	case *syntax.CoprocClause:
		a.subshell(func() { a.coprocess(c) })
	default:
		a.inside(c)
	}
}

// inside follows the statements and expansions within a node that has no other
// effect worth tracking.
func (a *analysis) inside(root syntax.Node) {
	depth := 0
	syntax.Walk(root, func(node syntax.Node) bool {
		switch n := node.(type) {
		case nil:
			depth--
			return false
		case *syntax.Stmt:
			a.stmt(n)
			return false
		case *syntax.Word:
			a.texts(n)
			return false
		}
		if depth >= maxExpression {
			a.failDepth()
		}
		depth++
		return a.spend(1, 0)
	})
}

func piped(op syntax.BinCmdOperator) bool { return op == syntax.Pipe || op == syntax.PipeAll }

// links flattens a chain, which the parser nests to the left however long it is.
func links(last *syntax.BinaryCmd) []*syntax.BinaryCmd {
	chain := []*syntax.BinaryCmd{last}
	for {
		left := chain[len(chain)-1].X
		link, ok := left.Cmd.(*syntax.BinaryCmd)
		if !ok || piped(link.Op) != piped(last.Op) || len(left.Redirs) > 0 {
			slices.Reverse(chain)
			return chain
		}
		chain = append(chain, link)
	}
}

func (a *analysis) andOr(c *syntax.BinaryCmd) {
	chain := links(c)
	a.stmt(chain[0].X)
	a.open()
	for i, link := range chain {
		// Under one operator, a command runs only if those before it did.
		if i > 0 && link.Op != chain[i-1].Op {
			a.settle()
			a.open()
		}
		a.stmt(link.Y)
	}
	a.settle()
}

func (a *analysis) pipeline(c *syntax.BinaryCmd) {
	in := a.in
	chain := links(c)
	writer := chain[0].X
	for _, link := range chain {
		a.in = a.capture(func() { a.stmt(writer) })
		writer = link.Y
	}
	// zsh, and bash with lastpipe, run the last command in the shell itself.
	a.maybe(func() { a.stmt(c.Y) })
	a.in = in
}

func (a *analysis) ifClause(c *syntax.IfClause) {
	branches := choice{a: a}
	a.list(c.Cond)
	for {
		branches.try(func() { a.list(c.Then) })
		if c.Else == nil {
			break
		}
		c = c.Else
		a.maybe(func() { a.list(c.Cond) })
	}
	if len(c.Cond) > 0 {
		branches.try(func() {})
	}
	branches.merge()
}

func (a *analysis) caseClause(c *syntax.CaseClause) {
	a.texts(c.Word)
	branches := choice{a: a}
	exhaustive := false
	for _, item := range c.Items {
		for _, pattern := range item.Patterns {
			a.texts(pattern)
			exhaustive = exhaustive || pattern.Lit() == "*" && item.Op == syntax.Break
		}
		if item.Op == syntax.Break {
			branches.try(func() { a.list(item.Stmts) })
		} else {
			a.maybe(func() { a.list(item.Stmts) })
		}
	}
	if !exhaustive {
		branches.try(func() {})
	}
	branches.merge()
}

func (a *analysis) forClause(c *syntax.ForClause) {
	loop, ok := c.Loop.(*syntax.WordIter)
	if !ok || loop.Name == nil {
		a.inside(c.Loop)
		a.repeat(func() { a.list(c.Do) })
		return
	}
	lists := a.lookup("@")
	if loop.InPos.IsValid() || len(loop.Items) > 0 {
		lists = a.fields(loop.Items)
	}
	items := slices.Concat(lists...)
	if len(lists) > 1 {
		items = distinct(items)
	}
	rounds := func() {
		a.sequence(len(items), func(i int) {
			a.set(loop.Name.Value, scalar(items[i]))
			a.list(c.Do)
		})
	}
	if len(lists) > 1 || c.Select || slices.ContainsFunc(items, opaque) {
		a.repeat(rounds)
	} else {
		rounds()
	}
}

func (a *analysis) repeat(round func()) {
	for range a.rounds {
		if !a.maybe(round) {
			return
		}
	}
}

// coprocess restores the first word of a simple command, which the parser takes
// for the name of the coprocess when a pipe follows.
func (a *analysis) coprocess(c *syntax.CoprocClause) {
	first := c.Stmt
	if chain, ok := first.Cmd.(*syntax.BinaryCmd); ok {
		first = links(chain)[0].X
	}
	if call, ok := first.Cmd.(*syntax.CallExpr); ok && c.Name != nil {
		call.Args, c.Name = slices.Insert(call.Args, 0, c.Name), nil
	}
	a.inside(c)
}
