package shell

import (
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/pattern"
	"mvdan.cc/sh/v3/syntax"
)

// edit applies the expansions that cut or rewrite a value, such as ${name%.go}.
func (a *analysis) edit(p *syntax.ParamExp, lists value) (edited value) {
	var change func(string) string
	switch {
	case p.Slice != nil:
		return a.slice(p, lists)
	case p.Repl != nil:
		change = a.replacement(p.Repl)
	case p.Exp != nil:
		change = a.operator(p.Exp)
	default:
		return lists
	}
	for _, list := range lists {
		edited = append(edited, mapped(list, func(word string) string {
			if !Known(word) || !a.spend(len(word)/8, 0) {
				return Unknown
			}
			return change(word)
		}))
	}
	return edited
}

func (a *analysis) slice(p *syntax.ParamExp, lists value) (sliced value) {
	offset, length, known, lengthKnown := 0, 1<<30, true, true
	if p.Slice.Offset != nil {
		offset, known = a.number(p.Slice.Offset)
	}
	if p.Slice.Length != nil {
		length, lengthKnown = a.number(p.Slice.Length)
	}
	if spread(p) == p.Param.Value && offset > 0 {
		offset-- // The arguments count from one.
	}
	for _, list := range lists {
		text := strings.Join(list, " ")
		switch {
		case !known || !lengthKnown || spread(p) == "" && !Known(text) || opaque(text):
			sliced = append(sliced, []string{Unknown})
		case spread(p) != "":
			sliced = append(sliced, cut(list, offset, length))
		default:
			a.spend(0, len(text))
			sliced = append(sliced, []string{string(cut([]rune(text), offset, length))})
		}
	}
	return sliced
}

// cut returns part of a list. A negative offset or length counts from its end.
func cut[T any](list []T, offset, length int) []T {
	if offset < 0 {
		offset += len(list)
	}
	list = list[max(0, min(offset, len(list))):]
	if length < 0 {
		length += len(list)
	}
	return slices.Clip(list[:max(0, min(length, len(list)))])
}

func (a *analysis) operator(e *syntax.Expansion) func(string) string {
	operand := only(a.expandWord(e.Word, glob))
	switch e.Op {
	case syntax.RemSmallPrefix:
		return a.rewriter("^(?U:", operand, ")", "", false)
	case syntax.RemLargePrefix:
		return a.rewriter("^(?:", operand, ")", "", false)
	case syntax.RemSmallSuffix:
		return a.rewriter("^.*(", operand, ")$", "", false)
	case syntax.RemLargeSuffix:
		return a.rewriter("(?:", operand, ")$", "", false)
	case syntax.LowerAll:
		return strings.ToLower
	case syntax.UpperAll:
		return strings.ToUpper
	case syntax.OtherParamOps:
		if operand == "Q" {
			return func(text string) string { return quoteAll([]string{text}) }
		}
	}
	return unknowable
}

func (a *analysis) replacement(r *syntax.Replace) func(string) string {
	operand, with := only(a.expandWord(r.Orig, glob)), only(a.texts(r.With))
	if rest, ok := strings.CutPrefix(operand, "#"); ok && !r.All {
		return a.rewriter("^(?:", rest, ")", with, false)
	}
	if rest, ok := strings.CutPrefix(operand, "%"); ok && !r.All {
		return a.rewriter("(?:", rest, ")$", with, false)
	}
	return a.rewriter("(?:", operand, ")", with, r.All)
}

// maxPattern is the longest pattern that is applied to known text.
const maxPattern = 256

// rewriter returns a function that replaces the first match of a shell pattern,
// or all matches. If before and after add a group, only that is replaced.
func (a *analysis) rewriter(before, shellPattern, after, with string, all bool) func(string) string {
	if !Known(shellPattern) || len(shellPattern) > maxPattern {
		return unknowable
	}
	return func(text string) string {
		expr, err := pattern.Regexp(shellPattern, 0)
		if err != nil || !a.spend(8+len(shellPattern), (1+len(text))*(len(shellPattern)+len(with))) {
			return Unknown
		}
		re, err := regexp.Compile("(?s)" + before + expr + after)
		if err != nil {
			return Unknown
		}
		if all {
			return re.ReplaceAllLiteralString(text, with)
		}
		match := re.FindStringSubmatchIndex(text)
		if match == nil {
			return text
		}
		return text[:match[len(match)-2]] + with + text[match[len(match)-1]:]
	}
}

func unknowable(string) string { return Unknown }

// only returns the one text there is, or Unknown if there are several.
func only(texts []string) string {
	if len(texts) == 1 {
		return texts[0]
	}
	return Unknown
}
