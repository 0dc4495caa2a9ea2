// Command sentinel-fleet is sentinel with its runs on other machines, and the
// worker for those machines. It is a program of its own so that sentinel and
// hookgate need not link Temporal's SDK.
package main

import (
	"os"

	"github.com/spf13/cobra"

	"sentinel/cmd/internal/cli"
	"sentinel/dispatch/fleet"
)

func main() {
	program := cli.Program{Name: "sentinel-fleet", Executor: fleet.NewExecutor, Commands: []*cobra.Command{workerCommand()}}
	os.Exit(cli.Main(os.Args[1:], os.Stdin, os.Stdout, os.Stderr, program))
}
