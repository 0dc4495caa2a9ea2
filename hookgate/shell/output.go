package shell

import (
	"cmp"
	"encoding/base64"
	"path"
	"slices"
	"strconv"
	"strings"

	"sentinel/hookgate/shell/getopt"
)

// produce writes what a program would print, as far as the line shows it. That
// text may become a command, an argument or a script.
func (a *analysis) produce(name string, args []string) {
	switch name {
	case "printf":
		a.printf(args)
	case "tee":
		parsed := getopt.Spec("a|append").Parse(args)
		for _, file := range parsed.Operands {
			if !strings.HasPrefix(file, "/dev/") {
				a.write(a.create(file, parsed.Has("append")), a.in.content()...)
			}
		}
		a.write(a.out, a.in.content()...)
	case "cp", "mv":
		if files := getopt.Spec("").Parse(args).Operands; len(files) == 2 && a.file(files[0]) != nil {
			content, target := a.file(files[0]).content(), files[1]
			if strings.HasSuffix(target, "/") {
				target += path.Base(files[0])
			}
			a.write(a.create(target, false), content...)
		}
	default:
		if a.out != nil {
			a.write(a.out, a.printed(name, args)...)
		}
	}
}

func (a *analysis) printed(name string, args []string) []string {
	operands := getopt.Spec("").Parse(args).Operands
	switch name {
	case "echo":
		return echo(args)
	case "pwd":
		return []string{WorkDir + "\n"}
	case "which", "command", "type", "whence":
		if len(operands) > 0 {
			return []string{"/usr/bin/" + operands[0] + "\n"}
		}
	case "realpath", "readlink":
		if len(operands) == 1 {
			return []string{operands[0] + "\n"}
		}
	case "dirname":
		if len(operands) == 1 && Known(operands[0]) {
			return []string{path.Dir(strings.TrimSuffix(operands[0], "/")) + "\n"}
		}
	case "basename":
		if len(operands) == 1 && Known(operands[0]) {
			return []string{path.Base(operands[0]) + "\n"}
		}
	case "mktemp":
		// A name of its own lets the file be followed from write to read.
		a.temporaries++
		return []string{Unknown + "/tmp." + strconv.Itoa(a.temporaries) + "\n"}
	case "yes":
		return []string{cmp.Or(strings.Join(args, " "), "y") + "\n"}
	case "cat":
		return a.concatenate(operands)
	case "head", "tail", "sort", "uniq", "grep", "tac", "envsubst":
		// These pass on some of their input, so all of it might come out.
		return a.inputs(operands)
	case "base64":
		if getopt.Spec("d|D|decode").Parse(args).Has("decode") {
			text := strings.Join(a.concatenate(operands), "")
			if decoded, err := base64.StdEncoding.DecodeString(text); a.spend(0, len(text)) && err == nil {
				return []string{string(decoded)}
			}
		}
	}
	return a.guess(name, args, a.inputs(operands))
}

// inputs returns what a filter reads: those of its operands that are files from
// the line, or else standard input.
func (a *analysis) inputs(operands []string) []string {
	files := slices.DeleteFunc(slices.Clone(operands), func(name string) bool { return a.file(name) == nil })
	if len(files) == 0 && a.in != nil && a.in.taken {
		return []string{Unknown + "\n"}
	}
	return a.concatenate(files)
}

func (a *analysis) concatenate(files []string) (pieces []string) {
	if len(files) == 0 {
		return a.in.content()
	}
	for _, file := range files {
		if content := a.file(file).content(); a.spend(len(content), size(content)) {
			pieces = append(pieces, content...)
		}
	}
	return pieces
}

func echo(args []string) []string {
	newline, escapes := true, false
	for len(args) > 0 && len(args[0]) > 1 && args[0][0] == '-' && strings.Trim(args[0][1:], "neE") == "" {
		newline = newline && !strings.Contains(args[0], "n")
		escapes = escapes || strings.Contains(args[0], "e")
		args = args[1:]
	}
	text := strings.Join(args, " ")
	if newline {
		text += "\n"
	}
	escaped := unescape(text, true)
	if escapes || escaped == text {
		return []string{escaped}
	}
	return []string{text, escaped} // The echo of sh and zsh needs no -e.
}

func (a *analysis) printf(args []string) {
	parsed := getopt.Spec("v=").Leading(args)
	name, assigning := parsed.Value("v")
	if len(parsed.Operands) == 0 || a.out == nil && !assigning {
		return
	}
	var b strings.Builder
	format, values := parsed.Operands[0], parsed.Operands[1:]
	for a.spend(1, len(format)) {
		left := formatOnce(&b, format, values)
		if len(left) == 0 || len(left) == len(values) {
			break
		}
		values = left
	}
	if assigning {
		a.set(name, scalar(strings.ReplaceAll(b.String(), "\x00", "")))
	} else {
		a.write(a.out, b.String())
	}
}

// formatOnce applies a printf format, and returns the values left over.
func formatOnce(b *strings.Builder, format string, values []string) []string {
	for {
		before, after, _ := strings.Cut(format, "%")
		b.WriteString(unescape(before, false))
		verb := strings.TrimLeft(after, "-+ #0123456789")
		if verb == "" {
			return values
		}
		format = verb[1:]
		if verb[0] == '%' {
			b.WriteByte('%')
			continue
		}
		text := ""
		if len(values) > 0 {
			text, values = values[0], values[1:]
		}
		switch verb[0] {
		case 's', 'd':
		case 'b':
			text = unescape(text, true)
		case 'q':
			text = quoteAll([]string{text})
		default:
			text = Unknown
		}
		b.WriteString(text)
	}
}
