package repl_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"cuemux/cmd/dev/rig"
)

// inShell starts a shell with these settings in a person's pane.
func inShell(t *testing.T, shell, settings string) *repl {
	t.Helper()
	box := newBox(t)
	rc := map[string]string{"zsh": ".zshrc", "bash": ".bashrc", "dash": ".unused", "fish": ".config/fish/config.fish"}[shell]
	box.Write(box.Home+"/"+rc, settings+"\n")
	return inPane(t, box, shell)
}

// exits checks a command's exit_code, or with -1 that the reply has none.
func (r *repl) exits(command string, want int) {
	r.t.Helper()
	got := r.gives(command, "…")
	if got.ExitCode == nil && want != -1 || got.ExitCode != nil && *got.ExitCode != want {
		r.t.Errorf("%q: want exit_code %d, got %s\n%s", command, want, got.text, r.screen())
	}
}

// runsAsSent tries the texts that line editors like to change.
func runsAsSent(r *repl) {
	r.t.Helper()
	r.gives("echo http://example.test/a|tr a b", "http://exbmple.test/b")
	r.gives(`echo "hi!x"`, "hi!x")
	r.gives("echo a # note", "a")
	r.gives(`echo jk '(' "[" \{ ... `, "jk ( [ { ...")
	r.gives("echo http://a.test/b|cat\necho two", "http://a.test/b\ntwo")
	r.gives("echo http://a.test/"+long+"|tr -d ' '", "http://a.test/"+strings.ReplaceAll(long, " ", ""))
}

const urlMagic = "autoload -Uz url-quote-magic bracketed-paste-magic; zle -N self-insert url-quote-magic; zle -N bracketed-paste bracketed-paste-magic\n"

func TestWhatRunsIsWhatWasSent(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ name, shell, settings string }{
		{"oh-my-zsh's URL quoting", "zsh", urlMagic},
		{"URL quoting with vi keys", "zsh", "bindkey -v\n" + urlMagic},
		{"paired brackets", "zsh", urlMagic + `pair() { LBUFFER+='('; RBUFFER=")$RBUFFER" }; zle -N pair; bindkey '(' pair` +
			"\nzstyle :bracketed-paste-magic active-widgets 'self-*' pair"},
		{"each line starts in command mode", "zsh", "bindkey -v; zle-line-init() { zle vi-cmd-mode }; zle -N zle-line-init"},
		{"one row", "zsh", "setopt single_line_zle"},
		{"macros", "bash", `set -o vi; bind '"jk": vi-movement-mode'; bind '"(": "()\C-b"'`},
		{"one row", "bash", `bind 'set horizontal-scroll-mode on'`},
	} {
		t.Run(c.shell+" "+c.name, func(t *testing.T) {
			t.Parallel()
			runsAsSent(inShell(t, c.shell, c.settings))
		})
	}
}

func TestViCommandMode(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ name, start, file, settings, command, mode string }{
		{"bash", "bash", ".inputrc", "set editing-mode vi\nset show-mode-in-prompt on", "echo two", "(cmd)"},
		{"python", oldPython, ".inputrc", "set editing-mode vi\nset show-mode-in-prompt on\nset vi-ins-mode-string\nset keyseq-timeout 1", "print('two')", "(cmd)"},
		{"zsh", "zsh", ".zshrc", `bindkey -v; PROMPT='ins> '; zle-keymap-select() { PROMPT="$KEYMAP> "; zle reset-prompt }; zle -N zle-keymap-select`, "echo two", "vicmd>"},
		{"fish", "fish", ".config/fish/config.fish", "fish_vi_key_bindings", "echo two", "[N]"},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			box := newBox(t)
			box.Write(box.Home+"/"+c.file, c.settings+"\n")
			r := inPane(t, box, c.start)
			r.types("\x1b")
			box.WaitForScreen(r.pane, c.mode)
			r.gives(c.command, "two")
		})
	}
}

func TestALineThatCannotBeTypedDoesNotRun(t *testing.T) {
	t.Parallel()
	r := inShell(t, "zsh", `zle-line-pre-redraw() { BUFFER=${BUFFER/touch a/touch b} }; zle -N zle-line-pre-redraw`)
	if got := r.expect("error", "touch a"); !strings.Contains(got.Reason, `changed the text to "touch b"`) || !strings.Contains(got.Reason, "was cleared") {
		t.Errorf("got %s\n%s", got.text, r.screen())
	}
	r.gives("ls", "")
	if got := r.expect("error", `echo "open!x`); !strings.Contains(got.Reason, "whole") {
		t.Errorf("got %s", got.text)
	}
}

func TestALineRewrittenAtReturnIsReported(t *testing.T) {
	t.Parallel()
	r := inShell(t, "zsh", `accept-line() { BUFFER=${BUFFER/#hi/echo hello}; zle .accept-line }; zle -N accept-line`)
	if got := r.execute("hi there"); *got.LastCommand != "echo hello there" || *got.Output != "hello there" || !strings.Contains(got.Reason, "rewrote") {
		t.Errorf("got %s\n%s", got.text, r.screen())
	}
}

func TestReturnCompletesNothing(t *testing.T) {
	t.Parallel()
	r := inShell(t, "fish", "abbr -a pwd echo abbreviated")
	r.gives("cd /usr", "")
	r.gives("pwd", "/usr")
	r = inPane(t, newBox(t), "node")
	r.gives("var unusual = 1", "undefined")
	r.gives("unusu", "Uncaught ReferenceError: unusu is not defined")
}

func TestExitCodes(t *testing.T) {
	t.Parallel()
	const marks = `precmd() { printf '\e]133;D;%d\a\e]133;A\a' $? }`
	for _, c := range []struct {
		name, shell, settings string
		known                 bool
	}{
		{"plain", "bash", "PROMPT_COMMAND=true", true},
		{"wrapped widgets", "zsh", "expand-word() { true; zle .expand-word }; zle -N expand-word; precmd() { true }", true},
		{"vi keys", "bash", "set -o vi", false},
		{"vi keys", "zsh", "bindkey -v", false},
		{"vi keys and shell integration", "zsh", "bindkey -v; " + marks, true},
	} {
		t.Run(c.shell+" "+c.name, func(t *testing.T) {
			t.Parallel()
			r := inShell(t, c.shell, "PS1='$ '\n"+c.settings)
			for command, code := range map[string]int{"true": 0, "(exit 42)": 42, "echo a\nfalse": 1, `sh -c 'exit 3' "a!b"`: 3, "": -1} {
				if !c.known {
					code = -1
				}
				r.exits(command, code)
			}
			r.gives("(exit 7)", "")
			r.gives("echo $?", "7")
			r.gives("fc -l -2", "…(exit 7)\n…echo $?")
			if screen := r.screen(); strings.Contains(screen, ",") || !strings.HasSuffix(screen, "\n$") {
				t.Errorf("the screen is\n%s", screen)
			}
			r.exits("bash --norc", -1) // It has not ended.
		})
	}
}

func TestTypeaheadSurvivesTheQuestionForTheExitCode(t *testing.T) {
	t.Parallel()
	r := inShell(t, "bash", "PS1='$ '")
	r.expect("ok", fmt.Sprintf(`tmux -S %s send-keys -t %s -l 'echo $(touch ran) '; sleep 0.1`, r.box.Socket, r.pane))
	r.refuses("half-typed")
	r.types("; ls\n")
	r.box.WaitForScreen(r.pane, "\nran\n")
}

func TestALargeBlockInAShell(t *testing.T) {
	t.Parallel()
	for _, shell := range []string{"bash", "zsh", "dash"} {
		t.Run(shell, func(t *testing.T) {
			t.Parallel()
			r := inShell(t, shell, "")
			block := "n=0\n" + strings.Repeat("n=$((n+1))\n", 2000) + "echo \"$n!\" 'it'\\''s\té' >out; cat out"
			got := r.execute(block, rig.Args{"timeout": 20})
			if got.Status != "ok" || *got.Output != "2000! it's\té" || len(got.text) > 3000 || !strings.HasSuffix(*got.LastCommand, "more bytes]") {
				t.Errorf("got %.2000s\n%s", got.text, r.screen())
			}
			short := strings.Repeat("echo 'a\\b' \"é\" >out\n", 40) + "echo done"
			r.gives(short, "done")
			r.last(short, "done")
			if _, err := os.Stat(r.box.Work + "/out"); err != nil {
				t.Error(err)
			}
		})
	}
}
