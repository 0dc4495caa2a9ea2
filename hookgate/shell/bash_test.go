package shell_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"sentinel/internal/testenv"
)

// The git that bash finds only writes down its arguments.
const recorder = `#!/bin/sh
call=git
for word; do call="$call|$word"; done
printf '%s\n' "$call" >> "$CALLS"
`

// generator makes command lines in which every branch that holds a git call is
// taken, so that bash and Analyze must agree exactly.
type generator struct {
	*rand.Rand
	serial int
}

func (g *generator) pick(choices ...string) string { return choices[g.IntN(len(choices))] }

func singleQuoted(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }

func (g *generator) call() string {
	g.serial++
	call := g.pick("git", `\git`, `"git"`, `g'i't`, `$'\x67it'`, "${UNSET:-git}", "$(echo git)", "$g", `"${list[0]}"`)
	call += fmt.Sprint(" call", g.serial)
	for range g.IntN(4) {
		call += g.pick(" ", "\t", " \\\n ") + g.pick(
			"-f", "''", `"a b"`, `a\ b`, `'$g'`, `"\$g\x"`, "{a,b}c", "x{1..3}", "{c..a}", "'{a,b}'", "a#b", `$'a\tb\101'`,
			"$two", `"$two"`, "a${two}b", "$none", `"$none"`, `$none""`, `"${list[@]}"`, "${list[@]}", `"${list[*]}"`,
			`"a${list[@]}b"`, `"${list[@]:1}"`, `"${list[-1]}"`, "${list[7]}", "${two:1:3}", `"${two: -2}"`, "${two^^}",
			"${file%.*}", "${file%%.*}", "${file#*.}", "${file##*.}", `${file#"*"}`, "${file/./ }", "${file//[a-c]/_}", "${file/%c/d}",
			"${none:-a b}", `${none:-"a b"}`, `"${none:-a b}"`, "${none-a}", "${two:+a}", "${none:+a}", "${!name}",
			"$(echo a  b)", `"$(printf '%s-' a b)"`, "`echo a`", `"$(cat <<< "$two")"`, "2>/dev/null",
		)
	}
	return call
}

// prelude is repeated in each shell, since arrays cannot be exported.
const prelude = `g=git two='one two' none= file=a.b.c name=two list=(git 'x y' '' z); `

func (g *generator) line(depth int) string {
	if depth == 0 {
		return g.pick("", "", "", "env A=1 ", "command ", "nice -n 1 ", "timeout -s KILL 600 ", "A=1 ", "xargs <<< 'a \"b c\"' ", "xargs -n1 <<< 'a b' ") + g.call()
	}
	g.serial++
	inner := g.line(depth - 1)
	form := g.pick(
		"INNER; OTHER", "{ INNER; } && { OTHER; }", "false || { INNER; }", "( INNER )", "{ INNER; } | cat", "{ INNER; } & wait",
		"if true; then INNER; fi", "if false; then :; else INNER; fi", "for iID in 1 2; do INNER; done", "case a in a) INNER ;; esac",
		"while :; do INNER; break; done", "fID() { INNER; }; fID", `fID() { shift; "$@"; }; fID x eval QUOTED`,
		`: "$( INNER )"`, "vID=$( INNER )", "cat <( INNER )", "eval QUOTED", `vID=QUOTED; eval "$vID"`, "( trap QUOTED EXIT )",
		"bash -c CHILD", `printf '%s\n' CHILD | bash`, "bash <<< CHILD", "source <(printf %s QUOTED)", `bash -c 'eval "$1"' _ CHILD`,
		"{ bash <<'EID'\n"+prelude+"INNER\nEID\n}", `find . -maxdepth 0 -exec bash -c CHILD \;`, "printf %s CHILD > sID; bash sID",
		"! ! { INNER; }", `: "$((:; INNER ) | cat)"`,
		": QUOTED; OTHER", "{ cat <<'EID'\nINNER\nEID\n}", "fID() { INNER; }", "{ : # git comment\nINNER; }",
	)
	return strings.NewReplacer("INNER", inner, "OTHER", g.line(0), "QUOTED", singleQuoted(inner),
		"CHILD", singleQuoted(prelude+inner), "ID", fmt.Sprint(g.serial)).Replace(form)
}

func TestAgreesWithBash(t *testing.T) {
	bash, dir := testenv.Tool(t, "bash"), t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "git"), []byte(recorder), 0o700); err != nil {
		t.Fatal(err)
	}
	calls := filepath.Join(dir, "calls")
	for seed := range uint64(400) {
		g := generator{Rand: rand.New(rand.NewPCG(seed, 0))}
		line := prelude + g.line(g.IntN(4))
		if err := os.WriteFile(calls, nil, 0o600); err != nil {
			t.Fatal(err)
		}
		cmd := exec.Command(bash, "-c", line)
		cmd.Dir, cmd.Env = dir, []string{"PATH=" + dir + ":/usr/bin:/bin", "CALLS=" + calls}
		if output, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("seed %d: %s\n%v: %s", seed, line, err, output)
		}
		recorded, err := os.ReadFile(calls)
		if err != nil {
			t.Fatal(err)
		}
		ran := slices.Compact(slices.Sorted(strings.Lines(string(recorded))))
		var found []string
		for _, c := range analyze(t, line).Commands {
			if c.Args[0] == "git" {
				found = append(found, strings.Join(c.Args, "|")+"\n")
			}
		}
		if slices.Sort(found); !slices.Equal(slices.Compact(found), ran) {
			t.Errorf("seed %d: %s\nbash ran %q\n   found %q", seed, line, ran, found)
		}
	}
}
