package checkpoint

import (
	"strings"

	"golang.org/x/text/unicode/norm"
)

// mayName is matchParts for a path in a command's text. macOS's file systems ignore case and how
// an accent is composed, so `echo > readme.md` writes README.md there. Some on Linux do too.
func mayName(pattern, path []string) bool {
	return matchParts(pattern, path) || matchParts(folded(pattern), folded(path))
}

func folded(names []string) []string {
	same := make([]string, len(names))
	for i, name := range names {
		same[i] = norm.NFC.String(strings.ToLower(name))
	}
	return same
}
