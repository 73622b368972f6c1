package repl

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"cuemux/orchestrator/internal/shellcmd"
	"cuemux/prompts/kinds"
)

// printedFrom tells a file's text from the commands that it quotes, which look the same
// on the screen. A command has printed some lines if the files that it names, in dir,
// hold them in that order.
func printedFrom(dir string) kinds.Printed {
	const largestFile = 1 << 20
	return func(command string, shown []string) bool {
		shown = slices.DeleteFunc(slices.Clone(shown), func(line string) bool { return strings.TrimSpace(line) == "" })
		first, _, _ := strings.Cut(command, "|")
		words, _ := shellcmd.Fields(first)
		for _, name := range words[min(1, len(words)):] {
			if !filepath.IsAbs(name) {
				name = filepath.Join(dir, name)
			}
			if info, err := os.Stat(name); err != nil || !info.Mode().IsRegular() || info.Size() > largestFile {
				continue
			}
			text, _ := os.ReadFile(name)
			for line := range strings.Lines(string(text)) {
				if len(shown) > 0 && slices.Equal(strings.Fields(line), strings.Fields(shown[0])) {
					shown = shown[1:]
				}
			}
		}
		return len(shown) == 0
	}
}
