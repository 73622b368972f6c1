package conductor

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"sync"
	"testing"

	"cuemux/cmd/dev/rig"
)

// workerReply is the part of a dispatch's result that says how its turn went.
type workerReply struct {
	Reply, Source, Outcome, Error string
	Changes                       struct {
		Base                          string
		Commits                       int
		Files, Uncommitted, Conflicts []string
	}
}

func (s *stage) askWorker(target, text string) workerReply {
	s.t.Helper()
	return rig.Decode[workerReply](s.t, s.Try("tabs_dispatch", rig.Args{"target": target, "text": text, "wait": 60}).Text)
}

// say is the message to which the stand-in answers with text.
func say(text string) string {
	quoted := strconv.Quote(text)
	return "say " + quoted[1:len(quoted)-1]
}

func (s *stage) conversationOf(target string) string {
	s.t.Helper()
	if id := s.tab(target).ResumeUUID; id != nil {
		return *id
	}
	return ""
}

func TestAnswersOfAPersonsAgentComeFromItsTranscript(t *testing.T) {
	t.Parallel()
	const exact = "Here is the code:\n\n```py\ndef __init__(self):\n\treturn \"\\\\d+\"   \n```"
	for name, backend := range map[string]string{"claude": "iterm", "codex": "tmux", "gemini": "tmux"} {
		t.Run(name, func(t *testing.T) {
			s := newStage(t, backend)
			target := s.agent(name, "--transcript").target
			reply := s.askWorker(target, say(exact))
			equal(t, "the answer", reply.Source+" "+reply.Outcome+" "+reply.Reply, "transcript answered "+exact)
			first := s.conversationOf(target)
			reply = s.askWorker(target, "fail 400 too long")
			equal(t, "the failure", fmt.Sprint(reply.Outcome, "|", reply.Error, "|", reply.Reply), "failed|API Error: 400 too long|")

			s.dispatch(target, "/clear")
			equal(t, "after /clear", s.askWorker(target, say("a __new__ start")).Reply, "a __new__ start")
			if second := s.conversationOf(target); len(first) != 36 || len(second) != 36 || first == second {
				t.Errorf("the conversations are %q and %q", first, second)
			}
		})
	}
}

func TestWithoutItsTranscriptTheScreenServes(t *testing.T) {
	s := newStage(t, "tmux")
	target := s.agent("claude", "--transcript").target
	s.box.Write(s.box.Home+"/.claude/projects", "not a folder")
	reply := s.askWorker(target, say("a __b__"))
	equal(t, "the answer", reply.Source+" "+reply.Outcome+" "+reply.Reply, "screen answered a b")
	reply = s.askWorker(target, "fail 500 down")
	equal(t, "the failure", reply.Source+" "+reply.Outcome+" "+reply.Error, "screen failed API Error: 500 down")
}

func TestAgentsInOneFolderGetTheirOwnAnswers(t *testing.T) {
	s := newStage(t, "tmux")
	var calls sync.WaitGroup
	var conversations sync.Map
	for _, who := range []string{"north", "south", "east"} {
		target := s.open(who, "WHO=__"+who+"__ exec codex --transcript")
		s.awaitTab(target, "codex", "idle")
		calls.Go(func() {
			reply := s.askWorker(target, "run echo $WHO")
			equal(t, "the answer", reply.Source+" "+reply.Reply, "transcript ran\n__"+who+"__")
			if other, shared := conversations.LoadOrStore(s.conversationOf(target), who); shared {
				t.Errorf("%s and %s have one conversation", who, other)
			}
		})
	}
	calls.Wait()
}

func TestAnAnswerComesWithTheWorkersChanges(t *testing.T) {
	s := newStage(t, "tmux")
	s.makeRepository()
	s.sh("git branch release; echo later >later; git add .; git commit -qm later")
	tab := s.spawn(rig.Args{"command": "claude --transcript", "worktree": "fix", "base": "release"})
	if _, err := os.Stat(tab.Worktree + "/later"); err == nil {
		t.Error("the branch does not start at base")
	}
	s.sh("git checkout -q release; echo theirs >sub/file; git commit -qam theirs")
	changes := s.askWorker("fix", "run echo ours >sub/file; git commit -qam ours; touch notes").Changes
	equal(t, "changes", fmt.Sprintf("%v", changes), "{release 1 [sub/file] [notes] [sub/file]}")
	listed := strings.Join(strings.Fields(s.sh(s.box.Cuemux+" tabs")), " ")
	contains(t, listed, "BRANCH CHANGES", "claude fix fix 1 commit, 1 file, 1 uncommitted, conflicts with release, +1 -0")
}
