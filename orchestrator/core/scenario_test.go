package core_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// TestScenarios plays the files in testdata. Each is a list of steps, with a
// blank line after each: commands, a rule of four dashes, and what must follow
// from them. A step with no rule must lead to nothing. "== title" starts afresh.
// The commands are in command_test.go, and the settings in stage_test.go.
func TestScenarios(t *testing.T) {
	files, _ := filepath.Glob("testdata/*.txt")
	if len(files) == 0 {
		t.Fatal("no scenarios")
	}
	for _, file := range files {
		data, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for _, scenario := range strings.Split("\n"+string(data), "\n== ")[1:] {
			title, steps, _ := strings.Cut(scenario, "\n")
			t.Run(strings.TrimSuffix(filepath.Base(file), ".txt")+"/"+title, func(t *testing.T) { play(t, steps) })
		}
	}
}

func play(t *testing.T, steps string) {
	s := newStage(t)
	for step := range strings.SplitSeq(strings.TrimSpace(steps), "\n\n") {
		commands, want, _ := strings.Cut(step, "\n----\n")
		s.out = nil
		for line := range strings.Lines(commands) {
			if words := strings.Fields(line); words[0] != "#" {
				s.command(words[0], words[1:])
				s.settle()
			}
		}
		if got := strings.Join(s.out, "\n"); got != want {
			t.Fatalf("\n%s\n---- want\n%s\n---- got\n%s", commands, want, got)
		}
	}
}
