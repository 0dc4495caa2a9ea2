package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"sentinel/hookgate/shell/getopt"
)

// role is what a program adds to the command that it runs.
type role int

const (
	// transparent adds nothing that a policy would care about.
	transparent role = iota
	// acting changes privileges or writes files of its own.
	acting
	// runner is a project's own tool, which answers for what it starts.
	runner
)

// A wrapping describes a program that runs a command given in its arguments.
type wrapping struct {
	role role
	// options need list only those that take a value or are named below. One
	// named "command" holds shell source, one named "query" means that
	// nothing is run, and one named "joined" acts as that field does.
	options getopt.Spec
	// verbs holds the subcommands that run a command, if the program has any.
	verbs string
	// operands is how many stand before the command.
	operands int
	// start holds the words after which the command stands, if any number of
	// operands may come before it.
	start string
	// joined is set if the command's words are joined and given to a shell.
	joined bool
	// permutes is set if options may follow operands. Those are no command,
	// unless the wrapper says how many stand before one.
	permutes bool
}

func wrappingOf(name string) (w wrapping, ok bool) {
	switch name {
	case "builtin", "nohup", "setsid", "busybox", "chronic", "unbuffer", "noglob", "nocorrect", "winpty":
	case "entr":
		w.options = "s|joined"
	case "command":
		w.options = "v|V|query"
	case "exec":
		w.options = "a="
	case "env", "genv":
		w.options = "u|unset= C|chdir= S|split-string= a|argv0= P="
	case "time", "gtime":
		w.options = "f|format= o|output="
	case "timeout", "gtimeout":
		w.options, w.operands = "k|kill-after= s|signal=", 1
	case "nice":
		w.options = "n|adjustment="
	case "ionice":
		w.options = "c|class= n|classdata= p|P|u|pid|query"
	case "chrt", "taskset":
		w.options, w.operands = "p|pid|query", 1
	case "stdbuf":
		w.options = "i|input= o|output= e|error="
	case "caffeinate":
		w.options = "t= w="
	case "xcrun":
		w.options = "sdk= toolchain= f|find|query"
	case "watchexec":
		w = wrapping{role: acting, options: "e|exts= w|watch= i|ignore= f|filter= d|debounce= s|signal= shell= n|exec", joined: true}
	case "perf":
		w = wrapping{role: acting, verbs: "stat record trace", options: "e|event= o|output= r|repeat= F|freq= p|pid= call-graph="}
	case "unshare":
		w = wrapping{role: acting, options: "map-user= map-group= R|root= w|wd= S|setuid= G|setgid= propagation="}
	case "watch":
		w.options, w.joined = "n|interval= q|equexit= d|differences? x|exec", true
	case "sudo", "doas", "pkexec":
		w.role = acting
		w.options = "u|user= g|group= C|close-from= D|chdir= h|host= p|prompt= R|chroot= r|role= t|type= T|command-timeout= U|other-user= s|i|login|shell l|e|v|list|edit|query"
	case "su", "runuser":
		w = wrapping{role: acting, options: "c|session-command|command= s|shell= g|group= G|supp-group= u|user= w=", permutes: true}
	case "script":
		w = wrapping{role: acting, options: "c|command= E= I= O= B= T= m= o=", permutes: true, operands: 1}
	case "sg":
		w = wrapping{role: acting, options: "c|command=", operands: 1, joined: true}
	case "flock":
		w = wrapping{role: acting, options: "w|wait|timeout= E|conflict-exit-code= c|command=", operands: 1}
	case "setarch", "linux32", "linux64":
		w.role = acting
	case "nsenter":
		w = wrapping{role: acting, options: "t|target= S|setuid= G|setgid= W="}
	case "numactl":
		w.options = "N|cpunodebind= m|membind= C|physcpubind= i|interleave= p|preferred="
	case "setpriv":
		w = wrapping{role: acting, options: "reuid= regid= ruid= euid= rgid= egid= groups= inh-caps= ambient-caps= bounding-set= pdeathsig="}
	case "chroot", "gosu", "su-exec", "faketime":
		w = wrapping{role: acting, options: "userspec= groups=", operands: 1}
	case "systemd-run":
		w = wrapping{role: acting, options: "u|unit= p|property= E|setenv= working-directory="}
	case "strace", "ltrace":
		w = wrapping{role: acting, options: "a= b= e= E= I= o|output= O= p= P= s= S= u= X="}
	case "fakeroot", "prlimit", "eatmydata", "firejail", "valgrind", "torsocks", "dbus-run-session":
		w.role = acting
	case "proxychains", "proxychains4", "sshpass", "ssh-agent", "xvfb-run":
		w = wrapping{role: acting, options: "f= p= P= t= n|server-num= s|server-args="}
	case "npx", "bunx", "uvx", "cross-env", "dotenv":
		w = wrapping{role: runner, options: "p|package= c|call|command= from= with= e= w|workspace="}
	case "npm", "pnpm", "yarn", "bundle", "asdf", "pyenv", "rbenv":
		w = wrapping{role: runner, verbs: "exec x dlx", options: "p|package= c|call|command= C|dir= F|filter= prefix= cwd= workspace="}
	case "uv", "poetry", "pipenv", "pdm", "hatch", "pipx", "pixi", "rye", "conda", "mamba", "micromamba":
		w = wrapping{role: runner, verbs: "run", options: "with= with-requirements= p|python= project= C|directory= package= extra= group= env-file= n|name= prefix= e|environment="}
	case "direnv", "rustup":
		w = wrapping{role: runner, verbs: "exec run", operands: 1}
	case "mise":
		w = wrapping{role: runner, verbs: "exec x", options: "c|command= C|cd=", start: "--"}
	case "nix":
		w = wrapping{role: runner, verbs: "develop shell", start: "-c --command"}
	case "nix-shell":
		w = wrapping{role: runner, options: "run|command=", permutes: true}
	default:
		return w, false
	}
	return w, true
}

// wrapper follows the command that a wrapper runs, and reports whether args
// starts a wrapper.
func (a *analysis) wrapper(name string, args []string) bool {
	if language(name) == "python" && len(args) > 2 && args[1] == "-m" {
		a.record(Command{Args: args})
		a.delegate(func() { a.execute(args[2:]) })
		return true
	}
	w, ok := wrappingOf(name)
	if !ok {
		return false
	}
	if name == "setarch" && len(args) > 1 && !strings.HasPrefix(args[1], "-") {
		w.operands = 1 // The architecture is optional.
	}
	parsed, ok := w.parse(args[1:])
	source, hasSource := parsed.Value("command")
	if !ok || parsed.Has("query", "help", "version") {
		return false
	}
	inner := parsed.Operands
	if split, ok := parsed.Value("split-string"); ok {
		at := slices.IndexFunc(args, func(word string) bool { return strings.HasSuffix(word, split) })
		source, hasSource = "env "+split+" "+quoteAll(args[at+1:]), true
	} else if (w.joined || parsed.Has("joined")) && !hasSource && !parsed.Has("exec") {
		source, hasSource = strings.Join(inner, " "), true
	} else if len(inner) == 0 && !hasSource && (name == "su" || parsed.Has("shell")) {
		inner = []string{"sh"}
	}
	a.record(Command{Args: args, Wrapper: w.role == transparent && (hasSource || len(inner) > 0)})
	run := func() {
		switch {
		case hasSource:
			a.system(source)
		case name == "command" || name == "builtin":
			a.execute(inner)
		default:
			a.subshell(func() { a.execute(a.environment(inner)) })
		}
	}
	if w.role == runner {
		a.delegate(run)
	} else {
		run()
	}
	return true
}

// parse returns the wrapper's options, with the command as the operands.
func (w wrapping) parse(args []string) (parsed getopt.Args, ok bool) {
	if w.permutes {
		parsed = w.options.Parse(args)
		// BSD's script takes a file and then a command, whose options are its own.
		if operands := w.options.Leading(args).Operands; w.operands > 0 && len(operands) > w.operands && !strings.HasPrefix(operands[w.operands], "-") {
			return getopt.Args{Operands: operands[w.operands:]}, true
		}
		if !parsed.Has("user") {
			parsed.Operands = nil
		}
		return parsed, true
	}
	parsed = w.options.Leading(args)
	skip := w.operands
	if w.verbs != "" {
		if len(parsed.Operands) == 0 || !slices.Contains(strings.Fields(w.verbs), parsed.Operands[0]) {
			return parsed, false
		}
		skip++
	}
	if i := slices.IndexFunc(args, func(word string) bool { return slices.Contains(strings.Fields(w.start), word) }); i >= 0 {
		return getopt.Args{Operands: args[i+1:]}, true
	}
	for ; skip > 0 && len(parsed.Operands) > 0; skip-- {
		more := w.options.Leading(parsed.Operands[1:])
		parsed.Options, parsed.Operands = append(parsed.Options, more.Options...), more.Operands
	}
	return parsed, true
}

// environment sets the NAME=value words that env and sudo take before a
// command, and returns the command.
func (a *analysis) environment(args []string) []string {
	for ; len(args) > 0; args = args[1:] {
		name, text, assigned := strings.Cut(args[0], "=")
		if !assigned && name != "-" {
			break
		}
		if syntax.ValidName(name) {
			a.prompt(name, text)
			a.set(name, scalar(text))
			a.exported[name] = true
		}
	}
	return args
}
