package prompts

import "cuemux/prompts/lazy"

var (
	readPattern   = lazy.Regexp(`(?m)(?:^|[;&|({]|\b(?:do|then|else|if|while|until) |IFS=\S*)[ \t]*read\b[^;&|\n]*`)
	silentPattern = lazy.Regexp(`\s-[a-zA-Z]*s`)
	oneKeyPattern = lazy.Regexp(`\s-[a-zA-Z]*[nNkq]`)
)

// Reads counts a shell script's uses of read, and those that hide a line.
type Reads struct{ All, Silent int }

// CountReads looks at the script's text alone.
func CountReads(script string) (reads Reads) {
	for _, read := range readPattern().FindAllString(script, -1) {
		if reads.All++; silentPattern().MatchString(read) && !oneKeyPattern().MatchString(read) {
			reads.Silent++
		}
	}
	return reads
}
