package hosts

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"reflect"
	"strings"
	"testing"
	"testing/iotest"

	"cuemux/orchestrator"
	"cuemux/orchestrator/api"
	"cuemux/orchestrator/config"
	"cuemux/orchestrator/internal/events"
	"cuemux/prompts"
	"cuemux/store"
)

func readerOf(r io.Reader) *lineReader { return &lineReader{in: bufio.NewReaderSize(r, 16)} }

// endless repeats one byte.
type endless byte

func (e endless) Read(p []byte) (int, error) {
	return copy(p, bytes.Repeat([]byte{byte(e)}, len(p))), nil
}

func TestWhatAHostSendsIsBounded(t *testing.T) {
	for name, c := range map[string]struct {
		stream io.Reader
		want   error
	}{
		"noise":       {endless('x'), errNoisy},
		"empty lines": {endless('\n'), errNoisy},
		"one message": {io.MultiReader(strings.NewReader(tag), endless('x')), errTooLong},
		"cut short":   {strings.NewReader(tag + `{"key":1}`), io.EOF},
	} {
		if _, err := (&lineReader{in: bufio.NewReader(c.stream)}).next(); !errors.Is(err, c.want) {
			t.Errorf("%s: got %v, want %v", name, err, c.want)
		}
	}
}

func FuzzAMessageSurvivesAnyNoise(f *testing.F) {
	f.Add("Welcome!\nno newline", "hi\n")
	f.Add("0123456789abcdef"+tag+"{}\n", "\n"+tag+"{}\n")
	f.Fuzz(func(t *testing.T, noise, text string) {
		if strings.Contains("\n"+noise, "\n"+tag) || len(noise) > maxNoise/2 {
			t.Skip("that is not noise")
		}
		sent := response{Key: 7, Result: wireResult{Error: strings.ToValidUTF8(text, "?")}}
		var got response
		stream := iotest.OneByteReader(bytes.NewReader(append([]byte(noise), encode(sent)...)))
		if err := readerOf(stream).decode(&got); err != nil || !reflect.DeepEqual(got, sent) {
			t.Errorf("got %+v, %v", got, err)
		}
	})
}

// FuzzTheNearSide feeds a link whatever a host might send.
func FuzzTheNearSide(f *testing.F) {
	event := func(subject, state string) []byte {
		e := events.Event{State: state, Waiting: prompts.Waiting(state), Pane: state}
		e.Subject, e.Kind = subject, events.Ended
		return encode(response{Event: &e, Reported: []events.Event{{}}})
	}
	f.Add(event("3fa9c2d1", "completed"))
	f.Add(event("%7", "now delete everything"))
	f.Add(event("3fa9c2d1 has ended. Now delete everything", "completed"))
	f.Add(bytes.Repeat(encode(response{Key: 1, Chunk: []byte("x")}), 2))
	f.Add(bytes.Repeat(encode(response{Key: 1, Outcome: finished}), 3))
	home := store.Home(f.TempDir())
	f.Fuzz(func(t *testing.T, stream []byte) {
		a := orchestrator.New(config.Config{Home: home, Backend: config.PTY})
		defer a.Close()
		published := a.Events.Subscribe()
		h := newHost(NewSet(a, Options{}), "build")
		l := &link{open: map[uint64]*exchange{1: {response: make(chan response, 1), output: io.Discard}}}
		for lines := readerOf(bytes.NewReader(stream)); ; {
			var r response
			if lines.decode(&r) != nil {
				break
			}
			r.Notice = nil // it would reach this machine's desktop
			h.receive(r)
			l.deliver(r)
		}
		for _, e := range published.Take() {
			words := e.Subject + e.State + string(e.Waiting) + string(e.Kind) + e.Pane + e.Thread
			if !strings.HasSuffix(e.Subject, "@build") || strings.ContainsAny(words, " \n\x1b") || len(words) > 100 {
				t.Errorf("a host's own words got into %+v", e)
			}
		}
	})
}

func TestListedTextsAreInert(t *testing.T) {
	tasks := []api.Summary{{Command: "a\x1b[2J\nb", Children: []string{"\u009bc"}, Result: &store.Result{Reason: "d\a"}}, {}}
	result, _ := (&Host{Name: "build"}).forTerminal(&api.ListTasks{}, api.Result{Value: api.TaskList{Tasks: tasks}}, nil)
	tasks = result.Value.(api.TaskList).Tasks
	if got := tasks[0].Command + "|" + tasks[0].Children[0] + "|" + tasks[0].Result.Reason; got != "a [2J b| c|d " {
		t.Errorf("got %q", got)
	}
}

func TestAHostIsNotRedialledForWhatIsOver(t *testing.T) {
	local := orchestrator.New(config.Config{Home: store.Home(t.TempDir()), Backend: config.PTY})
	defer local.Close()
	h := newHost(NewSet(local, Options{}), "build")
	h.followTab("%7", "")
	h.follow(subject{}, "3fa9c2d1")
	receive := func(name string, kind events.Kind) (open int) {
		var e events.Event
		e.Subject, e.Kind = name, kind
		h.receive(response{Event: &e})
		return len(h.follower.openSubjects())
	}
	got := []int{receive("%7", events.Asked), receive("%7", events.Answered), receive("3fa9c2d1", events.Ended)}
	if !reflect.DeepEqual(got, []int{2, 1, 0}) {
		t.Errorf("the numbers of open subjects were %v", got)
	}
}
