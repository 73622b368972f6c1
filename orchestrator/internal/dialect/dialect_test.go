package dialect

import (
	"os"
	"testing"

	"cuemux/orchestrator/internal/login"
	"cuemux/panes/shell"
)

// Any text gets a shell. A named one wins, and text that is only quoted chooses nothing.
func FuzzChoose(f *testing.F) {
	f.Add("print -l **/*(.om[1]) ${(j:,:)a} =(ls)")
	f.Add("for i in ${a[@]}; do [[ $i =~ x ]] && echo $'\\n'; done <<E\nE")
	f.Fuzz(func(t *testing.T, text string) {
		choose := func(text, named string) string {
			c, err := Choose(Request{Text: text, Named: named, Profile: &login.Profile{}, ShellPath: os.Getenv("PATH")})
			if err != nil {
				t.Fatal(err)
			}
			if c.Startup.LikeBash {
				return "bash"
			}
			return c.Shell.Dialect()
		}
		if got := choose(text, ""); got != "bash" && got != "zsh" || choose("# a comment\n"+text, "") != got {
			t.Errorf("%q runs in %s, or elsewhere after a comment", text, got)
		}
		if got := choose(text, "zsh"); got != "zsh" {
			t.Errorf("%q runs in %s, although zsh is named", text, got)
		}
		if got := choose("echo "+shell.Quote(text), ""); got != "bash" {
			t.Errorf("to echo %q takes %s", text, got)
		}
	})
}
