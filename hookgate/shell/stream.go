package shell

import (
	"path"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// A stream is what commands might write to a pipe or a file, a piece for each
// write. Nothing is known of a nil stream.
type stream struct {
	pieces []string
	// taken is set once read has been given it. It then feeds a loop, and not the
	// programs inside that.
	taken bool
}

// maxPieces is the most pieces that are also considered one by one.
const maxPieces = 16

const descriptorPath = "/dev/fd/"

func (s *stream) content() []string {
	if s == nil {
		return []string{Unknown + "\n"}
	}
	return s.pieces
}

func (s *stream) text() string { return strings.Join(s.content(), "") }

// texts returns the whole stream, and each piece too, since the pieces may come
// from branches of which only one runs.
func (s *stream) texts() []string {
	if pieces := s.content(); len(pieces) > 1 && len(pieces) <= maxPieces {
		return append([]string{s.text()}, pieces...)
	}
	return []string{s.text()}
}

// items cuts a stream at a delimiter, into at least one item.
func (a *analysis) items(s *stream, delimiter string) []string {
	text := s.text()
	if !a.spend(strings.Count(text, delimiter), len(text)) {
		return []string{""}
	}
	text = strings.ReplaceAll(text, Unknown+"\n", Unknown+delimiter)
	return strings.Split(strings.TrimSuffix(text, delimiter), delimiter)
}

func (a *analysis) write(to *stream, pieces ...string) {
	if to != nil && a.spend(len(pieces), size(pieces)) {
		to.pieces = append(to.pieces, pieces...)
	}
}

// capture runs walk in a subshell and returns its output.
func (a *analysis) capture(walk func()) *stream {
	outer, captured := a.out, &stream{}
	a.out = captured
	a.subshell(walk)
	a.out = outer
	return captured
}

// feeding runs walk with another standard input.
func (a *analysis) feeding(in *stream, walk func()) {
	outer := a.in
	a.in = in
	walk()
	a.in = outer
}

func (a *analysis) substitute(p *syntax.CmdSubst) *stream {
	return a.capture(func() {
		if len(p.Stmts) == 1 && p.Stmts[0].Cmd == nil {
			// $(< file)
			a.nested(func() { a.redirected(p.Stmts[0].Redirs, func() { a.write(a.out, a.in.content()...) }) })
		} else {
			a.list(p.Stmts)
		}
	})
}

// processFile follows a process substitution and returns its path.
func (a *analysis) processFile(p *syntax.ProcSubst) string {
	output := a.capture(func() { a.list(p.Stmts) })
	name := descriptorPath + strconv.Itoa(63+len(a.files))
	a.files[name] = output
	return name
}

// file returns what the line has put in a file.
func (a *analysis) file(name string) *stream {
	switch name {
	case "-", "/dev/stdin", descriptorPath + "0", "/proc/self/fd/0":
		return a.in
	case "/dev/null":
		return &stream{}
	}
	name = fileKey(name)
	if s := a.files[name]; s != nil {
		return s
	}
	// After a cd, the same file goes by a longer or a shorter path.
	if other := a.paths[path.Base(name)]; a.moved && (strings.HasSuffix(other, "/"+name) || strings.HasSuffix(name, "/"+other)) {
		return a.files[other]
	}
	return nil
}

func fileKey(name string) string {
	return path.Clean(strings.TrimPrefix(name, WorkDir+"/"))
}

// create returns the stream of a file that is opened for writing.
func (a *analysis) create(name string, appending bool) *stream {
	name = fileKey(name)
	if !Known(path.Base(name)) {
		return nil // Two unknown names need not be one file.
	}
	a.paths[path.Base(name)] = name
	if !appending {
		a.files[name] = &stream{}
	} else if a.files[name] == nil {
		a.files[name] = &stream{pieces: a.files[name].content()}
	}
	return a.files[name]
}
