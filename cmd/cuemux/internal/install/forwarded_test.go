package install

import (
	"os"
	"regexp"
	"slices"
	"testing"
)

// Codex drops every variable that its entry does not name, so a setting that is missing here has no effect there.
func TestCodexPassesOnEveryDocumentedVariable(t *testing.T) {
	page, err := os.ReadFile("../../../../docs/configuration.md")
	if err != nil {
		t.Fatal(err)
	}
	names := regexp.MustCompile(`\b(CUEMUX|NEVERHANG|ALAN|TMUX)_[A-Z_]+`).FindAllString(string(page), -1)
	if len(names) == 0 {
		t.Fatal("the page names no variable")
	}
	for _, name := range names {
		if !slices.Contains(forwarded, name) {
			t.Errorf("%s is not forwarded", name)
		}
	}
}
