package shell

import (
	"errors"
	"fmt"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// source follows shell source, given as the texts that it might be. A shell runs
// what stands before a syntax error, so that much is followed in any case.
func (a *analysis) source(texts ...string) {
	var failure error
	parsed := false
	outcomes := choice{a: a}
	for _, text := range texts {
		for _, reading := range readings(text) {
			stmts, err := a.statements(reading)
			if err == nil {
				parsed = true
			} else if failure == nil {
				failure = err
			}
			outcomes.try(func() { a.list(stmts) })
		}
	}
	outcomes.merge()
	if !parsed && failure != nil {
		a.fail(fmt.Errorf("the command is not valid shell (%w); correct it, or split it into simpler commands", failure))
	}
}

// attempt follows text that need not be shell source, as far as it is.
func (a *analysis) attempt(text string) {
	stmts, _ := a.statements(text)
	a.subshell(func() { a.list(stmts) })
}

// readings returns text, and what else a shell might take it to be.
func readings(text string) []string {
	texts := []string{text}
	// A carriage return is a space to the parser, as to shells on Windows, and an
	// ordinary letter to bash elsewhere.
	if strings.Contains(text, "\r") {
		texts = append(texts, strings.ReplaceAll(text, "\r", "␍"))
	}
	if closed := closeDocuments(text); closed != text {
		texts = append(texts, closed)
	}
	return texts
}

// statements parses text. On an error it returns what stands before that.
func (a *analysis) statements(text string) ([]*syntax.Stmt, error) {
	text = strings.ReplaceAll(strings.ReplaceAll(text, scrambled, scrambledName), Unknown, unknownName)
	stmts, failure := a.parse(text, a.dialect)
	if failure == nil {
		return stmts, nil
	}
	if _, foreign := errors.AsType[syntax.LangError](failure); foreign {
		// The agent's shell may be zsh, as on macOS.
		if zsh, err := a.parse(text, syntax.LangZsh); err == nil {
			return zsh, nil
		}
	}
	err := failure
	for range maxRespellings {
		var changed bool
		if text, changed = respell(text, err); !changed {
			break
		}
		var respelled []*syntax.Stmt
		if respelled, err = a.parse(text, a.dialect); err == nil {
			return respelled, nil
		}
	}
	return stmts, failure
}

// These are how the parser is shown Unknown and scrambled, which may stand where
// only a name can, as in eval "echo \${$name}".
const unknownName, scrambledName = "_unknown_text_", "_scrambled_text_"

// sourceText undoes that in text taken from the parser.
func sourceText(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, unknownName, Unknown), scrambledName, scrambled)
}

func (a *analysis) parse(text string, dialect syntax.LangVariant) (stmts []*syntax.Stmt, err error) {
	if !a.spend(8+len(text)/8, len(text)) {
		return nil, nil
	}
	syntax.Variant(dialect)(a.parser)
	for stmt, err := range a.parser.StmtsSeq(strings.NewReader(text)) {
		if err != nil {
			return stmts, err
		}
		stmts = append(stmts, stmt)
	}
	return stmts, nil
}
