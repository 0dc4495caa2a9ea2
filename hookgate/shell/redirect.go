package shell

import (
	"path"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// redirected runs walk under a statement's redirects.
func (a *analysis) redirected(redirects []*syntax.Redirect, walk func()) {
	outerIn, outerOut := a.in, a.out
	var reader *syntax.ProcSubst
	for _, r := range redirects {
		descriptor := ""
		if r.N != nil {
			descriptor = r.N.Value
		}
		standardOut := descriptor == "" || descriptor == "1"
		switch r.Op {
		case syntax.RdrIn, syntax.DplIn, syntax.Hdoc, syntax.DashHdoc, syntax.WordHdoc:
			if in := a.input(r); descriptor == "" || descriptor == "0" {
				a.in = in
			} else {
				a.files[descriptorPath+descriptor] = in
			}
		default:
			if p, ok := sole[*syntax.ProcSubst](r.Word); ok && standardOut && reader == nil {
				reader, a.out = p, &stream{}
			} else if out := a.output(r); standardOut && r.Op != syntax.RdrInOut {
				a.out = out
			}
		}
	}
	walk()
	written := a.out
	a.in, a.out = outerIn, outerOut
	if reader != nil {
		a.feeding(&stream{pieces: written.content()}, func() { a.processFile(reader) })
	}
}

// sole returns a word's only part, if it has just one and that is a T.
func sole[T syntax.WordPart](word *syntax.Word) (part T, ok bool) {
	if len(word.Parts) == 1 {
		part, ok = word.Parts[0].(T)
	}
	return part, ok
}

func (a *analysis) input(r *syntax.Redirect) *stream {
	if r.Op == syntax.Hdoc || r.Op == syntax.DashHdoc {
		return &stream{pieces: a.hereDocument(r)}
	}
	in := &stream{}
	for _, text := range a.texts(r.Word) {
		switch r.Op {
		case syntax.WordHdoc:
			a.write(in, text+"\n")
		case syntax.DplIn:
			a.write(in, a.file(descriptorPath+text).content()...)
		default:
			a.write(in, a.file(text).content()...)
		}
	}
	return in
}

func (a *analysis) hereDocument(r *syntax.Redirect) []string {
	if r.Hdoc == nil {
		return nil
	}
	var texts []string
	if delimiter := r.Word.Lit(); delimiter == "" || strings.Contains(delimiter, `\`) {
		texts = []string{sourceText(r.Hdoc.Lit())}
	} else {
		texts = a.expandWord(r.Hdoc, document)
	}
	if r.Op != syntax.DashHdoc {
		return texts
	}
	return mapped(texts, func(text string) string {
		a.spend(0, len(text))
		var b strings.Builder
		for line := range strings.Lines(text) {
			b.WriteString(strings.TrimLeft(line, "\t"))
		}
		return b.String()
	})
}

// output records the files that r writes, and returns where the output goes.
func (a *analysis) output(r *syntax.Redirect) *stream {
	out := a.out
	for _, name := range a.texts(r.Word) {
		switch {
		case r.Op == syntax.DplOut && strings.Trim(name, "0123456789-") == "":
		case device(path.Clean(name)):
		default:
			out = a.opened(name, r.Op == syntax.AppOut || r.Op == syntax.AppAll || r.Op == syntax.RdrInOut)
		}
	}
	return out
}

// opened records that the line writes a file, and returns its stream.
func (a *analysis) opened(name string, appending bool) *stream {
	if path.Clean(name) == "/dev/null" {
		return nil
	}
	if a.first(">" + name) {
		a.script.Writes = append(a.script.Writes, unscrambled(name))
	}
	return a.create(name, appending)
}

func device(name string) bool {
	return name == "/dev/stdout" || name == "/dev/stderr" || name == "/dev/tty" || strings.HasPrefix(name, descriptorPath)
}
