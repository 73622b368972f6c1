//go:build agents

package agents

import (
	"encoding/json"
	"net/http"
	"slices"
	"strings"
)

// step is the model's response to one request.
type step func(m *model, out stream, r *http.Request)

type script struct {
	word  string
	steps []step
}

// on scripts the model. A message that holds word gets the first step, and the
// result of each tool call gets the next. The latest script that fits is played.
func (m *model) on(word string, steps ...step) {
	m.with(func() { m.scripts = append(m.scripts, script{word, steps}) })
}

// scripted returns the next step, or nil if no script applies. The caller holds mu.
func (m *model) scripted(asked turn) step {
	// A message whose turn failed is sent again, ahead of the next.
	for _, text := range asked.texts {
		if jobWord.MatchString(text) {
			m.steps, text = nil, fromLastJob(text)
		}
		for _, s := range m.scripts {
			// "job-1" does not name job-10.
			if strings.Contains(text, s.word) && (!jobWord.MatchString(s.word) || slices.Contains(jobWord.FindAllString(text, -1), jobWord.FindString(s.word))) {
				m.steps = s.steps
			}
		}
	}
	if len(m.steps) == 0 {
		return nil
	}
	next := m.steps[0]
	m.steps = m.steps[1:]
	return next
}

// fromLastJob cuts off the earlier messages that an agent has joined to the last one.
func fromLastJob(text string) string {
	before := text[:max(0, strings.LastIndex(text, "job-"))]
	return text[strings.LastIndexByte(before, '\n')+1:]
}

// says answers with exactly this text.
func says(text string) step {
	first, _, _ := strings.Cut(text, " ")
	return speaks(first, text[len(first):], false)
}

// speaks streams a text in two pieces. If held, the second waits for release.
func speaks(first, second string, held bool) step {
	return func(m *model, out stream, r *http.Request) {
		m.dialect.speak(out, first, second, func() {
			if held {
				m.hold(r)
			}
		})
	}
}

// calls calls a tool of cuemux. With no name it calls the agent's own shell
// tool, by default to make the marker file.
func calls(name string, args object) step {
	return func(m *model, out stream, _ *http.Request) { m.dialect.call(out, toolCall{name, args}) }
}

// after sends nothing until the test calls release, and then takes the step.
func after(then step) step {
	return func(m *model, out stream, r *http.Request) {
		m.hold(r)
		then(m, out, r)
	}
}

// forever takes the step for each retry too, until the next message.
func forever(repeated step) step {
	return func(m *model, out stream, r *http.Request) {
		m.with(func() { m.steps = []step{forever(repeated)} })
		repeated(m, out, r)
	}
}

// fails answers with an HTTP error, in a body that all three vendors' clients read.
func fails(status int, message string) step {
	return func(_ *model, out stream, _ *http.Request) {
		out.Header().Set("Content-Type", "application/json")
		out.WriteHeader(status)
		_ = json.NewEncoder(out).Encode(object{"type": "error", "error": object{"type": "api_error", "code": status, "message": message}})
	}
}

// heardWith returns the texts of main turns that hold these words.
func (m *model) heardWith(words string) (found []string) {
	m.with(func() {
		found = slices.DeleteFunc(slices.Clone(m.heard), func(text string) bool { return !strings.Contains(text, words) })
	})
	return found
}
