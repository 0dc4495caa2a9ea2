package text

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"unicode"
	"unicode/utf8"
)

func expect(t *testing.T, f func(string) string, cases map[string]string) {
	t.Helper()
	for in, want := range cases {
		if got := f(in); got != want {
			t.Errorf("%q gave %q, want %q", in, got, want)
		}
	}
}

func TestCutAndTail(t *testing.T) {
	const s = "aé😀"
	for limit, want := range map[int][2]string{-1: {}, 0: {}, 2: {"a", ""}, 3: {"aé", ""}, 5: {"aé", "😀"}, 6: {"aé", "é😀"}, 7: {s, s}} {
		if got := [2]string{Cut(s, limit), Tail(s, limit)}; got != want {
			t.Errorf("at %d: got %q, want %q", limit, got, want)
		}
	}
}

func TestTerminal(t *testing.T) {
	expect(t, Terminal, map[string]string{
		"a\tb\r\nc\rd":           "a\tb\nc\nd",
		"\x1b[1;31mred\x1b[0m":   "red",
		"\x1b]0;title\a\x1b[2J":  `\x1b]0;title\x07\x1b[2J`,
		"\u009b2J\u202eabc\xff😀": `\x9b2J\u202eabc` + "\ufffd😀",
	})
	expect(t, Line, map[string]string{" a\r\n\tb  c\u2028": "a b  c"})
}

func TestVisible(t *testing.T) {
	expect(t, Visible, map[string]string{
		"a<!-- x\ny -->b<!---->c<!-->d":            "abcd",
		"a<!-- --\u200b> hidden -->b":              "ab",
		"a\n<!-- never closed\nhidden":             "a\n",
		"> 1. <!-- never closed":                   "> 1. ",
		"<div>a <!-- never closed":                 "<div>a ",
		"a lone `<!--` breaks it\nmore":            "a lone `<!--` breaks it\nmore",
		"a\r\n[//]: # (hidden)\r\n[doc]: #usage\n": "a\n[doc]: #usage\n",
		"\x1b[31mred\x00\t日本 café":                 "red\t日本 café",

		"a\u200b\u202e\ufeff\u00ad\U000e0041\U000e0100\ufe0f\u3164b": "ab",
	})
}

func TestMarkdown(t *testing.T) {
	expect(t, func(s string) string { return Fence(s, "go") }, map[string]string{
		"a\n":        "```go\na\n```",
		"```\n@team": "````go\n```\n@team\n````",
	})
	expect(t, Code, map[string]string{"": "", "a\nb": "`a b`", "`a`": "`` `a` ``", "a | <b>": "<code>a &#124; &#60;b&#62;</code>"})
}

func TestReadFile(t *testing.T) {
	dir := t.TempDir()
	file, pipe := filepath.Join(dir, "file"), filepath.Join(dir, "pipe")
	if err := errors.Join(os.WriteFile(file, []byte("\xfe\xff\x00a"), 0o600), syscall.Mkfifo(pipe, 0o600)); err != nil {
		t.Fatal(err)
	}
	if got, err := ReadFile(file, 4); got != "a" || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
	if _, err := ReadFile(file, 3); err == nil {
		t.Error("read a file over the limit")
	}
	if _, err := ReadFile(pipe, 4); err == nil {
		t.Error("read a pipe")
	}
	if _, err := ReadFile(filepath.Join(dir, "none"), 4); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("got %v", err)
	}
}

func FuzzText(f *testing.F) {
	f.Add(strings.Repeat("`", 300)+"\n\x1b[0m``", 7)
	f.Add("`\x1b[m``|é<!--\r", 8)
	f.Fuzz(func(t *testing.T, s string, limit int) {
		for _, part := range []string{Cut(s, limit), Tail(s, limit)} {
			if len(part) > max(limit, 0) || utf8.ValidString(s) && !utf8.ValidString(part) {
				t.Errorf("cut to %q", part)
			}
		}
		if shown := Line(s) + Code(s); strings.ContainsFunc(shown, unicode.IsControl) || strings.Contains(Code(s), "|") {
			t.Errorf("unsafe: %q", shown)
		}
		if strings.ContainsFunc(Visible(s), invisible) {
			t.Errorf("invisible: %q", Visible(s))
		}
		fence, rest, _ := strings.Cut(Fence(s, ""), "\n")
		if len(fence) > maxTicks+1 || strings.Index(rest, fence) != len(rest)-len(fence) {
			t.Errorf("the fence %q ends early in %q", fence, rest)
		}
	})
}
