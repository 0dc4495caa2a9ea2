package report

import (
	"bytes"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	renderer "github.com/yuin/goldmark/renderer/html"
	"golang.org/x/net/html"

	"sentinel/dispatch/verdict"
	"sentinel/orchestrator/core"
)

var seeds = flag.Uint64("seeds", 78, "how many hostile reports to try")

var pieces = []string{
	"@", "@victim", "victim", "#", "#666", "666", "fixes ", "GH-", "acme/app#666", "https://github.com/acme/app/issues/", "/pull/",
	"<!--", "<!", "--", " sentinel:x ", "-->", "[skip ci]", "[", "ci skip]", "skip-checks: true", "](x)", "![i](x)", "[^1]", "[x]: y",
	"`", "``", "```", "~~~", strings.Repeat("`", 90), "\n", "\n\n", "\r", "\r\n", "\u2028", "\t", "    ", " ", "\u00a0", "\u200b", "\x00", "\x1b[31m", "\xff",
	"|", "\\", "### ", "---", "===", "- ", "1. ", "> ", "**", "$", "</details>", "</code>", "<img src=x>", "&#64;", "&commat;", "&", "é",
}

// infest puts drawn text wherever an agent, a test or an issue has a say.
func infest(h core.History, draw func() string, items int) core.History {
	some := func() (texts []string) {
		for range items {
			texts = append(texts, draw())
		}
		return texts
	}
	h.Trigger.Title, h.Signal.Reason, h.Signal.Name, h.FailedChecks = draw(), draw(), draw(), some()
	for i := range h.Runs {
		run := &h.Runs[i]
		v, e := &run.Verdict, &run.Verdict.Evidence
		run.Run.Model, run.Notices = draw(), []verdict.Notice{{Kind: verdict.Warned, Text: draw()}}
		v.Reason, v.Summary, v.Notes = draw(), draw(), some()
		e.Cause, e.TestDiff, e.Tests, e.Warnings, e.Findings, e.Checks = draw(), draw(), some(), some(), some(), nil
		for _, command := range some() {
			for _, tree := range []verdict.Tree{verdict.BaseTree, verdict.BeforeTree, verdict.ResultTree, verdict.ResultTree} {
				e.Checks = append(e.Checks, verdict.Check{Kind: verdict.Test, Tree: tree, Command: command, Detail: draw(), Output: draw() + "."})
			}
		}
	}
	return h
}

var (
	acts     = regexp.MustCompile(`(?i)@[a-z0-9]|(#|GH-|/issues/|/pull/)\d`)
	skips    = regexp.MustCompile(`(?i)\[(skip ci|ci skip)\]|skip-checks:`)
	entities = regexp.MustCompile(`&#\d+;`)
	// own takes out the references that sentinel means to make.
	own      = strings.NewReplacer("#12", "", "#13", "")
	markdown = goldmark.New(goldmark.WithExtensions(extension.Table, extension.Strikethrough), goldmark.WithRendererOptions(renderer.WithUnsafe()))
)

// rendered returns a report's blocks and tags, and its text outside code, once
// sentinel's marker has been added.
func rendered(t *testing.T, report string) (shape []string, prose string) {
	var page bytes.Buffer
	if err := markdown.Convert([]byte(report+"\n<!-- sentinel:own -->"), &page); err != nil {
		t.Fatal(err)
	}
	tokens, inCode := html.NewTokenizer(&page), false
	for tokens.Next() != html.ErrorToken {
		switch token := tokens.Token(); {
		case token.Type == html.TextToken:
			if !inCode {
				prose += token.Data + "\n"
			}
		case token.Data == "code":
			inCode = token.Type == html.StartTagToken
		case token.Data != "p": // one with no text is left out
			shape = append(shape, token.Data)
		}
	}
	return shape, prose
}

func TestHostileTextStaysText(t *testing.T) {
	names := slices.Sorted(maps.Keys(endings))
	renders := []func(core.History) string{Comment, PullRequest}
	layouts := map[string][][]string{}
	for _, name := range names {
		n := 0
		harmless := infest(ending(name), func() string { n++; return fmt.Sprint("x", n) }, 1)
		for _, render := range renders {
			shape, _ := rendered(t, render(harmless))
			layouts[name] = append(layouts[name], shape)
		}
	}
	for seed := range *seeds {
		random, name, n := rand.New(rand.NewPCG(seed, 0)), names[int(seed)%len(names)], 0
		draw := func() (s string) {
			for range 1 + random.IntN(8) {
				s += pieces[random.IntN(len(pieces))]
			}
			n++
			return fmt.Sprint(s, " x", n) // no two alike, and none empty
		}
		hostile := infest(ending(name), draw, 1)
		for i, render := range renders {
			report := render(hostile)
			shape, prose := rendered(t, report)
			if want := layouts[name][i]; !slices.Equal(shape, want) {
				t.Fatalf("seed %d changes the layout:\n%v, not\n%v\n%s", seed, shape, want, report)
			}
			if found := acts.FindString(own.Replace(prose)); found != "" || strings.Contains(report, "<!-- sentinel") || !utf8.ValidString(report) {
				t.Fatalf("seed %d has a live %q, a marker or a broken character:\n%s", seed, found, report)
			}
		}
		// A commit message has no quoting, and a squash merge makes one of the description.
		message := CommitMessage(hostile, hostile.Runs[0].Run, hostile.Runs[0].Verdict)
		raw := own.Replace(entities.ReplaceAllString(message+PullRequest(hostile), "&"))
		if found := acts.FindString(raw) + skips.FindString(raw); found != "" || strings.Count(message, "\n") != 4 {
			t.Fatalf("seed %d has a live %q, or adds a line:\n%s", seed, found, raw)
		}
	}
}

func TestAReportAlwaysFits(t *testing.T) {
	// These pieces grow most when they are quoted.
	for _, c := range []struct {
		piece, ending string
		render        func(core.History) string
	}{{"|", "replicated", Comment}, {"`", "ci_failed", Comment}, {"@a", "replicated", PullRequest}} {
		h := infest(ending(c.ending), func() string { return strings.Repeat(c.piece, 2000/len(c.piece)) }, 21)
		h.Runs = slices.Repeat(h.Runs, 50)
		report := c.render(h)
		shape, _ := rendered(t, report)
		if len(report) > maxBytes || !strings.Contains(report, "| Total |") || shape[len(shape)-1] != " sentinel:own " {
			t.Errorf("%s, full of %q, has %d bytes and ends with %q", c.ending, c.piece, len(report), report[len(report)-100:])
		}
	}
}
