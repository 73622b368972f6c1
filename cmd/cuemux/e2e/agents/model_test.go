//go:build agents

package agents

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
)

// marker is the file that the command of a permission question would make.
const marker = "approved-by-accident"

// turn is what a request adds to the conversation.
type turn struct {
	// main is false for side requests, such as for a title, which repeat the prompt.
	main           bool
	texts, results []string
}

// toolCall is a call of the agent's shell tool, or with a name, of a tool of cuemux.
type toolCall struct {
	name string
	args map[string]any
}

// dialect is one vendor's API.
type dialect interface {
	read(body []byte) turn
	// speak streams a text. Between its two pieces it calls pause.
	speak(out stream, first, second string, pause func())
	call(out stream, c toolCall)
}

// model is a mock model. A message names its answer with a word such as
// job-17, and may add an order:
//
//	HOLD  begin to answer, and end when the test calls release
//	ASK   run a command that needs permission
//	CALL  make the call that the test has set
type model struct {
	*httptest.Server
	released chan struct{}

	mu                sync.Mutex
	requests          int      // guarded by mu, as are the rest
	messages, results []string // of main turns
	nextCall          toolCall
	cutShort          int
}

func newModel(t *testing.T, d dialect) *model {
	m := &model{released: make(chan struct{})}
	m.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { m.serve(d, w, r) }))
	t.Cleanup(func() {
		m.CloseClientConnections()
		m.Close()
	})
	return m
}

var jobWord = regexp.MustCompile(`job-\d+`)

func (m *model) serve(d dialect, w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	switch path := r.URL.Path; {
	case strings.HasSuffix(path, ":generateContent"): // Gemini retries a 404 without pause
		_ = json.NewEncoder(w).Encode(geminiChunk(object{"text": "{}"}, "STOP"))
		return
	case !strings.HasSuffix(path, "/messages") && !strings.HasSuffix(path, "/responses") && !strings.HasSuffix(path, ":streamGenerateContent"):
		http.NotFound(w, r)
		return
	}
	asked := d.read(body)
	texts := slices.DeleteFunc(asked.texts, func(text string) bool { return !asked.main || !jobWord.MatchString(text) })
	m.mu.Lock()
	m.requests++
	m.messages, m.results = append(m.messages, texts...), append(m.results, asked.results...)
	out, call := stream{w, m.requests}, m.nextCall
	m.mu.Unlock()

	w.Header().Set("Content-Type", "text/event-stream")
	text, pause := strings.Join(texts[max(0, len(texts)-1):], ""), func() {}
	if strings.Contains(text, "HOLD") {
		pause = func() { m.hold(r) }
	}
	switch {
	case strings.Contains(text, "ASK"):
		pause()
		d.call(out, toolCall{})
	case strings.Contains(text, "CALL"):
		d.call(out, call)
	default:
		d.speak(out, "On it.\n\n", strings.TrimSpace("Finished "+jobWord.FindString(text)), pause)
	}
}

func (m *model) hold(r *http.Request) {
	select {
	case <-m.released:
	case <-r.Context().Done():
		m.with(func() { m.cutShort++ })
	}
}

func (m *model) release() { m.released <- struct{}{} }

func (m *model) with(use func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	use()
}

// received returns the messages that name this job.
func (m *model) received(job string) (found []string) {
	m.with(func() {
		for _, message := range m.messages {
			for _, word := range jobWord.FindAllString(message, -1) {
				if word == job {
					found = append(found, strings.TrimSpace(message))
				}
			}
		}
	})
	return found
}

type object = map[string]any

// stream writes the server-sent events of one response.
type stream struct {
	http.ResponseWriter
	number int
}

func (s stream) id(prefix string) string { return fmt.Sprint(prefix, "_", s.number) }

func (s stream) send(event string, data object) {
	if event != "" {
		data["type"] = event
		fmt.Fprintf(s, "event: %s\n", event)
	}
	fmt.Fprintf(s, "data: %s\n\n", asJSON(data))
	_ = http.NewResponseController(s.ResponseWriter).Flush()
}

func asJSON(value any) string {
	data, _ := json.Marshal(value)
	return string(data)
}
