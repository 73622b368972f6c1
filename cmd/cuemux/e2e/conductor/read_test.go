package conductor

import (
	"fmt"
	"strings"
	"testing"

	"cuemux/cmd/dev/rig"
)

func TestListingKnowsRuntimesByTheirProcesses(t *testing.T) {
	onEachBackend(t, func(t *testing.T, s *stage) {
		// As from npm: the process is node, below a wrapper that is no agent.
		script := s.box.Write("bin/gemini", "console.log('up'); setInterval(() => {}, 1000)")
		wrapped := s.open("wrapped", rig.Need(t, "node")+" --no-warnings "+script+" --resume "+strings.ToUpper(someID)+"; true")
		lookalike := s.open("pager", "exec tail -f "+script)
		shell := s.shell("a shell")

		entry := s.awaitTab(wrapped, "gemini", "unknown")
		equal(t, "resume id", *entry.ResumeUUID, someID)
		equal(t, "label and backend", entry.Label+" "+entry.Backend, "wrapped "+s.backend)
		contains(t, entry.TTY, "/dev/")
		s.refused(wrapped, "hello", "shows no input box")
		s.awaitScreen(lookalike, "console.log")
		equal(t, "resume id", s.awaitTab(lookalike, "unknown", "unknown").ResumeUUID, nil)
		contains(t, s.Text("tabs_list", nil), `"resumeUuid":null`)

		// An agent in the background does not have the keyboard.
		s.dispatch(shell, "node "+script+" >/dev/null &", rig.Args{"wait": 60})
		equal(t, "runtime", s.tab(shell).Runtime, "shell")
	})
}

func TestTabIsNamedByTargetLabelOrNumbers(t *testing.T) {
	onEachBackend(t, func(t *testing.T, s *stage) {
		s.open("web-old", "exec cat")
		target := s.open("api", "echo I am api; exec cat")
		s.awaitScreen(target, "I am api")
		entry := s.tab(target)
		for _, args := range []rig.Args{
			{"target": target}, {"target": "api"}, {"window": entry.Window, "tab": entry.Tab},
			{"window": fmt.Sprint(entry.Window), "tab": fmt.Sprint(entry.Tab), "backend": s.backend},
		} {
			equal(t, fmt.Sprint(args), s.Text("tabs_peek", args), `{"contents":"I am api","lineCount":1,"state":"unknown"}`)
		}
		contains(t, s.Fails("tabs_peek", rig.Args{"target": "web"}), `"contents":""`, "not found", "web-old", target)
		contains(t, s.Fails("tabs_peek", rig.Args{"window": 9, "tab": 9}), "window 9, tab 9", "not found")
		contains(t, s.Fails("tabs_focus", rig.Args{"window": 1}), `"focused":false`, "both window and tab")
		contains(t, s.Fails("tabs_send_keystroke", rig.Args{"target": target, "key": "hello"}), "not a key")
	})
}

func TestPeekAndSearchCountLinesFromTheTop(t *testing.T) {
	onEachBackend(t, func(t *testing.T, s *stage) {
		target := s.open("numbers", "seq -f 'row %g of the report, padded out' 1500; echo aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa!; exec cat")
		s.awaitScreen(target, "aaa!")
		type peeked struct {
			Contents                string
			LineCount, OmittedLines int
		}
		last := rig.Decode[peeked](t, s.Text("tabs_peek", rig.Args{"target": target, "tailLines": 2}))
		equal(t, "tail", last, peeked{"row 1500 of the report, padded out\n" + strings.Repeat("a", 46) + "!", 1501, 0})
		all := rig.Decode[peeked](t, s.Text("tabs_peek", rig.Args{"target": target}))
		equal(t, "within the limit", len(all.Contents) <= 30000 && all.OmittedLines > 0, true)
		equal(t, "first line", strings.Fields(all.Contents)[1], fmt.Sprint(all.OmittedLines+1))

		search := func(args rig.Args) string {
			return s.Try("tabs_search", merged(args, []rig.Args{{"target": target}})).Text
		}
		equal(t, "plain", search(rig.Args{"pattern": "row 7 "}),
			`{"matches":[{"lineNumber":7,"text":"row 7 of the report, padded out"}],"lineCount":1501,"searchedLineCount":1501}`)
		equal(t, "lookbehind", search(rig.Args{"pattern": `(?<=row )\d+99(?! x)\b`, "regex": true, "tailLines": 10}),
			`{"matches":[{"lineNumber":1499,"text":"row 1499 of the report, padded out"}],"lineCount":1501,"searchedLineCount":10}`)
		contains(t, search(rig.Args{"pattern": "row ."}), `"matches":[]`)
		contains(t, search(rig.Args{"pattern": "row"}), `"omittedMatches":`, `"lineNumber":1500`)
		contains(t, search(rig.Args{"pattern": "(", "regex": true}), `"matches":[]`, `"error":"invalid regex`)
		contains(t, search(rig.Args{"pattern": `^(a|aa)+\1$`, "regex": true}), "time limit")
	})
}

func TestFocusBringsATabToTheFront(t *testing.T) {
	onEachBackend(t, func(t *testing.T, s *stage) {
		first, second := s.shell("first"), s.shell("second")
		for _, target := range []string{second, first} {
			contains(t, s.Text("tabs_focus", rig.Args{"target": target}), `"focused":true`)
			equal(t, "in front", s.focused(), target)
		}
		s.dispatch(second, "true", rig.Args{"escalation": "keystroke"})
		equal(t, "in front after a dispatch", s.focused(), first)
	})
}

func TestUsersAddAndMendProfiles(t *testing.T) {
	onEachBackend(t, func(t *testing.T, s *stage) {
		path := s.box.Home + "/.config/cuemux/agents.toml"
		s.box.Write(path, inUTF16("version = 1\r\n[agents.mine]\r\nprocess = 'mystery$'\r\nbox_top = '^──'\r\nprompt = '^❯'\r\n"+
			"box_bottom = '^──'\r\nworking_footer = 'esc to'\r\n[agents.codex]\r\nqueue_key = ''\r\n"))
		mine, codex := s.open("mine", "exec mystery"), s.agent("codex")
		s.awaitTab(mine, "mine", "idle")
		contains(t, s.ask(mine, "hello"), "answer 1")
		s.dispatch(codex.target, "hold gate")
		s.refused(codex.target, "hello", "has no queue", rig.Args{"force": true})

		s.box.Write(path, "version = 1\n\n[agents.claude]\ndialog = '(unclosed'\n")
		s.refused(codex.target, "hello", path+": line 4")
		listing := s.Try("tabs_list", nil)
		contains(t, listing.Text, `"runtime":"codex"`)
		contains(t, fmt.Sprint(listing.Extra), "line 4", "missing closing )")
	})
}
