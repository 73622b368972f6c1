//go:build agents

package agents

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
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

// toolCall is a call of a tool of cuemux, or without a name, of the agent's shell tool.
type toolCall struct {
	name string
	args map[string]any
}

// shellArgs returns the arguments for the agent's shell tool: the usual ones
// with the call's own laid over them.
func (c toolCall) shellArgs(usual object) object {
	maps.Copy(usual, c.args)
	return usual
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
//
// For anything else, a test gives it a script: see [model.on].
type model struct {
	*httptest.Server
	dialect  dialect
	released chan struct{}

	mu       sync.Mutex
	requests int // guarded by mu, as are the rest
	// heard has every text of the main turns, messages those that name a job, and
	// results what tools returned.
	heard, messages, results []string
	// lastRequest is the whole body of the latest main request.
	lastRequest string
	nextCall    toolCall
	cutShort    int
	scripts     []script
	steps       []step // what is left of the script that is playing
}

func newModel(t *testing.T, d dialect) *model {
	m := &model{dialect: d, released: make(chan struct{})}
	m.Server = httptest.NewServer(m)
	t.Cleanup(func() {
		m.CloseClientConnections()
		m.Close()
	})
	return m
}

var jobWord = regexp.MustCompile(`job-\d+`)

func (m *model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	switch path := r.URL.Path; {
	case strings.HasSuffix(path, ":generateContent"): // Gemini retries a 404 without pause
		_ = json.NewEncoder(w).Encode(geminiChunk(object{"text": "{}"}, "STOP"))
		return
	case !strings.HasSuffix(path, "/messages") && !strings.HasSuffix(path, "/responses") && !strings.HasSuffix(path, ":streamGenerateContent"):
		http.NotFound(w, r)
		return
	}
	asked := m.dialect.read(body)
	m.mu.Lock()
	m.requests++
	out, respond := stream{w, m.requests}, says("Side answer")
	if asked.main {
		respond, m.lastRequest = m.choose(asked), string(body)
	}
	m.mu.Unlock()
	w.Header().Set("Content-Type", "text/event-stream")
	respond(m, out, r)
}

// choose records a main request and returns its response. The caller holds mu.
func (m *model) choose(asked turn) step {
	jobs := slices.DeleteFunc(slices.Clone(asked.texts), func(text string) bool { return !jobWord.MatchString(text) })
	m.heard = append(m.heard, asked.texts...)
	m.messages = append(m.messages, jobs...)
	m.results = append(m.results, asked.results...)
	if next := m.scripted(asked); next != nil {
		return next
	}
	text := fromLastJob(strings.Join(jobs[max(0, len(jobs)-1):], ""))
	held := strings.Contains(text, "HOLD")
	switch {
	case strings.Contains(text, "ASK") && held:
		return after(calls("", nil))
	case strings.Contains(text, "ASK"):
		return calls("", nil)
	case strings.Contains(text, "CALL"):
		return calls(m.nextCall.name, m.nextCall.args)
	}
	return speaks("On it.\n\n", strings.TrimSpace("Finished "+jobWord.FindString(text)), held)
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
