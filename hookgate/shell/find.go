package shell

import (
	"slices"
	"strings"
)

func (a *analysis) find(args []string) {
	ending := "\n"
	if slices.Contains(args, "-print0") {
		ending = "\x00"
	}
	for _, start := range certainFinds(args) {
		a.write(a.out, start+ending)
	}
	a.write(a.out, Unknown+"\n")
	for i := 0; i < len(args); i++ {
		switch args[i] {
		case "-name", "-iname", "-path", "-regex", "-printf":
			i++
		case "-exec", "-execdir", "-ok", "-okdir":
			start := i + 1
			for i++; i < len(args) && args[i] != ";" && (args[i] != "+" || args[i-1] != "{}"); {
				i++
			}
			for _, item := range append(certainFinds(args[:start-1]), Unknown) {
				a.launch(args[start:i], "{}", item)
			}
		}
	}
}

// certainFinds returns find's starting points, unless a test might leave them out.
func certainFinds(args []string) (starts []string) {
	for i := 0; i < len(args); i++ {
		switch {
		case args[i] == "-maxdepth" || args[i] == "-type" && i+1 < len(args) && args[i+1] == "d":
			i++
		case slices.Contains([]string{"-H", "-L", "-P", "-prune", "-depth", "-print", "-print0"}, args[i]):
		case strings.HasPrefix(args[i], "-") || args[i] == "!":
			return nil
		default:
			starts = append(starts, args[i])
		}
	}
	if len(starts) == 0 {
		return []string{"."}
	}
	return starts
}

func (a *analysis) fd(args []string) {
	a.write(a.out, Unknown+"\n")
	start := slices.IndexFunc(args, func(word string) bool {
		return word == "-x" || word == "-X" || word == "--exec" || word == "--exec-batch"
	})
	if start < 0 {
		return
	}
	command := args[start+1:]
	if end := slices.Index(command, ";"); end >= 0 {
		command = command[:end]
	}
	if !slices.ContainsFunc(command, func(word string) bool { return strings.Contains(word, "{") }) {
		command = slices.Concat(command, []string{"{}"})
	}
	a.launch(command, "{}", Unknown)
}
