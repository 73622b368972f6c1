package cli

import (
	"io"
	"os"
	"strings"

	"cuemux/panes/shell"
)

// textArgument joins words, or for a lone "-" reads standard input, less its last newline.
func textArgument(words []string) (string, error) {
	if len(words) != 1 || words[0] != "-" {
		return strings.Join(words, " "), nil
	}
	const most = 8<<20 + 2 // just above the largest limit, so that a longer text is refused and not cut
	text, err := io.ReadAll(io.LimitReader(os.Stdin, most))
	return strings.TrimSuffix(string(text), "\n"), err
}

// shellCode takes one word as shell code, and several as a program with its arguments.
func shellCode(words []string) string {
	if len(words) == 1 {
		return words[0]
	}
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = shell.Word(word)
	}
	return strings.Join(quoted, " ")
}
