package prompts

import (
	"strings"
	"testing"
	"time"
)

// relayed is a line as it shows through ssh: text is the only evidence.
func relayed(line string) Evidence {
	return Evidence{Activity: Listening, Raw: true, NoEcho: true, Display: Display{Line: line}, Quiet: time.Minute}
}

func TestLinesWithNoOtherEvidence(t *testing.T) {
	for want, lines := range map[Waiting][]string{
		Working: {
			"", "loading ... ", "loading…", "Fetching 42%", " 42 % ", "[=====>", "[#####    ]", "step [3/10] ", "#########", "compiling main.go",
			"⠋ Installing", "⠙ Resolving packages:", "◒  Ready?", "Downloading (3/7)",
		},
		Input: {
			"Name: ", "名前：", "ما اسمك؟ ", "What is your name? ", "Country Name (2 letter code) [AU]:", "package name: (demo) ", "Host [localhost] ",
			"? Project name", "Press any key to continue", "Press Enter to go on...", ">>> if token:", "Token name: ",
		},
		Password: {"Password:", "[sudo] Passwort für ada: ", "Enter passphrase for key '/k': ", "请输入密码：", "Пароль: ", "Enter PIN: "},
		Confirm: {
			"Do you want to continue? [Y/n] ", "Fortfahren? [J/n]", "Continuer ? (o/N) ", "Продолжить? [Д/н] ", "Proceed ([y]/n)? ", "Ok to proceed? (y) [y/n] ",
			"Are you sure (yes/no/[fingerprint])? ", "Quit anyway? (y or n) ", "(1/1) Stage this hunk [y,n,q,a,d,e,?]? ", "Store the password? [y/N] ",
			"replace a.txt? [y]es, [n]o, [A]ll, [N]one, [r]ename: ", "cp: overwrite 'b'? ", "Overwrite (y/n)? ", "Ok to proceed? (y) ", "Is this OK? (yes) ",
		},
		REPL:  {">>> ", "... ", "$ ", "host% ", "host1% ", "root@box:~# ", "❯ ", "In [12]: ", "   ...: ", "(Pdb) ", "(gdb) ", "* ", "0] ", "db=# ", "db=> ", "iex(1)> ", "ada@box:~/token$ "},
		Pager: {":", "(END)", "--More--(12%)"},
	} {
		for _, line := range lines {
			if got := Judge(relayed(line)); got != want {
				t.Errorf("%q is %q, want %q", line, got, want)
			}
		}
	}
}

func TestJudge(t *testing.T) {
	const long = time.Minute
	raw := func(activity Activity, program string, d Display) Evidence {
		return Evidence{Activity: activity, Program: program, Raw: true, NoEcho: true, Display: d, Quiet: long}
	}
	for name, c := range map[string]struct {
		evidence Evidence
		want     Waiting
	}{
		"a reader needs no text and no silence":   {Evidence{Activity: Reading}, Input},
		"a reader's text may look like progress":  {Evidence{Activity: Reading, Display: Display{Line: "loading ... "}}, Input},
		"no text outweighs a busy job":            {raw(Busy, "", Display{Line: "Password: ", AltScreen: true, Mark: 'B'}), Working},
		"a raw reader may await a query's answer": {Evidence{Activity: Reading, Raw: true, Quiet: time.Millisecond}, Working},
		"text alone needs silence":                {Evidence{Activity: Untold, Display: Display{Line: "Name: "}, Quiet: 100 * time.Millisecond}, Working},
		"text with silence":                       {Evidence{Activity: Untold, Display: Display{Line: "Name: "}, Quiet: long}, Input},
		"echo off is a password in any words":     {Evidence{Activity: Untold, NoEcho: true, Display: Display{Line: "Salasana "}, Quiet: long}, Password},
		"echo off over progress":                  {Evidence{Activity: Untold, NoEcho: true, Display: Display{Line: "wait..."}, Quiet: long}, Working},
		"a password's file is no secret":          {Evidence{Activity: Reading, Display: Display{Line: "Password file: "}}, Input},
		"a pipe's password is known by its words": {Evidence{Activity: Reading, Display: Display{Line: "Password: "}}, Password},
		"a marked prompt needs no shape":          {raw(Listening, "ssh", Display{Line: "~/src ", Mark: 'B'}), REPL},
		"a marked command is at work":             {raw(Listening, "ssh", Display{Mark: 'C', BracketedPaste: true}), Working},
		"a marked command may ask":                {raw(Listening, "ssh", Display{Line: "Name: ", Mark: 'C'}), Input},
		"vim's command line is no pager":          {raw(Reading, "vim", Display{Line: ":", AltScreen: true}), Fullscreen},
		"an editor's text is no prompt":           {raw(Reading, "vim", Display{Line: "password: ", AltScreen: true}), Fullscreen},
		"a menu":                                  {raw(Untold, "node", Display{Tail: "? Pick one\n❯ red\n  blue\n", HiddenCursor: true}), Input},
		"a wizard's step":                         {raw(Listening, "node", Display{Tail: "│\n◆  Name\n│  _\n└\n", HiddenCursor: true}), Input},
		"a wizard that has moved on":              {raw(Listening, "node", Display{Tail: "◆  Name\n│  _\n└\nbuilding\n", HiddenCursor: true}), Working},
		"a dialog's button is no prompt sign":     {raw(Reading, "dialog", Display{Line: "  │  < Yes >  ", AppCursor: true}), Fullscreen},
		"a spinner":                               {raw(Untold, "node", Display{Tail: "⠋ Installing\n", HiddenCursor: true}), Working},
	} {
		if got := Judge(c.evidence); got != c.want {
			t.Errorf("%s: %q, want %q", name, got, c.want)
		}
	}
}

func TestCountReads(t *testing.T) {
	for script, want := range map[string]Reads{
		`echo read -s`: {0, 0}, `IFS= read -rsn1 key`: {1, 0},
		`read -r x; ls -s`: {1, 0}, `read -rsp "Key: " x`: {1, 1}, "read user\nread -p 'Key: ' -s x": {2, 1},
	} {
		if got := CountReads(script); got != want {
			t.Errorf("%q: %+v, want %+v", script, got, want)
		}
	}
}

func FuzzJudge(f *testing.F) {
	for _, line := range []string{"Password: ", "[y/N]", "\xff>", ":"} {
		f.Add(line, uint8(Listening), true, uint16(60))
	}
	f.Fuzz(func(t *testing.T, line string, activity uint8, raw bool, milliseconds uint16) {
		e := Evidence{Activity: Activity(activity % 4), Raw: raw, Display: Display{Line: line, Tail: line}, Script: CountReads(line)}
		e.Quiet = time.Duration(milliseconds) * time.Millisecond
		got := Judge(e)
		if hint := got.Hint(); (hint == "") != (got == Working) || strings.Contains(hint, "\n") {
			t.Errorf("%q has the hint %q", got, hint)
		}
		e.Quiet += time.Hour
		if later := Judge(e); got != Working && later != got {
			t.Errorf("%q became %q with nothing but silence", got, later)
		}
	})
}
