package agents

import "strings"

// Answers is [Profile.Answer] for messages that were queued behind each other,
// given in the order in which they were sent. Each answer ends where the next
// message shows, so that equal messages each get their own.
func (p *Profile) Answers(transcript []string, marks []Bookmark) []Answer {
	starts := make([]int, len(marks))
	from := 0
	for i, mark := range marks {
		if starts[i] = p.findMessage(transcript, mark.Echo, max(from, mark.fresh(transcript))); starts[i] >= 0 {
			from = starts[i] + 1
		}
	}
	answers := make([]Answer, len(marks))
	end := len(transcript)
	for i := len(marks) - 1; i >= 0; i-- {
		answers[i] = p.Answer(transcript[:end], marks[i])
		if starts[i] >= 0 {
			end = starts[i]
		} else if i > 0 && starts[i-1] >= 0 { // what Answer found is an earlier message
			answers[i].Fresh, answers[i].Echoed = false, false
		}
	}
	return answers
}

// findMessage returns the first line, from an index on, that starts the message, or -1.
func (p *Profile) findMessage(transcript []string, e Echo, from int) int {
	const wrappedRows = 8
	for i := from; i < len(transcript); i++ {
		rest, sent := p.rules.Sent.after(transcript[i])
		if sent && strings.HasPrefix(lettersOf(rest+strings.Join(transcript[i+1:min(i+wrappedRows, len(transcript))], "")), e.Head) {
			return i
		}
	}
	return -1
}
