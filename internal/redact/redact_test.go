package redact

import (
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"io"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"
)

// The samples are put together here so that no scanner takes them for real.
var (
	body    = strings.Repeat("Ab3", 14)
	header  = armour + "BEGIN RSA " + keyHeader
	footer  = armour + "END RSA " + keyHeader
	keyText = header + "\n" + body + "\n" + body + "\nAb==\n" + footer + "\n"
)

const secret = `s3cr3t/"value"+?>`

func TestShapes(t *testing.T) {
	for in, want := range map[string]string{
		"token ghp_" + body + ".":                 "token #.",
		"github_pat_11_" + body:                   "#",
		`"a\nsk-ant-api03-` + body + `"`:          `"a\n#"`,
		"\x1b[1mghs_" + body:                      "\x1b[1m#",
		"AKIA" + strings.Repeat("A7", 8):          "#",
		"eyJhbGc.eyJzdWI." + body + ". Next":      "#. Next",
		"https://me:hunter2@example.com/a@b":      "https://me:#@example.com/a@b",
		"https://" + body + "@example.com/a":      "https://#@example.com/a",
		"https://" + body + ":x@example.com/a":    "https://#@example.com/a",
		"Authorization: Bearer abc123def":         "Authorization: Bearer #",
		`MY_TOKEN="correct-horse" make`:           `MY_TOKEN="#" make`,
		keyText + "after":                         header + "#" + footer + "\nafter",
		header + `\n` + body + `\n` + body + `",`: header + `#",`,
	} {
		if got := (*Redactor)(nil).String(in); got != strings.ReplaceAll(want, "#", Mask) {
			t.Errorf("%q gave %q", in, got)
		}
	}
}

func TestOrdinaryTextStays(t *testing.T) {
	for _, in := range []string{
		"task-" + body, "ghp_short", "commit " + strings.Repeat("a1", 20), "Bearer authentication failed", "GH_TOKEN=$OTHER_TOKEN",
		"ssh://git@example.com:22/a", "http://localhost:8080/@scope", `if s == "` + header + `" {`, "x marks the spot",
		"https://a-rather-long-host.example.com:8080/a", "https://$A_RATHER_LONG_VARIABLE_NAME@example.com",
	} {
		if got := New("", "x").String(in); got != in {
			t.Errorf("%q gave %q", in, got)
		}
	}
}

func TestKnownSecrets(t *testing.T) {
	r := New(secret + "\n")
	quoted, _ := json.Marshal(secret)
	forms := []string{secret, string(quoted), url.QueryEscape(secret), hex.EncodeToString([]byte(secret))}
	for _, user := range []string{"", "a:", "abc:"} {
		forms = append(forms, base64.StdEncoding.EncodeToString([]byte(user+secret+"!")))
	}
	for _, form := range forms {
		masked := r.String("<" + form + ">")
		if !r.Holds([]byte(form)) || r.Holds([]byte(masked)) || len(masked) > len(Mask)+14 {
			t.Errorf("%q gave %q", form, masked)
		}
	}
	if r.Holds([]byte("ghp_"+body)) || (*Redactor)(nil).Holds([]byte(secret)) {
		t.Error("Holds counted what it was not told of")
	}
	if got := New("abcdefgh", "efghijkl").String("abcdefghijkl"); got != Mask {
		t.Errorf("overlapping secrets gave %q", got)
	}
	if key := New(keyText); !key.Holds([]byte("+"+body)) || key.Holds([]byte(header)) {
		t.Error("a key is known by its lines, and not by its header")
	}
}

func through(t testing.TB, r *Redactor, s string, size int) string {
	var out strings.Builder
	w := r.Writer(&out)
	for piece := range slices.Chunk([]byte(s), size) {
		if n, err := w.Write(piece); n != len(piece) || err != nil {
			t.Fatalf("Write = %d, %v", n, err)
		}
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestWriterMasksAcrossWrites(t *testing.T) {
	r := New(secret)
	lines := "a " + secret + "\n" + keyText + "ghp_" + body
	oneLongLine := strings.Repeat("a "+secret+" Bearer "+body+" ", 3*maxHeld/70)
	for _, in := range []string{lines, oneLongLine} {
		for _, size := range []int{1, 7, 4096, len(in)} {
			if got := through(t, r, in, size); got != r.String(in) {
				t.Errorf("in writes of %d bytes: %.200q", size, got)
			}
		}
	}
}

func TestWriterPassesLinesAtOnce(t *testing.T) {
	var out strings.Builder
	if _, err := io.WriteString(New().Writer(&out), "one\ntw"); err != nil || out.String() != "one\n" {
		t.Errorf("got %q, %v", out.String(), err)
	}
}

func FuzzRedact(f *testing.F) {
	f.Add(keyText, "TOKEN=\"abcdefgh\" a://b:c@d", uint8(3))
	f.Add("TOKEN=&", "abcdefgh", uint8(0))
	f.Fuzz(func(t *testing.T, before, after string, size uint8) {
		r := New(secret)
		if got := through(t, r, before+secret+after, int(size)+1); strings.Contains(got, secret) {
			t.Errorf("leaked: %q", got)
		}
		quoted, _ := json.Marshal(before + after)
		if got := r.String(string(quoted)); !json.Valid([]byte(got)) {
			t.Errorf("%s became %s", quoted, got)
		}
	})
}

// BenchmarkString reports the time to mask a log over that of one pass through
// its characters.
func BenchmarkString(b *testing.B) {
	r := New(secret, "ghp_"+body)
	log := strings.Repeat("--- FAIL: TestParse (0.01s) parse_test.go:41: got 3, want 4; see https://example.com/a\n", 12_000)
	var masking, floor time.Duration
	for b.Loop() {
		start := time.Now()
		r.String(log)
		masking += time.Since(start)
		start = time.Now()
		_ = strings.ToUpper(log)
		floor += time.Since(start)
	}
	b.ReportMetric(float64(len(log)*b.N)/masking.Seconds()/1e6, "MB/s")
	b.ReportMetric(float64(masking)/float64(floor), "x-floor")
}
