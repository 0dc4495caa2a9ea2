// Package lazy puts off compiling a pattern until it is used. The program that
// verifies also starts for every hook call and sandboxed command, which need none.
package lazy

import (
	"regexp"
	"sync"
)

// Regexp returns a function that compiles pattern on its first call.
func Regexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}
