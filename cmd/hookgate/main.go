// Command hookgate is the gate alone. It is the same as "sentinel hookgate",
// but starts sooner because it links none of the daemon.
package main

import (
	"os"

	"sentinel/hookgate"
)

func main() {
	os.Exit(hookgate.Main(os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}
