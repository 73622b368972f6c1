package repl_test

import (
	"runtime"
	"testing"

	"cuemux/cmd/dev/rig"
)

func TestShellsUnderThemes(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ name, shell, settings string }{
		{"arrow and folder", "zsh", `PROMPT='%(?:%F{green}:%F{red})➜%f  %F{cyan}%c%f '`},
		{"two lines and a clock on the right", "zsh", "PROMPT=$'\\n%F{blue}%~%f on main\\n❯ '; RPROMPT='%? %*'; PS2='∙ '"},
		{"a header from precmd", "zsh", `precmd() { print -P '%~ %*' }; PROMPT='λ '`},
		{"no mark for a missing newline", "zsh", "unsetopt prompt_sp; PROMPT=$'╭─ %~\\n╰─%h> '"},
		{"vi keys", "zsh", `bindkey -v; PROMPT='%~ '`},
		{"shrinks once used", "zsh", "full=$'%~ [%*]\\n❯ '; precmd() { PROMPT=$full }\n" +
			"zle-line-finish() { PROMPT='❯ '; zle reset-prompt }; zle -N zle-line-finish"},
		{"shrinks from one line", "zsh", "precmd() { PROMPT='%~ ❯ ' }; zle-line-finish() { PROMPT='❯ '; zle reset-prompt }; zle -N zle-line-finish"},
		{"highlights a line as it is accepted", "zsh", "zle-line-finish() { region_highlight=('0 99 bold') }; zle -N zle-line-finish"},
		{"two lines", "bash", `PS1='┌──(\u@\h)-[\w]\n└─\$ '`},
		{"counter and clock", "bash", `PS1='\[\e[32m\][\t #\#]\[\e[0m\] \W '`},
		{"a word", "bash", `PS1='work: '`},
		{"the second prompt's twin", "bash", `PS1='> '`},
		{"no paste mode", "bash", `bind 'set enable-bracketed-paste off'; PS1='in \w\n\$ '`},
		{"two lines and the right", "fish", "function fish_greeting; end; function fish_prompt; echo (prompt_pwd); echo -n '❯ '; end; function fish_right_prompt; echo $status; end"},
	} {
		t.Run(c.shell+" "+c.name, func(t *testing.T) {
			t.Parallel()
			box := newBox(t)
			rc := map[string]string{"zsh": ".zshrc", "bash": ".bashrc", "fish": ".config/fish/config.fish"}[c.shell]
			box.Write(box.Home+"/"+rc, c.settings+"\n")
			r := inPane(t, box, c.shell)
			if kind := r.ready(); kind != c.shell {
				t.Errorf("the kind is %s", kind)
			}
			r.gives("echo one", "one")
			r.gives("echo one", "one")
			r.gives("cd /usr; false", "")
			r.gives("echo a\necho b", "a\nb")
			r.expect("waiting", "echo 'open")
			r.gives("shut'", "open\nshut")
			r.gives("pwd", "/usr")
			r.last("pwd", "/usr")
			r.types("echo half ")
			box.WaitForScreen(r.pane, "half")
			r.refuses("half-typed")
			r.types("typed\n")
			box.WaitForScreen(r.pane, "\nhalf typed\n")
		})
	}
}

func TestOutputThatRepeatsIsNotTakenForThePrompt(t *testing.T) {
	for _, shell := range []string{"dash", "bash"} {
		t.Run(shell, func(t *testing.T) {
			t.Parallel()
			r := inShell(t, shell, "PS1='$ '; bind 'set enable-bracketed-paste off'")
			for _, c := range [][2]string{{"echo a; echo ok", "a\nok"}, {"cd /usr; pwd", "/usr"}} {
				for range 11 {
					r.gives(c[0], c[1])
				}
				r.types(c[0] + "; : theirs\n")
				r.box.WaitForScreen(r.pane, "theirs\n"+c[1])
				r.ready()
				r.last(c[0]+"; : theirs", c[1])
			}
		})
	}
}

func TestAShellLeadsToAREPLAndBack(t *testing.T) {
	t.Parallel()
	r := inPane(t, newBox(t), "zsh")
	if got := r.gives(oldPython+" -q", ""); got.Kind != "python" {
		t.Errorf("got %s", got.text)
	}
	r.gives("6*7", "42", rig.Args{"kind": "python"})
	if got := r.gives("exit()", ""); got.Kind != "zsh" {
		t.Errorf("got %s", got.text)
	}
	r.types("echo theirs\n")
	r.box.WaitForScreen(r.pane, "\ntheirs")
	r.ready()
	if got := r.call("get_last_command", rig.Args{}); got.text != `{"last_command":"echo theirs","output":"theirs"}` {
		t.Errorf("got %s", got.text)
	}
	if got := r.expect("waiting", "seq 100 | less"); got.Waiting != "pager" {
		t.Errorf("got %s", got.text)
	}
}

func TestAREPLBehindALocalRelay(t *testing.T) {
	t.Parallel()
	r := inPane(t, newBox(t), "python3 -c 'import pty; pty.spawn([\"bash\", \"--norc\"])'")
	r.gives(oldPython+" -q", "")
	r.gives("def f():\n\n    return 3\nf()", "3")
	if runtime.GOOS == "linux" { // Only its kernel sees through the relay.
		r.gives("print('>>> ', end='', flush=True); __import__('time').sleep(0.8); 3", ">>> 3")
	}
}
