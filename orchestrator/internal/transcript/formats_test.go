package transcript

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"
)

const code = "Here:\n\n```py\ndef __init__(self):\n\treturn \"\\\\d+\"\n```\n"

// fixture returns an agent's captured conversation.
func fixture(t *testing.T, name string) file {
	if name != "opencode" {
		return file{Path: "testdata/" + name + ".jsonl"}
	}
	f := file{Path: t.TempDir() + "/opencode.db"}
	if out, err := exec.Command("sqlite3", "-init", os.DevNull, f.Path, ".read testdata/opencode.sql").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	sessions := findOpencode(site{Home: strings.TrimSuffix(f.Path, "/opencode.db"), Cwd: "/home/user/work"})
	if len(sessions) != 2 {
		t.Fatalf("sessions: %v", sessions)
	}
	return sessions[1]
}

func (turn Turn) summary() string {
	if !turn.Found {
		return "not found"
	}
	return strings.TrimSpace(fmt.Sprint(turn.Outcome, " ", turn.Error)) + ": " + turn.Answer
}

func TestCapturedTurns(t *testing.T) {
	finished := func(job string) string { return "answered: On it.\n\nFinished" + job }
	const first = "a draft\nof two lines job-1\twith a tab"
	long := "job-10 long\n" + strings.Repeat("a line of the long text\n", 100) + "end"
	usual := map[string]string{
		first: "answered: " + code, "job-2 ASK": finished(""), "job-3 HOLD": finished(" job-3"),
		"job-4 queued": finished(" job-5"), "job-5 queued too": finished(" job-5"), // they share one turn
		"job-6 fails": "failed*the mock refuses*", "job-7 is limited": "interrupted: ", "job-8 HOLD": "interrupted*",
		"job-9 waits\nfor two lines": "interrupted: ", long: finished(" job-10"),
		"job-11 ASK HOLD": finished(" job-12"), "job-12 joins the turn": finished(" job-12"), "job-13 ASK": "interrupted: ",
		"job-4": "not found", "queued too": "not found",
	}
	trimmed := "answered: " + strings.TrimSpace(code)
	for name, own := range map[string]map[string]string{
		"claude": {"job-14 background": "answered: Started it."},
		"codex":  {"job-4 queued": finished(" job-4"), "job-7 is limited": "failed*429*", "job-11 ASK HOLD": finished("")},
		// Gemini trims an answer. Its mock gave job-1's answer from job-10 on.
		"gemini":   {first: trimmed, long: trimmed, "job-11 ASK HOLD": trimmed, "job-12 joins the turn": trimmed, "job-13 ASK": trimmed},
		"pi":       {"job-4 queued": finished(" job-4"), "job-7 is limited": "failed 429*", "job-13 ASK": "not found"},
		"opencode": {"job-13 ASK": ": "}, // a refused tool call leaves no sign that the turn has ended
		// Copilot takes a prompt out again on Escape. It missed the Escape for job-9, and joined the next three.
		"copilot": {"job-7 is limited": "not found", "job-9 waits\nfor two lines": "answered: late", long: finished(" job-12")},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := fixture(t, name)
			for _, turns := range []map[string]string{usual, own} {
				for prompt, want := range turns {
					if other, differs := own[prompt]; differs {
						want = other
					}
					got := track(formats[name], f, tracker{prompt: digestOf(prompt), since: time.Unix(1, 0)}).turn.summary()
					if !matches(want, got) {
						t.Errorf("%.20q: got %q, want %q", prompt, got, want)
					}
				}
			}
		})
	}
}

// matches compares with a pattern in which * stands for any text.
func matches(pattern, text string) bool {
	parts := strings.Split(pattern, "*")
	rest, found := strings.CutPrefix(text, parts[0])
	for _, part := range parts[1:] {
		if found {
			_, rest, found = strings.Cut(rest, part)
		}
	}
	return found && (len(parts) > 1 || rest == "")
}

func TestClaudesRarerRecords(t *testing.T) {
	const asked, over = `{"type":"user","message":{"content":"go"}}` + "\n", `{"type":"system","subtype":"turn_duration"}` + "\n"
	says := func(fields, block string) string {
		return `{"type":"assistant","message":{` + fields + `"content":[` + block + "]}}\n"
	}
	text := func(s string) string { return `{"type":"text","text":"` + s + `"}` }
	for lines, want := range map[string]string{
		says(`"id":"m",`, `{"type":"thinking","thinking":"hm"}`) + says(`"id":"m",`, text("a")) + says(`"id":"m",`, text("b")): "answered: ab",
		says(`"stop_reason":"max_tokens",`, text("a")) + says("", text("b")):                                                   "answered: ab",
		says("", text("a")) + `{"type":"user","isMeta":true,"message":{"content":"Stop hook"}}` + "\n" + says("", text("b")):   "answered: b",
		says("", text("a")) + `{"type":"assistant","isSidechain":true,"message":{"content":"b"}}` + "\n":                       "answered: a",
		says("", text("I will look")) + says("", `{"type":"tool_use"}`):                                                        "not found",
		says("", text("a")) + `{"type":"assistant","mess` + "\n":                                                               "not found",
		says("", `{"type":"prose","words":"a"}`):                                                                               "not found",
	} {
		r := reader{tracker: tracker{prompt: digestOf("go")}}
		if r.parse(formats["claude"], strings.NewReader(asked+lines+over)); r.turn.summary() != want {
			t.Errorf("%sgot %q, want %q", lines, r.turn.summary(), want)
		}
	}
}

func FuzzParse(f *testing.F) {
	for name := range formats {
		data, _ := os.ReadFile("testdata/" + name + ".jsonl")
		f.Add(string(data[max(0, len(data)-3000):]), "job-13 ASK")
	}
	f.Add(`{"message":{"role":"user","content":7},"type":"user","timestamp":[],"parts":[null]}`+"\n", "")
	f.Fuzz(func(t *testing.T, lines, prompt string) {
		for name, how := range formats {
			// The result does not depend on where a read happens to end.
			whole, pieces := reader{tracker: tracker{prompt: digestOf(prompt)}}, reader{tracker: tracker{prompt: digestOf(prompt)}}
			whole.parse(how, strings.NewReader(lines))
			pieces.parse(how, strings.NewReader(lines[:len(lines)/2]))
			pieces.parse(how, strings.NewReader(lines[pieces.offset:]))
			if whole.turn != pieces.turn || !whole.turn.Found && whole.turn.Outcome != "" {
				t.Errorf("%s: whole %+v, in pieces %+v", name, whole.turn, pieces.turn)
			}
		}
	})
}
