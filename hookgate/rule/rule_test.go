package rule_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"sentinel/hookgate/rule"
	"sentinel/hookgate/shell"
)

// verdict judges a line as the gate does: block, unclear, refuse or pass.
func verdict(entries []string, line string) string {
	script, err := shell.Analyze(line)
	if err != nil {
		return "refuse"
	}
	result := "pass"
	for _, c := range script.Commands {
		if hit, ok := rule.Match(entries, c, "/srv/repo"); ok && !hit.Unclear {
			return "block"
		} else if ok {
			result = "unclear"
		}
	}
	return result
}

// TestTables reads testdata. A row is a verdict and a command line, with ⏎ for a
// newline; an "entries" row, split at commas, sets the policy for the rows below.
func TestTables(t *testing.T) {
	files, err := filepath.Glob("testdata/*.txt")
	if err != nil || len(files) == 0 {
		t.Fatalf("no tables: %v", err)
	}
	for _, file := range files {
		data, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		var entries []string
		for i, row := range strings.Split(string(data), "\n") {
			want, line, _ := strings.Cut(row, " ")
			line = strings.ReplaceAll(line, "⏎", "\n")
			got := want
			switch want {
			case "", "#":
			case "entries":
				entries = strings.Split(line, ",")
			case "allowed", "tracked":
				got = "tracked"
				if script, err := shell.Analyze(line); err != nil {
					got = err.Error()
				} else if rule.Allowed(entries, script) {
					got = "allowed"
				}
			default:
				got = verdict(entries, line)
			}
			if got != want {
				t.Errorf("%s:%d: got %s for: %s", file, i+1, got, row)
			}
		}
	}
}

func TestCarriageReturnsHideNothing(t *testing.T) {
	for _, line := range []string{"git stash\r\n", "git \\\r\n stash", "echo a\r# ; git stash", "echo \\\r\ngit stash"} {
		if got := verdict([]string{"git stash"}, line); got != "block" {
			t.Errorf("%q: got %s", line, got)
		}
	}
}

func ExampleMatch() {
	script, _ := shell.Analyze(`b=main; timeout 9 git push origin "+$b"; git "$(cat verb)"`)
	for _, c := range script.Commands {
		if hit, ok := rule.Match([]string{"git reset --hard", "git push -f"}, c); ok {
			fmt.Printf("%s: %+v\n", c, hit)
		}
	}
	// Output:
	// git push origin +main: {Entry:git push -f Unclear:false}
	// git …: {Entry:git reset --hard Unclear:true}
}

func FuzzJudge(f *testing.F) {
	for _, line := range []string{
		"git push -uf origin +a:b", "git checkout -- ':(top)' ':!x' ../*", "git stash -- x", "$A pr --repo=x merge -",
		`f() { local a=("$@"); "${a[@]:1}"; }; f x git ${b:-p}ush`, `printf '%s\0' a | xargs -0 -I% sh -c 'git %'`,
		"cat <<-E | sh\n\t$(git -c alias.x='!git y' x)\nE", `x=a.b; echo ${x%.*} ${x/a/b} {1..3}{a,b} $'\x41'`,
		`echo a b | sed 's/^/c & /;s|d|e f|' | awk '{print "g h" $1}' | rev > i; cd j; cp i k; sh k`,
		`while read -ra w; do eval "${w[-1]}"; done < <(echo a b)`, `zsh -c 'for a (b c) echo ${(f)a}'`,
	} {
		f.Add("git push --force", line)
		f.Add("gh pr merge -s .", line)
	}
	f.Fuzz(func(t *testing.T, entry, line string) {
		script, err := shell.Analyze(line)
		if err != nil {
			return
		}
		rule.Allowed([]string{entry}, script)
		for _, c := range script.Commands {
			if hit, ok := rule.Match([]string{entry}, c); ok && hit.Entry != entry {
				t.Errorf("hit %q under the sole entry %q", hit.Entry, entry)
			}
		}
		if got := verdict([]string{"git stash"}, "git stash\n"+line); got == "pass" {
			t.Errorf("%q hides the command before it", line)
		}
	})
}
