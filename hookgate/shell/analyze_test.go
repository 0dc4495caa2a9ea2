package shell_test

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"sentinel/hookgate/shell"
)

func analyze(t testing.TB, line string) shell.Script {
	t.Helper()
	script, err := shell.Analyze(line)
	if err != nil {
		t.Fatalf("%.200s: %v", line, err)
	}
	return script
}

func ExampleAnalyze() {
	script, _ := shell.Analyze(`for b in a 'b c'; do timeout 9 git push "$REMOTE" "$b"; done > log`)
	for _, c := range script.Commands {
		fmt.Println(c)
	}
	fmt.Println(script.Writes)
	// Output:
	// timeout 9 git push … a
	// git push … a
	// timeout 9 git push … 'b c'
	// git push … 'b c'
	// [log]
}

func TestCommandKinds(t *testing.T) {
	words := strings.Fields
	for line, want := range map[string][]shell.Command{
		"b; a; b":     {{Args: words("b")}, {Args: words("a")}},
		"nice a":      {{Args: words("nice a"), Wrapper: true}, {Args: words("a")}},
		"env":         {{Args: words("env")}},
		"sudo a":      {{Args: words("sudo a")}, {Args: words("a")}},
		"uv run a":    {{Args: words("uv run a")}, {Args: words("a"), Delegated: true}},
		"a | python3": {{Args: words("a")}, {Args: words("python3"), Piped: true}},
		"python3.12":  {{Args: words("python3.12"), Interactive: true}},
		"bash -il":    {{Args: words("bash -il"), Interactive: true}},
		"node a.js":   {{Args: words("node a.js")}},
		`"$MAKE"`:     {{Args: words(shell.Unknown), Variable: "MAKE"}},
		"ls $PWD/a":   {{Args: words("ls " + shell.WorkDir + "/a")}},
	} {
		if got := analyze(t, line).Commands; !reflect.DeepEqual(got, want) {
			t.Errorf("%s:\n got %#v\nwant %#v", line, got, want)
		}
	}
}

func TestLimits(t *testing.T) {
	nest := func(open, closing string, n int) string {
		return strings.Repeat(open, n) + "a" + strings.Repeat(closing, n)
	}
	analyze(t, nest("{ ", "; }", shell.MaxDepth-2))
	for _, c := range []struct{ name, line, want string }{
		{"blocks", nest("{ ", "; }", shell.MaxDepth), "nests more than 64"},
		{"substitutions", nest("$(", ")", 1000), "nests more than 64"},
		{"defaults", nest("${a:-", "}", 1000), "nests more than 64"},
		{"wrappers", nest("env ", "", 1000), "nests more than 64"},
		{"evals", nest("eval ", "", 100), "nests more than 64"},
		{"endless eval", `a='eval $a'; eval $a`, "nests more than 64"},
		{"past the parser's limit", nest("( ", " )", 100_000), "split it"},
		{"long sum", "((" + nest("1+", "", 100_000) + "))", "split it"},
		{"braces", "a " + strings.Repeat("{a,b}", 40), "too much"},
		{"doubling text", "a=b" + strings.Repeat("; a=$a$a", 60), "too much"},
		{"doubling list", "a=(b)" + strings.Repeat(`; a+=("${a[@]}")`, 60), "too much"},
		{"doubling file", "echo a > f" + strings.Repeat("; cat f f >> f", 60), "too much"},
		{"loops", nest("for a in 1 2 3; do ", "; done", 30), "too much"},
		{"calls", "f() { " + strings.Repeat("f; ", 100) + "}; f", "too much"},
		{"syntax", "a 'b", "not valid shell"},
	} {
		if _, err := shell.Analyze(c.line); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", c.name, err, c.want)
		}
	}
}

// long holds lines that grow with n, each of which ends by running "last".
func long(n int) map[string]string {
	numbered := func(format string) string {
		var b strings.Builder
		for i := 0; b.Len() < n; i++ {
			fmt.Fprintf(&b, format, i)
		}
		return b.String()
	}
	// The parser takes at most 10,000 commands in one chain.
	padded := "grep " + strings.Repeat("a", 110)
	return map[string]string{
		"heredoc":     "cat > f <<'E'\n" + numbered("line %d of git push -f\n") + "E\nlast",
		"expanded":    "cat > f <<E\n" + numbered("line %d of $HOME\n") + "E\nlast",
		"script":      "sh <<'E'\n" + numbered("git add file%d\n") + "last\nE",
		"list":        numbered("git add file%d; ") + "last",
		"chain":       numbered(padded+"%d && ") + "last",
		"pipeline":    numbered(padded+"%d | ") + "last",
		"assignments": numbered("test -f x && name=value%d; ") + "last",
		"arguments":   "last " + numbered("file%d "),
	}
}

func TestLongLinesAreFollowedToTheEnd(t *testing.T) {
	for name, line := range long(1 << 18) {
		script, err := shell.Analyze(line)
		if err != nil || !slices.ContainsFunc(script.Commands, func(c shell.Command) bool { return c.Args[0] == "last" }) {
			t.Errorf("%s: the last command was not found: %v", name, err)
		}
	}
}

func TestManyBranchesKeepEachValue(t *testing.T) {
	var line, use strings.Builder
	for i := range 40 {
		fmt.Fprintf(&line, "v%d=a; test && v%[1]d=b%[1]d; ", i)
		fmt.Fprintf(&use, " $v%d", i)
	}
	commands := analyze(t, line.String()+"run"+use.String()).Commands
	if len(commands) != 3 || !slices.Contains(commands[2].Args, "b39") {
		t.Errorf("got %v", commands)
	}
}

func TestListsBuiltInLoopsAreFollowedToTheEnd(t *testing.T) {
	const loops = `while next; do case $1 in a) all="$all a$1";; b) all="$all/b c";; c) all="d$all e";; esac; done
for word in $all; do if test; then kept="$kept $word"; else rest="$word $rest"; fi; echo $kept $rest; done
for word in $kept $rest; do test && sorted="$word $sorted"; echo $sorted; done
`
	for _, line := range []string{loops, strings.Repeat("while next; do ", 3) + loops + strings.Repeat("done; ", 3)} {
		commands := analyze(t, line+"flag=-f; last $flag").Commands
		if got := commands[len(commands)-1].String(); got != "last -f" {
			t.Errorf("the last command is %s", got)
		}
	}
}

func BenchmarkAnalyze(b *testing.B) {
	for b.Loop() {
		analyze(b, `cd src && go test ./... 2>&1 | tail -20 && git commit -am "Fix $(date +%F)"`)
	}
}

// BenchmarkLong shows linear time as the same MB/s at both sizes.
func BenchmarkLong(b *testing.B) {
	small, large := long(1<<17), long(1<<20)
	for name := range small {
		for _, line := range []string{small[name], large[name]} {
			b.Run(fmt.Sprintf("%s/%dKiB", name, len(line)>>10), func(b *testing.B) {
				b.SetBytes(int64(len(line)))
				for b.Loop() {
					analyze(b, line)
				}
			})
		}
	}
}
