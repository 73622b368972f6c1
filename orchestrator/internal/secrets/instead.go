package secrets

import (
	"fmt"
	"strings"

	"cuemux/prompts/mask"
)

// Instead says why a source's mask cannot be used, and what to write in its place.
func Instead(source string) string {
	const keep = "To change a file that holds it, edit only the other lines (sed -i, >>), or copy it with cp or grep"
	name, file, inFile := strings.Cut(source, "@")
	use := "Have the command take the value from where it was printed, as with $(…) or a pipe"
	switch {
	case inFile && isEnvFile(file[strings.LastIndexByte(file, '/')+1:]):
		use = fmt.Sprintf(`To use the value, run (set -a; . %s; COMMAND "$%s")`, pathFor(file), name)
	case inFile:
		use = fmt.Sprintf("Have the command read %s from %s", name, file)
	case source == strings.ToUpper(source):
		use = fmt.Sprintf(`To use the value, write "$%s" where that variable is set`, name)
	}
	return fmt.Sprintf("%s is only the mask of a secret, and would take the real value's place. %s. %s", mask.For(source), use, keep)
}

// pathFor adds "./" to a bare name, which the shell's `.` would otherwise look for on PATH.
func pathFor(file string) string {
	if strings.Contains(file, "/") {
		return file
	}
	return "./" + file
}
