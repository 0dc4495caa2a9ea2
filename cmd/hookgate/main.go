// Command hookgate is the gate alone. It is the same as "sentinel hookgate",
// but starts sooner because it links none of the daemon.
//
// It is gone before a change in its CPU limit could matter, so it does not
// start the runtime's watch for one.
//
//go:debug updatemaxprocs=0
package main

import (
	"os"

	"sentinel/hookgate"
	_ "sentinel/hookgate/stack"
)

func main() {
	os.Exit(hookgate.Main(os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}
