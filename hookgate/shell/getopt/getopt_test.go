package getopt_test

import (
	"fmt"
	"strings"
	"testing"

	"sentinel/hookgate/shell/getopt"
)

const spec getopt.Spec = "force-all f|force o|output= S|sign? no-verify"

func TestParse(t *testing.T) {
	for line, want := range map[string]string{
		"a -f b":          "{[{force }] [a b] false}",
		"-xfo a -of":      "{[{x } {force } {output a} {output f}] [] false}",
		"--out a --out=b": "{[{output a} {output b}] [] false}",
		"--force --forc":  "{[{force } {force-all }] [] false}",
		"-S a -Sb":        "{[{sign } {sign b}] [a] false}",
		"-f --no-force":   "{[{no-force } {no-force }] [] false}",
		"--no-v --other":  "{[{no-verify } {other }] [] false}",
		"- -- -f":         "{[] [- -f] true}",
		"-o":              "{[{output }] [] false}",
	} {
		if got := fmt.Sprint(spec.Parse(strings.Fields(line))); got != want {
			t.Errorf("%s: got %s, want %s", line, got, want)
		}
	}
}

func TestLeadingStopsAtAnOperand(t *testing.T) {
	args := spec.Leading(strings.Fields("-o a -o b c -f"))
	if value, _ := args.Value("output"); value != "b" || args.Has("force") || len(args.Operands) != 2 {
		t.Errorf("got %v", args)
	}
}
