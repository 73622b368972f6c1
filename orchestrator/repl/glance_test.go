package repl

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"cuemux/orchestrator/config"
	"cuemux/orchestrator/internal/terminal"
	"cuemux/panes/probe"
	"cuemux/prompts/kinds"
)

// glanceAt shows a program's line editor, with the cursor at the end of the text.
func glanceAt(program, text string) Glance {
	lines := strings.Split(text, "\n")
	now := terminal.Snapshot{Screen: kinds.Screen{Above: lines[:len(lines)-1], Line: lines[len(lines)-1]}, Cursor: &terminal.Cursor{}}
	return New(config.Config{}, nil, nil, nil).Glance(now, [][]string{strings.Fields(program)}, &probe.Line{Raw: true, NoEcho: true, Editing: true})
}

func TestADraftIsToldFromAPrompt(t *testing.T) {
	for _, c := range [][3]string{
		{"zsh", "$ ", ""}, {"zsh", "me@box:~/src$ ", ""}, {"zsh", "➜  src git:(main) ", ""}, {"zsh", "~/src ❯ ", ""}, {"zsh", "[100% full] # ", ""},
		{"zsh", "$ git st", "git st"}, {"zsh", "box% ls ", "ls"}, {"zsh", "➜  src ls", "➜  src ls"},
		{"python3", ">>> x = ", "x ="}, {"lua", "> print", "print"}, {"ssh box", "me@box:~$ rm", "rm"},
	} {
		if got := glanceAt(c[0], c[1]).Draft(); got != c[2] {
			t.Errorf("%s at %q: got %q, want %q", c[0], c[1], got, c[2])
		}
	}
}

func TestBehindSSHAMissingPromptMeansACommand(t *testing.T) {
	for screen, want := range map[string]bool{
		"me@box:~$ ":                        false,
		"➜  src ":                           false,
		"me@box:~$ sleep 6; rm -i f\n":      true,
		"➜  src make\ncompiling\n":          true,
		"me@box:~$ ./deploy\nuploading... ": true,
		"me@box:~$ python3\n>>> ":           false,
		"me@box:~$ python3\n>>> slow()\n":   true,
		"me@box:~$ ./game\ngame> ":          false,
		"here$ ssh -t box chat\nwelcome\n":  false,
		"":                                  true,
	} {
		if got := glanceAt("ssh -t box chat", screen).Busy(false); got != want {
			t.Errorf("%q: busy is %v", screen, got)
		}
	}
}

func TestACommandThatAFileQuotesCanStillBeTyped(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "README"), []byte("Run:\r\n\r\n$ make\r\nEnjoy\r\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	const shown = "$ cat README\nRun:\n\n$ make\nEnjoy\n"
	for screen, want := range map[string]string{shown: "cat README", shown + "$ make\nbuilt\n": "make", "$ grep make README | cat\n$ make\n": "grep make README | cat"} {
		g := glanceAt("bash", screen+"$ ")
		if got, _, _ := g.prompt.LastCommand(g.sight.Screen, printedFrom(dir)); got != want {
			t.Errorf("%q: got %q", screen, got)
		}
	}
}
