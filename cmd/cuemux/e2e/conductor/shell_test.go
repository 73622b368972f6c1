package conductor

import (
	"runtime"
	"testing"

	"cuemux/cmd/dev/rig"
)

func TestADraftThatLooksLikeAPromptIsLeftAlone(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ prompt, draft, afterwards string }{
		"right of the cursor": {"$ ", "touch mine\x01", "$ MOREtouch mine"},
		"ends in a sign":      {"$ ", "echo mine > ", "$ echo mine > MORE"},
		"a theme has no sign": {"➜ src ", "touch mine ", "➜ src touch mine MORE"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newStage(t, "tmux")
			target := s.open("work", "PS1='"+c.prompt+"' exec bash --norc --noprofile")
			s.awaitTab(target, "shell", "idle")
			equal(t, "reply", s.ask(target, "echo $((6 * 7))"), "42")
			s.typeIn(target, c.draft)
			s.awaitScreen(target, "mine")
			s.refused(target, "echo hi", "has a draft")
			s.typeIn(target, "MORE")
			s.awaitScreen(target, c.afterwards)
		})
	}
}

func TestASlowEditorsDraftIsLeftAlone(t *testing.T) {
	s := newStage(t, "tmux")
	s.box.Write(s.box.Home+"/.zshrc", `PS1='➜ src '
slow() { sleep 1; zle backward-char }
zle -N slow; bindkey '^[[D' slow; bindkey '^[OD' slow
`)
	target := s.open("work", "exec zsh -d")
	s.awaitTab(target, "shell", "idle")
	s.typeIn(target, "touch mine ")
	s.awaitScreen(target, "mine")
	s.refused(target, "echo hi", "has a draft")
	s.typeIn(target, "MORE")
	s.awaitScreen(target, "➜ src touch mine MORE")
}

func TestADraftInAREPLIsLeftAlone(t *testing.T) {
	s := newStage(t, "tmux")
	target := s.open("python", "exec "+rig.Python(t)+" -q")
	s.awaitScreen(target, ">>>")
	s.typeIn(target, "mine = ")
	s.awaitTab(target, "unknown", "draft")
	s.refused(target, "1", "has a draft")
}

func TestTextDoesNotWaitForACommandsQuestion(t *testing.T) {
	s := newStage(t, "tmux")
	kept, target := s.box.Write("kept", ""), s.shell("work")
	s.box.Write("slow", "echo started; until [ -e go ]; do sleep 0.05; done; rm -i kept")
	s.dispatch(target, "sh slow")
	s.awaitScreen(target, "started")
	if runtime.GOOS == "linux" { // macOS does not tell whether it reads
		s.refused(target, "yarn test", "is running a command")
	}
	s.box.Write("go", "")
	s.awaitTab(target, "unknown", "blocked")
	equal(t, "the file is kept", exists(kept), true)
}

func TestABusyProgramGetsNoSecondReturn(t *testing.T) {
	s := newStage(t, "tmux")
	s.box.Write("slow", `stty -icanon -echo -icrnl; echo ready; head -c 5; head -c 1 >/dev/null
		until [ -e go ]; do sleep 0.05; done; echo 'Apply?'; head -c 1 >answer; echo answered; sleep 600`)
	target := s.open("slow", "exec sh slow")
	s.awaitScreen(target, "ready")
	args := rig.Args{"target": target, "text": "hello"}
	if runtime.GOOS != "linux" {
		args["escalation"] = "crlf"
	}
	equal(t, "verified", rig.Decode[dispatched](t, s.Try("tabs_dispatch", args).Text).Verified, false)
	s.box.Write("go", "")
	s.typeIn(target, "n")
	s.awaitScreen(target, "answered")
	equal(t, "the answer", readFile(t, s.box.Work+"/answer"), "n")
}

func TestSeveralLinesCannotBeLeftUnsentInAPlainTerminal(t *testing.T) {
	s := newStage(t, "tmux")
	target := s.open("plain", "echo ready; exec cat")
	s.awaitScreen(target, "ready")
	s.refused(target, "one\ntwo", "each newline", rig.Args{"submit": false})
}
