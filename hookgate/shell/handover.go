package shell

import (
	"slices"
	"strings"

	"sentinel/hookgate/shell/getopt"
)

// handOver follows the shell source that a program takes among other arguments.
func (a *analysis) handOver(name string, args []string) {
	var sources []string
	switch name {
	case "hyperfine":
		sources = benchmarked(args)
	case "tmux":
		sources = inTmux(args)
	}
	for _, text := range sources {
		a.delegate(func() { a.child("sh", nil, func() { a.attempt(text) }) })
	}
}

func benchmarked(args []string) []string {
	parsed := getopt.Spec("s|p|c|setup|prepare|conclude|cleanup|reference|command= n|command-name=").Parse(args)
	sources := parsed.Operands // With the other options' values, which match no entry.
	for _, o := range parsed.Options {
		if o.Name == "command" {
			sources = append(sources, o.Value)
		}
	}
	return sources
}

// inTmux returns what a list of tmux's commands starts or types.
func inTmux(args []string) (sources []string) {
	parsed := getopt.Spec("c= f= L= S= T=").Leading(args)
	if text, ok := parsed.Value("c"); ok {
		sources = append(sources, text)
	}
	for rest := parsed.Operands; len(rest) > 0; {
		end := slices.Index(rest, ";")
		if end < 0 {
			end = len(rest)
		}
		if end > 0 {
			sources = append(sources, tmuxSource(rest[0], rest[1:end]))
		}
		rest = rest[min(end+1, len(rest)):]
	}
	return sources
}

func tmuxSource(verb string, args []string) string {
	var options getopt.Spec
	switch verb {
	case "send-keys", "send":
		return typed(getopt.Spec("c= N= t=").Leading(args).Operands)
	case "new-session", "new":
		options = "c= e= f= F= n= s= t= x= y="
	case "new-window", "neww", "split-window", "splitw", "respawn-pane", "respawnp", "respawn-window", "respawnw":
		options = "c= e= F= l= n= p= t="
	case "run-shell", "run":
		options = "c= d= t="
	case "display-popup", "popup":
		options = "b= c= d= e= h= s= S= t= T= w= x= y="
	default:
		return ""
	}
	// One word goes to a shell, and several are run as they are.
	command := options.Leading(args).Operands
	if len(command) == 1 {
		return command[0]
	}
	return quoteAll(command)
}

// typed returns the text that send-keys makes of its keys.
func typed(keys []string) string {
	return strings.Join(mapped(keys, func(key string) string {
		switch {
		case key == "Space":
			return " "
		case key == "Enter" || strings.HasPrefix(key, "C-"): // These end or drop the line.
			return "\n"
		}
		return key
	}), "")
}
