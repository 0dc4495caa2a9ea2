package shell

import (
	"slices"
	"strconv"

	"mvdan.cc/sh/v3/syntax"
)

// maxRange is the longest range of numbers that is spelled out. A longer one
// is stood in for by its two ends.
const maxRange = 10

// braces returns the words that brace expansion makes of word.
func (a *analysis) braces(word *syntax.Word) [][]syntax.WordPart {
	// A copy is split, because a loop comes back to the same word.
	split := *word
	if !syntax.SplitBraces(&split) {
		return [][]syntax.WordPart{word.Parts}
	}
	return a.multiply(split.Parts)
}

func (a *analysis) multiply(parts []syntax.WordPart) [][]syntax.WordPart {
	words := [][]syntax.WordPart{nil}
	for _, part := range parts {
		endings := [][]syntax.WordPart{{part}}
		if brace, ok := part.(*syntax.BraceExp); ok {
			endings = nil
			a.nested(func() { endings = a.elements(brace) })
		}
		var longer [][]syntax.WordPart
		for _, word := range words {
			for _, ending := range endings {
				if !a.spend(1, 16*(len(word)+len(ending))) {
					return nil
				}
				longer = append(longer, slices.Concat(word, ending))
			}
		}
		words = longer
	}
	return words
}

func (a *analysis) elements(brace *syntax.BraceExp) (words [][]syntax.WordPart) {
	if !brace.Sequence {
		for _, element := range brace.Elems {
			words = append(words, a.multiply(element.Parts)...)
		}
		return words
	}
	for _, text := range between(brace.Elems[0].Lit(), brace.Elems[1].Lit()) {
		words = append(words, []syntax.WordPart{&syntax.SglQuoted{Value: text}})
	}
	return words
}

// between returns the range from first to last, of numbers or of letters.
func between(first, last string) (texts []string) {
	from, err := strconv.ParseInt(first, 10, 32)
	to, lastErr := strconv.ParseInt(last, 10, 32)
	format := func(n int64) string { return strconv.FormatInt(n, 10) }
	switch {
	case err != nil && len(first) == 1 && len(last) == 1:
		from, to = int64(first[0]), int64(last[0])
		format = func(n int64) string { return string(rune(n)) }
	case err != nil || lastErr != nil || max(from-to, to-from) >= maxRange:
		return []string{first, last}
	}
	for n := min(from, to); n <= max(from, to); n++ {
		texts = append(texts, format(n))
	}
	if from > to {
		slices.Reverse(texts)
	}
	return texts
}
