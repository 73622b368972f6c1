package conductor

import (
	"fmt"
	"testing"

	"cuemux/cmd/dev/rig"
)

func TestAShellBehindSSHThatRunsACommandIsRefused(t *testing.T) {
	s := newStage(t, "tmux")
	kept := s.box.Write("kept", "")
	target := s.open("far", "exec "+s.box.StartSSHD().SSH+" -t box \"cd "+s.box.Work+"; PS1='far\\$ ' exec bash --norc\"")
	s.awaitScreen(target, "far")
	const slow = "until [ -e go%d ]; do sleep 0.05; done; rm -i kept"
	for i, start := range []func(command string){
		func(command string) { s.typeIn(target, command+"\r") },
		func(command string) { s.dispatch(target, "printf 'working... '; "+command) },
	} {
		start(fmt.Sprintf(slow, i))
		s.awaitScreen(target, fmt.Sprint("go", i))
		s.refused(target, "yarn test", "refused")
		s.box.Write(fmt.Sprint("go", i), "")
		s.awaitTab(target, "ssh", "blocked")
		s.dispatch(target, "n", rig.Args{"force": true, "wait": 60})
	}
	equal(t, "the file is kept", exists(kept), true)
	equal(t, "reply", s.ask(target, "sleep 2; echo $((6 * 7))"), "42")
}

func TestNoLineAnswersTheQuestionOfAnEarlierOne(t *testing.T) {
	t.Parallel()
	for _, shell := range []string{"dash", "bash --norc --noediting", "ssh"} {
		t.Run(shell, func(t *testing.T) {
			s := newStage(t, "tmux")
			kept, command := s.box.Write("kept", ""), "PS1='$ ' exec "+shell
			if shell == "ssh" {
				command = "exec " + s.box.StartSSHD().SSH + " -t box \"cd " + s.box.Work + "; PS1='$ ' exec dash\""
			}
			target := s.open("work", command)
			s.awaitScreen(target, "$")
			d := s.dispatch(target, "rm -i kept\nyes | head -1\necho $((6 * 7))", rig.Args{"wait": 60})
			equal(t, "state", d.State, "blocked")
			contains(t, s.dispatch(target, "n", rig.Args{"force": true, "wait": 60}).Reply, "y\n42")
			equal(t, "the file is kept", exists(kept), true)
		})
	}
}

func TestAShellOfNoKnownSyntaxGetsALineAtEachPrompt(t *testing.T) {
	s := newStage(t, "tmux")
	kept, target := s.box.Write("kept", ""), s.open("work", "exec "+rig.Need(t, "tcsh")+" -f")
	s.awaitTab(target, "shell", "idle")
	equal(t, "reply", s.ask(target, "set n = 42\necho $n"), "42")
	contains(t, s.Text("tabs_dispatch", rig.Args{"target": target, "text": "rm -i kept\nyes", "wait": 60}), `"state":"blocked"`, `"unsent":"yes"`)
	equal(t, "the file is kept", exists(kept), true)
}

func TestADispatchToAREPLRunsAsFromAFile(t *testing.T) {
	s := newStage(t, "tmux")
	python := s.open("python", "PYTHON_BASIC_REPL=1 exec "+rig.Python(t)+" -q")
	s.awaitScreen(python, ">>>")
	const block = "def f():\n\n    return 6 * 7\nf()"
	equal(t, "reply", s.ask(python, block), "42")
	s.dispatch(python, block)
	equal(t, "another server's wait", s.with(s.box.Serve()).wait(rig.Args{"target": python}).Tabs[0].Contents, "42")

	sqlite := s.open("sqlite", "exec sqlite3")
	s.awaitScreen(sqlite, "sqlite>")
	contains(t, s.Text("tabs_dispatch", rig.Args{"target": sqlite, "text": "select 1;\nselect nothing;\nselect 3;"}), `"unsent":"select 3;"`)
}

func TestAPromptThatShrinksIsNoPartOfTheReply(t *testing.T) {
	t.Parallel()
	for name, full := range map[string]string{"two lines": `$'%~ [%*]\n❯ '`, "one line": `'%~ ❯ '`} {
		t.Run(name, func(t *testing.T) {
			s := newStage(t, "tmux")
			s.box.Write(s.box.Home+"/.zshrc", "precmd() { PROMPT="+full+" }\nzle-line-finish() { PROMPT='❯ '; zle reset-prompt }; zle -N zle-line-finish\n")
			target := s.open("work", "exec zsh -d")
			s.awaitTab(target, "shell", "idle")
			for i := range 3 {
				equal(t, "reply", s.ask(target, fmt.Sprint("echo one; echo ", i)), fmt.Sprint("one\n", i))
				s.dispatch(target, "echo later")
				equal(t, "a later wait", s.wait(rig.Args{"target": target}).Tabs[0].Contents, "later")
			}
		})
	}
}

type asked struct{ Question struct{ ID string } }

func (s *stage) question(target string) string {
	s.t.Helper()
	tabs := rig.Decode[struct{ Tabs []asked }](s.t, s.Text("tabs_wait", rig.Args{"target": target, "until": "blocked", "timeout": 60})).Tabs
	return tabs[0].Question.ID
}

func TestTwoIdenticalQuestionsHaveTwoIDs(t *testing.T) {
	s := newStage(t, "tmux")
	// The first lines make the text above each question the same too.
	s.box.Write("asks", `for i in 1 2 3 4 5 6 7 8; do echo 'Delete? [y/N] n'; done
		for i in 1 2 3; do printf 'Delete? [y/N] '; read answer; echo "$answer" >>answers; done; echo over; sleep 600`)
	target := s.open("asks", "exec sh asks")
	first := s.question(target)
	equal(t, "another server's id", s.with(s.box.Serve()).question(target), first)
	s.typeIn(target, "n\r")
	rig.Eventually(t, func() error {
		if !exists(s.box.Work + "/answers") {
			return fmt.Errorf("the person's answer has not been read")
		}
		return nil
	})
	contains(t, s.Fails("tabs_dispatch", rig.Args{"target": target, "text": "y", "force": true}), "question")
	contains(t, s.Fails("tabs_send_keystroke", rig.Args{"target": target, "key": "y", "question": first}), "another question")
	equal(t, "the ids differ", s.question(target) != first, true)
	s.dispatch(target, "y", rig.Args{"force": true, "wait": 60})
	s.typeIn(target, "n\r")
	s.awaitScreen(target, "over")
	contains(t, s.Fails("tabs_send_keystroke", rig.Args{"target": target, "key": "y"}), "no longer shows")
	equal(t, "answers", readFile(t, s.box.Work+"/answers"), "n\ny\nn\n")
}

func TestAnAgentsRepeatedQuestionHasANewID(t *testing.T) {
	s := newStage(t, "tmux")
	a := s.agent("codex")
	s.dispatch(a.target, "ask")
	first := s.question(a.target)
	s.typeIn(a.target, "2")
	s.awaitScreen(a.target, "denied")
	s.with(s.box.Serve()).dispatch(a.target, "ask", rig.Args{"wait": 60})
	contains(t, s.Fails("tabs_send_keystroke", rig.Args{"target": a.target, "key": "1", "question": first}), "another question")
	a.saw("approved")
}

func TestNoReturnFollowsTheKeyAtAOneKeyPrompt(t *testing.T) {
	s := newStage(t, "tmux")
	s.box.Write("asks", `for gap in 0 0.5; do
		read -n1 -p 'Go on? [y/N] ' a; sleep $gap; read -p 'Delete backups? [Y/n] ' b; echo "$a,$b" >>answers; done; echo over; sleep 600`)
	target := s.open("asks", "exec bash asks")
	s.question(target)
	for _, answer := range []string{"y", "no", "yes", "no"} {
		s.Text("tabs_dispatch", rig.Args{"target": target, "text": answer, "force": true, "wait": 60})
	}
	s.awaitScreen(target, "over")
	equal(t, "answers", readFile(t, s.box.Work+"/answers"), "y,no\ny,no\n")
}
