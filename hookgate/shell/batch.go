package shell

import (
	"slices"
	"strconv"
	"strings"

	"sentinel/hookgate/shell/getopt"
)

// batch follows the programs that run a command for each of many items, and
// reports whether args starts one.
func (a *analysis) batch(name string, args []string) bool {
	var run func(args []string)
	wrapper := false
	switch name {
	case "xargs", "gxargs":
		run, wrapper = a.xargs, true
	case "parallel":
		run, wrapper = a.parallel, true
	case "find", "gfind":
		run = a.find
	case "fd", "fdfind":
		run = a.fd
	default:
		return false
	}
	a.record(Command{Args: args, Wrapper: wrapper})
	a.subshell(func() { run(args[1:]) })
	return true
}

// launch runs a command with an item in place of each placeholder.
func (a *analysis) launch(command []string, placeholder, item string) {
	if placeholder != "" {
		command = mapped(command, func(word string) string { return a.fill(word, placeholder, item) })
	}
	a.feeding(nil, func() { a.execute(command) })
}

func (a *analysis) fill(text, placeholder, item string) string {
	if !a.spend(1, len(text)+strings.Count(text, placeholder)*len(item)) {
		return ""
	}
	return strings.ReplaceAll(text, placeholder, item)
}

const xargsOptions getopt.Spec = "0|null a|arg-file= d|delimiter= E= e|eof? I= J= i|replace? L= l|max-lines? n|max-args= P|max-procs= R= S= s|max-chars= process-slot-var="

func (a *analysis) xargs(args []string) {
	parsed := xargsOptions.Leading(args)
	command := parsed.Operands
	if len(command) == 0 {
		command = []string{"echo"}
	}
	in := a.in
	if name, ok := parsed.Value("arg-file"); ok {
		in = a.file(name)
	}
	delimiter, delimited := parsed.Value("delimiter")
	if delimiter = unescape(delimiter, false); delimiter == "" {
		delimiter = "\n"
	}
	if parsed.Has("null") {
		delimiter, delimited = "\x00", true
	}
	placeholder, replacing := parsed.Value("I", "J", "replace")
	if replacing && placeholder == "" {
		placeholder = "{}"
	}
	var groups [][]string
	for _, line := range a.items(in, delimiter) {
		switch {
		case delimited:
			groups = append(groups, []string{line})
		case replacing:
			groups = append(groups, []string{strings.Join(words(line), " ")})
		default:
			groups = append(groups, words(line))
		}
	}
	if !replacing && !parsed.Has("L", "max-lines") {
		groups = regroup(slices.Concat(groups...), parsed)
	}
	for _, group := range groups {
		if replacing {
			a.launch(command, placeholder, group[0])
		} else if a.spend(len(command), 0) {
			a.launch(slices.Concat(command, group), "", "")
		}
	}
}

// regroup deals items out as xargs -n does.
func regroup(items []string, parsed getopt.Args) [][]string {
	text, _ := parsed.Value("max-args")
	if n, err := strconv.Atoi(text); err == nil && n > 0 && len(items) > 0 {
		return slices.Collect(slices.Chunk(items, n))
	}
	return [][]string{items}
}

// words splits text at blanks outside quotes, as xargs and git's aliases do.
func words(text string) (list []string) {
	var word []byte
	var quote byte
	started := false
	for i := 0; i < len(text); i++ {
		c := text[i]
		switch {
		case quote == 0 && strings.IndexByte(blanks, c) >= 0:
			if started {
				list, word, started = append(list, string(word)), word[:0], false
			}
			continue
		case quote == 0 && (c == '\'' || c == '"'):
			quote = c
		case quote != 0 && c == quote:
			quote = 0
		case c == '\\' && quote != '\'' && i+1 < len(text):
			i++
			word = append(word, text[i])
		default:
			word = append(word, c)
		}
		started = true
	}
	if started {
		list = append(list, string(word))
	}
	return list
}

const parallelOptions getopt.Spec = "j|P|jobs= n|max-args= N= L= I= a|arg-file= d|delimiter= S|sshlogin= C|colsep= halt= joblog= results= timeout= delay= retries= workdir= tag tagstring= q|quote dry-run"

func (a *analysis) parallel(args []string) {
	parsed := parallelOptions.Leading(args)
	if parsed.Has("dry-run") {
		return
	}
	var items []string
	command := parsed.Operands
	if i := slices.IndexFunc(command, func(word string) bool { return strings.HasPrefix(word, ":::") }); i >= 0 {
		command, items = command[:i], command[i+1:]
	} else {
		items = a.items(a.in, "\n")
	}
	template := strings.Join(command, " ")
	if parsed.Has("quote") {
		template = quoteAll(command)
	}
	placeholder, _ := parsed.Value("I")
	if placeholder == "" {
		placeholder = "{}"
	}
	if !strings.Contains(template, placeholder) {
		template += " " + placeholder
	}
	for _, item := range items {
		if len(command) > 0 {
			item = quoteAll([]string{item})
		}
		a.feeding(nil, func() { a.system(a.fill(template, placeholder, item)) })
	}
}
