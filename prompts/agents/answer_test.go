package agents

import (
	"path/filepath"
	"strings"
	"testing"
)

func markOf(transcript, message string) Bookmark {
	mark := Mark(NewScreen(transcript, "").Lines)
	mark.Echo = EchoOf(message)
	return mark
}

func TestAnswersOnCapturedScreens(t *testing.T) {
	profiles := load(t, "")
	slow := "slow line 0\n\nslow line 1\n\nslow line 2\n\nslow line 3\n\nslow line 4\n\nslow line 5\n\nslow line 6\n\nslow line 7"
	for _, agent := range []string{"claude", "codex", "gemini"} {
		for _, c := range []struct{ before, message, after, want string }{
			{"draft", "hello draft", "after-reply", "MOCK_REPLY"},
			{"after-reply", "DO_SLOW", "working", ""},
			{"after-reply", "DO_SLOW", "idle", slow},
			{"draft", "hello draft", "idle", "MOCK_REPLY"},
			{"permission-denied", strings.Repeat("line 0 of the paste\n", 199) + "line 198 of the paste\nline 199 of the paste", "paste-submitted", "MOCK_REPLY"},
		} {
			transcript := func(name string) []string {
				header, text := captured(t, filepath.Join(agent, name))
				return profiles.named(agent).Read(NewScreen(text, header["title"])).Transcript
			}
			got := profiles.named(agent).Answer(transcript(c.after), markOf(strings.Join(transcript(c.before), "\n"), c.message))
			if got.Text != c.want || !got.Fresh || got.Cut {
				t.Errorf("%s, %s: got %+v", agent, c.after, got)
			}
		}
	}
}

func TestAnswerBeforeIsNotFresh(t *testing.T) {
	codex := load(t, "").named("codex")
	const before = "› first\n• one\n› go on\n• two\n"
	for transcript, want := range map[string]Answer{
		before:                      {Text: "two"},
		"› first\n› go on\n• two\n": {Text: "two"},
		before + "› go on\n":        {Fresh: true, Echoed: true},
		before + "› go on\n• go on\n  three\n": {Text: "go on\nthree", Fresh: true, Echoed: true},
		"• two\n› go on\n• two\n":              {Text: "two", Fresh: true, Echoed: true},
		"› go on\n  the end\n":                 {Text: "the end", Fresh: true, Echoed: true, Cut: true},
	} {
		if got := codex.Answer(NewScreen(transcript, "").Lines, markOf(before, "go on")); got != want {
			t.Errorf("%q: got %+v", transcript, got)
		}
	}
}

func TestOutputOfAProgramWithoutAProfile(t *testing.T) {
	for _, c := range []struct{ before, message, after, want string }{
		{">>>", "6*7", ">>> 6*7\n42\n>>>", "42"},
		{"$ ls\na\n$", "ls", "$ ls\na\n$ ls\na\n$", "a"},
		{"$ ls\na\n$", "ls", "a\n$ ls\nls\nb\n$", "ls\nb"},
		{"ready", "hello", "ready\nhello\nhello", "hello"},
		{"$", "echo a\necho b", "$ echo a\necho b\na\nb\n$", "a\nb"},
		{"%  [9:00]", "echo a\necho b", "% echo a  [9:00]\necho b\na\nb\n%  [9:00]", "a\nb"},
		{">>>", "print(1)\nprint(2)", ">>> print(1)\n1\n>>> print(2)\n2\n>>>", "1\n>>> print(2)\n2"},
		{"98\n99\n$", "seq 99", "98\n99\n$", "98\n99"},
	} {
		if got := markOf(c.before, c.message).Output(NewScreen(c.after, "").Lines, false); got.Text != c.want {
			t.Errorf("%q: got %q, want %q", c.after, got.Text, c.want)
		}
	}
}
