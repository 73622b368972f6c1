// Package lazy puts off work that would slow the start of every process.
package lazy

import (
	"regexp"
	"sync"
)

// Regexp compiles a pattern when it is first used. A mistake in it panics.
func Regexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}
