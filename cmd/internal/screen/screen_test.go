package screen

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode"
)

func drawn(s Screen, draw func(Screen)) string {
	var b strings.Builder
	draw(s.To(&b))
	return b.String()
}

func table(s Screen) {
	s.Table([]Column{{Title: "ID"}, {Title: "TITLE", Least: 16}, {Title: "AGE", Spare: 1}, {Title: "COST", Right: true}}, [][]Span{
		{Green.Of("1"), Plain.Of("価格が間違って丸められています"), Plain.Of("5m"), Plain.Of("$1.00")},
		{Plain.Of("22"), Plain.Of("a\tb\n\x1b]0;x\a"), Plain.Of("1h"), Plain.Of("$12.00")},
	})
}

func TestTable(t *testing.T) {
	for width, want := range map[int]string{
		0:  "ID\tTITLE\tAGE\tCOST\n1\t価格が間違って丸められています\t5m\t$1.00\n22\ta b \\x1b]0;x\\x07\t1h\t$12.00\n",
		80: "ID  TITLE                           AGE    COST\n1   価格が間違って丸められています  5m    $1.00\n22  a b \\x1b]0;x\\x07                1h   $12.00\n",
		30: "ID  TITLE                 COST\n1   価格が間違って丸…    $1.00\n22  a b \\x1b]0;x\\x07    $12.00\n",
	} {
		if got := drawn(Screen{Width: width}, table); got != want {
			t.Errorf("at a width of %d:\n%s\nwant:\n%s", width, got, want)
		}
	}
	for width := 17; width < 60; width++ {
		for line := range strings.Lines(drawn(Screen{Width: width}, table)) {
			if widthOf(strings.TrimSuffix(line, "\n")) > width {
				t.Errorf("%q is wider than %d", line, width)
			}
		}
	}
}

func TestColourFollowsTheEnvironment(t *testing.T) {
	for _, c := range []struct{ force, no, want string }{{"", "", "ok\n"}, {"1", "", "\x1b[32mok\x1b[0m\n"}, {"1", "1", "ok\n"}, {"0", "", "ok\n"}} {
		t.Setenv("CLICOLOR_FORCE", c.force)
		t.Setenv("NO_COLOR", c.no)
		if got := drawn(Of(nil), func(s Screen) { s.Line(Green.Of("ok")) }); got != c.want {
			t.Errorf("%+v gave %q", c, got)
		}
	}
}

func TestAFieldWrapsUnderItselfAndKeepsALongWordWhole(t *testing.T) {
	got := drawn(Screen{Width: 26}, func(s Screen) {
		s.Field(Plain.Of("Why"), 6, Plain.Of("one two three four five https://example.com/a/long/path\nsix\x1b[2J"))
	})
	if want := "Why   one two three four\n      five\n      https://example.com/a/long/path\n      six\\x1b[2J\n"; got != want {
		t.Errorf("got:\n%s", got)
	}
}

func TestProgressStaysBelowTheLog(t *testing.T) {
	play := func(s Screen) {
		p := s.Progress()
		p.Show("working")
		s.To(p).Line(Plain.Of("news"))
		p.Show("")
	}
	if got, want := drawn(Screen{Width: 40, Redraws: true}, play), clearLine+"⠙ working"+clearLine+"news\n⠙ working"+clearLine; got != want {
		t.Errorf("on a terminal: %q", got)
	}
	if got := drawn(Screen{}, play); got != "news\n" {
		t.Errorf("piped: %q", got)
	}
}

func FuzzJSON(f *testing.F) {
	f.Add("a\x7fb\u009b2J\u202e…é\u061c\x1b")
	f.Fuzz(func(t *testing.T, s string) {
		s = strings.ToValidUTF8(s, "")
		encoded, _ := json.Marshal(s)
		safe := escaped(encoded)
		var back string
		if err := json.Unmarshal(safe, &back); err != nil || back != s {
			t.Errorf("%q came back as %q: %v", s, back, err)
		}
		if strings.ContainsFunc(string(safe), func(r rune) bool { return unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) }) {
			t.Errorf("%q holds a control character", safe)
		}
	})
}
