// Command sentinel turns labelled GitHub issues into proven draft pull requests.
package main

import (
	"os"

	"sentinel/cmd/internal/cli"
)

func main() {
	os.Exit(cli.Main(os.Args[1:], os.Stdin, os.Stdout, os.Stderr, cli.Program{Name: "sentinel"}))
}
