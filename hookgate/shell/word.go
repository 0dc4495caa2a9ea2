package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/pattern"
	"mvdan.cc/sh/v3/syntax"
)

// While a word is being expanded, its text carries two more marks.
const (
	// boundary ends a field.
	boundary = "\x00"
	// empty is an empty quoted string, which makes a field where nothing would not.
	empty = "\ufffa"
)

// context is where a piece of a word stands.
type context int

const (
	// bare is outside quotes in an argument, where expansions are split.
	bare context = iota
	// bareDefault is the word in a bare ${name:-word}, where literal text is split too.
	bareDefault
	// quoted is inside double quotes in an argument, where only "$@" is split.
	quoted
	// whole is an assignment or the like, which gives one string.
	whole
	// wholeQuoted is inside double quotes there.
	wholeQuoted
	// document is the body of a here-document.
	document
	// glob is a pattern, in which quoted text matches only itself.
	glob
)

// maxCombinations is how many ways of picking among possibilities are all tried.
const maxCombinations = 64

// combine calls use with one pick from each set: every such selection if they
// are few, and otherwise enough of them that every possibility is used once.
func combine[T any](sets [][]T, use func(picks []T) bool) {
	product, longest := 1, 1
	for _, set := range sets {
		product = min(product*len(set), maxCombinations+1)
		longest = max(longest, len(set))
	}
	all := product <= maxCombinations
	if !all {
		product = longest
	}
	picks := make([]T, len(sets))
	for n := range product {
		for i, set := range sets {
			picks[i] = set[n%len(set)]
			if all {
				n /= len(set)
			}
		}
		if !use(picks) {
			return
		}
	}
}

// fields returns every argument list that words might expand to.
func (a *analysis) fields(words []*syntax.Word) (lists value) {
	sets := make([][]string, 0, len(words))
	for _, word := range words {
		for _, parts := range a.braces(word) {
			sets = append(sets, distinct(a.expand(parts, bare)))
		}
	}
	combine(sets, func(picks []string) bool {
		list := make([]string, 0, len(picks))
		for _, text := range picks {
			for field := range strings.SplitSeq(text, boundary) {
				if field != "" {
					list = append(list, strings.ReplaceAll(field, empty, ""))
				}
			}
		}
		lists = append(lists, list)
		return a.spend(len(picks)+len(list), size(picks))
	})
	return lists
}

// texts returns every string that word might expand to where it is not split.
func (a *analysis) texts(word *syntax.Word) []string { return a.expandWord(word, whole) }

func (a *analysis) expandWord(word *syntax.Word, in context) []string {
	if word == nil {
		return []string{""}
	}
	return a.expand(word.Parts, in)
}

// expand returns at least one text.
func (a *analysis) expand(parts []syntax.WordPart, in context) (texts []string) {
	if !a.spend(len(parts), 0) {
		return []string{""}
	}
	if len(parts) == 1 {
		return a.part(parts[0], in)
	}
	sets := make([][]string, len(parts))
	for i, part := range parts {
		sets[i] = distinct(a.part(part, in))
	}
	combine(sets, func(picks []string) bool {
		if !a.spend(len(picks), size(picks)) {
			picks = nil
		}
		texts = append(texts, strings.Join(picks, ""))
		return a.err == nil
	})
	return texts
}

func (a *analysis) part(part syntax.WordPart, in context) []string {
	switch p := part.(type) {
	case *syntax.Lit:
		return []string{a.literal(sourceText(p.Value), in)}
	case *syntax.SglQuoted:
		text := sourceText(p.Value)
		if in == quoted || in == wholeQuoted || in == document {
			// In "${name:-'…'}" the single quotes are ordinary letters.
			a.expansionsIn(text)
			return []string{"'" + text + "'"}
		}
		if p.Dollar {
			text, _, _ = strings.Cut(unescape(text, false), "\x00")
		}
		return []string{protect(text, in)}
	case *syntax.DblQuoted:
		return a.doubleQuoted(p, in)
	case *syntax.ParamExp:
		texts := []string{""}
		a.nested(func() { texts = a.parameter(p, in) })
		return texts
	case *syntax.CmdSubst:
		return mapped(a.substitute(p).texts(), func(text string) string {
			a.spend(0, len(text))
			return a.split(strings.TrimRight(strings.ReplaceAll(text, "\x00", ""), "\n"), in)
		})
	case *syntax.ProcSubst:
		return []string{a.processFile(p)}
	case *syntax.ExtGlob:
		a.expansionsIn(p.Pattern.Value)
		return []string{p.Op.String() + p.Pattern.Value + ")"}
	}
	a.nested(func() { a.inside(part) })
	return []string{Unknown}
}

// expansionsIn follows the substitutions in text that the parser leaves unread.
func (a *analysis) expansionsIn(text string) {
	if strings.ContainsAny(text, "$`") && a.spend(8+len(text)/8, len(text)) {
		if word, err := syntax.NewParser().Document(strings.NewReader(text)); err == nil {
			a.nested(func() { a.expandWord(word, document) })
		}
	}
}

func (a *analysis) literal(text string, in context) string {
	a.spend(0, len(text))
	switch in {
	case glob:
		return text
	case quoted, wholeQuoted:
		return unquote(text, "$`\"\\")
	case document:
		return unquote(text, "$`\\")
	}
	if text == "~+" || strings.HasPrefix(text, "~+/") {
		text = WorkDir + text[2:]
	}
	if in == bareDefault {
		return a.split(unquote(text, ""), in)
	}
	return unquote(text, "")
}

func (a *analysis) doubleQuoted(p *syntax.DblQuoted, in context) []string {
	inner := wholeQuoted
	if in <= quoted {
		inner = quoted
	}
	texts := a.expand(p.Parts, inner)
	if len(p.Parts) == 1 {
		if param, ok := p.Parts[0].(*syntax.ParamExp); ok && in <= quoted && spread(param) == "@" {
			return texts // An empty "$@" makes no field.
		}
	}
	return mapped(texts, func(text string) string { return protect(text, in) })
}

// protect returns quoted text as it must stand in its context.
func protect(text string, in context) string {
	switch {
	case in == glob:
		return pattern.QuoteMeta(text, 0)
	case in <= quoted && text == "":
		return empty
	}
	return text
}

// split marks the field boundaries in the result of an expansion.
func (a *analysis) split(text string, in context) string {
	if in > bareDefault {
		return text
	}
	separators := a.separators()
	return strings.Map(func(r rune) rune {
		if strings.ContainsRune(separators, r) {
			return 0
		}
		return r
	}, text)
}

const blanks = " \t\n"

func (a *analysis) separators() string {
	if ifs, ok := a.word("IFS"); ok && Known(ifs) && len(ifs) <= 16 {
		return ifs
	}
	return blanks
}

func distinct(texts []string) []string {
	if len(texts) == 1 {
		return texts
	}
	seen := make(map[string]bool, len(texts))
	return slices.DeleteFunc(texts, func(text string) bool {
		repeated := seen[text]
		seen[text] = true
		return repeated
	})
}

func mapped(texts []string, f func(string) string) []string {
	texts = slices.Clone(texts)
	for i, text := range texts {
		texts[i] = f(text)
	}
	return texts
}
