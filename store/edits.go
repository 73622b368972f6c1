package store

import (
	"io"
	"os"
	"slices"
	"strings"
)

// SkippedEditsPath is the file that lists, one a line, the files for which the
// task's git wanted an editor and got none.
func (t Task) SkippedEditsPath() string { return t.path("skipped-edits") }

// SkippedEdits returns the first few names in that file, each once.
func (t Task) SkippedEdits() (files []string) {
	const mostBytes, mostFiles = 4 << 10, 3
	f, err := os.Open(t.SkippedEditsPath())
	if err != nil {
		return nil
	}
	defer f.Close()
	text, _ := io.ReadAll(io.LimitReader(f, mostBytes))
	for line := range strings.Lines(string(text)) {
		if file, whole := strings.CutSuffix(line, "\n"); whole && len(files) < mostFiles && !slices.Contains(files, file) {
			files = append(files, file)
		}
	}
	return files
}
