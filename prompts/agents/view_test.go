package agents

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func load(t testing.TB, users string) Profiles {
	t.Helper()
	profiles, err := Load([]byte(users))
	if err != nil {
		t.Fatal(err)
	}
	return profiles
}

// captured returns the header and the text of a fixture such as "claude/idle".
func captured(t testing.TB, name string) (header map[string]string, text string) {
	t.Helper()
	data, err := os.ReadFile("testdata/screens/" + name + ".screen")
	if err != nil {
		t.Fatal(err)
	}
	head, text, _ := strings.Cut(string(data), "\n---\n")
	header = map[string]string{}
	for line := range strings.Lines(head) {
		key, value, _ := strings.Cut(line, ":")
		header[key] = strings.TrimSpace(value)
	}
	return header, text
}

func fixtures(t testing.TB) (names []string) {
	t.Helper()
	paths, _ := filepath.Glob("testdata/screens/*/*.screen")
	if len(paths) == 0 {
		t.Fatal("no fixtures")
	}
	for _, path := range paths {
		names = append(names, strings.TrimSuffix(strings.TrimPrefix(path, "testdata/screens/"), ".screen"))
	}
	return names
}

func TestCapturedScreens(t *testing.T) {
	profiles := load(t, "")
	for _, name := range fixtures(t) {
		header, text := captured(t, name)
		styled := NewScreen(text, header["title"])
		// iTerm2 gives neither styles nor a title that can be trusted, and it gives scrollback.
		bare := NewScreen("$ earlier\n❯ 1. Yes\nDo you want to proceed?\n"+strings.Repeat("output\n", 30)+strings.Join(styled.Lines, "\n"), "")
		for form, screen := range map[string]Screen{"styled": styled, "bare": bare} {
			view := profiles.named(filepath.Dir(name)).Read(screen)
			if got, want := fmt.Sprint(view.State, " ", view.Draft != ""), header["state"]+" "+header["draft"]; got != want {
				t.Errorf("%s, %s: state and draft are %s (%q), want %s", name, form, got, view.Draft, want)
			}
			signs := map[string]string{"failure": view.Failure, "retrying": view.Retrying, "background": view.Background, "interrupted": ""}
			if view.Interrupted {
				signs["interrupted"] = "true"
			}
			for key, got := range signs {
				if want := header[key]; !strings.Contains(got, want) || want == "" && got != "" {
					t.Errorf("%s, %s: %s is %q, want %q", name, form, key, got, want)
				}
			}
		}
	}
}

func TestCapturedScreensAreKnownWithoutTheirProcess(t *testing.T) {
	profiles := load(t, "")
	for _, name := range fixtures(t) {
		header, text := captured(t, name)
		screen := NewScreen(text, "")
		switch state := State(header["state"]); state {
		case Unknown:
		case Blocked:
			// Such a menu lies over the input box, or far above the screen's end.
			if profiles.Dialog(screen) == "" && name != "opencode/model-menu" {
				t.Errorf("%s: no dialog was found", name)
			}
		default:
			if got := profiles.Recognise(screen, AnyRow); got == nil || got.Name != filepath.Dir(name) {
				t.Errorf("%s: recognised as %v", name, got)
			}
		}
	}
}

const rule = "────────────────────\n"

func TestWordsInAConversationAreNoState(t *testing.T) {
	claude := load(t, "").named("claude")
	for text, want := range map[string]State{
		"● It asks:\n  Do you want to proceed?\n  ❯ 1. Yes\n  and says esc to interrupt\n  * Thinking…\n" + rule + "❯\n" + rule: Idle,
		rule + "❯ 1. Yes\n  2. No\n" + rule:                                Draft,
		rule + "❯ \x1b[7mr\x1b[0;2mun the tests\x1b[0m\n" + rule:           Idle,
		rule + "❯ \x1b[7mr\x1b[0m\n" + rule:                                Draft,
		rule + "❯ \x1b[38;5;2mgreen \x1b[38;2;2;2;2mgrey\n" + rule:         Draft,
		rule + "❯ run\x1b[2m the tests\x1b[0m\n" + rule:                    Draft,
		rule + "❯\n" + rule + " Trust it?\n enter to confirm\n":            Blocked,
		"❯ a past message\n\nSomething new asks\n ▸ Sure\n   Rather not\n": Unknown,
		rule + "❯\n" + rule + strings.Repeat("later output\n", 25):         Unknown,
	} {
		if got := claude.Read(NewScreen(text, "")).State; got != want {
			t.Errorf("%s, want %s:\n%s", got, want, text)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, name := range []string{"claude/queued", "codex/permission", "gemini/draft"} {
		_, text := captured(f, name)
		f.Add(text, "DO_SLOW")
	}
	f.Add("\x1b[38;5m\x1b]8;;x\x1b\\❯\n\x1b[", "")
	profiles := load(f, "")
	f.Fuzz(func(t *testing.T, text, message string) {
		screen := NewScreen(text, "")
		mark := Mark(screen.Lines[:len(screen.Lines)/2])
		mark.Echo = EchoOf(message)
		mark.Output(screen.Lines, true)
		for _, p := range profiles {
			view := p.Read(screen)
			if view.State == Idle && (view.Draft != "" || view.Dialog != "") {
				t.Errorf("%s is idle with %+v", p.Name, view)
			}
			p.Answer(view.Transcript, mark)
		}
	})
}
