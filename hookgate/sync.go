package hookgate

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"sentinel/hookgate/install"
	"sentinel/hookgate/tabnine"
	"sentinel/internal/config"
)

// Install puts the gate into every agent's project settings under root, and
// tells the person on w what their own agent will now be refused and how to
// undo that.
func Install(root string, w io.Writer) error {
	g := invocation{stdout: w}.open(root, "", false)
	if g == nil {
		return errNoConfig
	}
	return g.install()
}

// sync installs or removes the gate.
func (in invocation) sync(args []string) error {
	flags := newFlags()
	remove := flags.Bool("remove", false, "")
	if _, err := parseFlags(flags, args, 0); err != nil {
		return err
	}
	g, err := in.openHere(false)
	switch {
	case *remove && errors.Is(err, errNoConfig):
		// The rules may have been deleted before the gate.
		return in.uninstall(".")
	case err != nil:
		return err
	case g.role == dispatched:
		return errors.New("sentinel installs the gate for this task; leave it as it is")
	case !*remove:
		return g.install()
	}
	return in.uninstall(g.root)
}

func (in invocation) uninstall(root string) error {
	changed, err := install.Sync(root, nil, true)
	if len(changed) > 0 {
		in.printf("Removed hookgate from %s.\n", strings.Join(changed, ", "))
	} else if err == nil {
		in.printf("hookgate is not installed here.\n")
	}
	return err
}

func (g *gate) install() error {
	// Installed over broken rules, the gate would refuse everything.
	if g.broken != nil {
		return fmt.Errorf("%w\nThe gate was not installed; correct this, then run `%s sync`", g.broken, g.self())
	}
	argv, err := Locate()
	if err != nil {
		return err
	}
	changed, err := install.Sync(g.root, argv, false)
	if err != nil {
		return err
	}
	if len(changed) > 0 {
		g.printf("Installed hookgate in %s.\nThose entries hold a path of this machine, so do not commit them.\n", strings.Join(changed, ", "))
	} else {
		g.printf("hookgate is already installed.\n")
	}
	if refused := g.refusals(); len(refused) > 0 {
		g.printf("\nIn this project, your own coding agent is now refused:\n  - %s\n", strings.Join(refused, "\n  - "))
		if g.tracked {
			g.printf("Set the active issue with `%s work ISSUE`; change the rules in %s.\n", g.self(), config.File)
		}
	}
	g.printf("Restart open agent sessions. Codex runs the gate only once you have approved its hooks.\n")
	if off := tabnine.Load(g.root).Off; off != "" {
		g.printf("%s\n", tabnineOff(off))
	}
	g.printf("To undo this, run `%s sync --remove`.\n", g.self())
	return nil
}

func (g *gate) refusals() []string {
	var refused []string
	if len(g.Gate.Blocked) > 0 {
		refused = append(refused, "always: "+strings.Join(g.Gate.Blocked, ", "))
	}
	if len(g.Gate.Gated) > 0 {
		refused = append(refused, "with no active issue: "+strings.Join(g.Gate.Gated, ", "))
	}
	if g.Gate.Tracking == config.Strict {
		refused = append(refused, "with no active issue: file edits, and commands outside allowed_bash_prefixes")
	}
	if g.Gate.Comments == config.CommentsRequired {
		refused = append(refused, "a gated commit with no plan note, and closing an issue with no result note")
	}
	for _, d := range g.Hooks.Denials {
		refused = append(refused, fmt.Sprintf("calls that match %q (%s)", d.Pattern, d.Source))
	}
	return refused
}
