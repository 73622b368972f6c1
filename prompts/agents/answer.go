package agents

import (
	"hash/crc32"
	"slices"
	"strings"
	"unicode/utf8"
)

// Bookmark marks the end of a transcript at the moment that a message went in.
// Line numbers would not do: scrollback is trimmed from the top, and an agent
// on the alternate screen has none.
type Bookmark struct {
	// Sums has a checksum of each line with text.
	Sums []uint32 `json:"sums"`
	// Echo describes the message. It is zero if the program did not show the message.
	Echo Echo `json:"echo"`
}

// Mark returns a bookmark at the end of transcript.
func Mark(transcript []string) Bookmark {
	sums, _ := sumLines(transcript)
	return Bookmark{Sums: sums}
}

func sumLine(line string) uint32 { return crc32.ChecksumIEEE([]byte(strings.TrimSpace(line))) }

// sumLines returns a checksum of each line with text and, for each checksum, the index of the
// following line.
func sumLines(lines []string) (sums []uint32, next []int) {
	for i, line := range lines {
		if line != "" {
			sums, next = append(sums, sumLine(line)), append(next, i+1)
		}
	}
	return sums, next
}

// fresh returns the index of the first line that was written after the bookmark. Old lines may
// have scrolled away, so it looks for the longest run of bookmarked lines that the transcript
// starts with.
func (b Bookmark) fresh(transcript []string) int {
	sums, next := sumLines(transcript)
	longest := 0
	for from := 0; len(b.Sums)-from > longest; from++ {
		same := 0
		for same < len(sums) && from+same < len(b.Sums) && sums[same] == b.Sums[from+same] {
			same++
		}
		longest = max(longest, same)
	}
	if longest == 0 {
		return 0
	}
	return next[longest-1]
}

// Answer is what a program wrote after a message.
type Answer struct {
	Text string
	// Fresh says that the text surely came after the bookmark. Otherwise it is the
	// likeliest place, which is right only once the message is known to be answered.
	Fresh bool
	// Echoed says that the message itself shows, after the bookmark.
	Echoed bool
	// Cut says that the answer's start is no longer in the terminal.
	Cut bool
}

// Answer finds the answer to the marked message in the agent's transcript.
func (p *Profile) Answer(transcript []string, b Bookmark) Answer {
	r := &p.rules
	fresh := b.fresh(transcript)
	if len(transcript) > 0 && r.Sent.matches(transcript[0]) {
		// The first row may be a pinned copy of a message that has scrolled away.
		if below := b.fresh(transcript[1:]); below > 0 {
			fresh = max(fresh, 1+below)
		} else if len(transcript) > 1 {
			fresh = 0
		}
	}
	// Our message is the last one whose text matches, or else the first new message.
	ours, other := -1, -1
	for i, line := range transcript {
		rest, sent := r.Sent.after(line)
		// Where messages have no mark, the first new line may start one.
		unmarked := r.Sent.re == nil && ours < fresh && lettersOf(line) != "" && b.Echo.Head != ""
		switch {
		case !sent && !unmarked:
		case strings.HasPrefix(lettersOf(rest+strings.Join(transcript[i+1:min(i+8, len(transcript))], "")), b.Echo.Head):
			ours = i
		case other < 0 && i >= fresh && p.startsMessage(line):
			other = i
		}
	}
	answer := Answer{Fresh: ours >= fresh, Echoed: ours >= fresh}
	if ours < 0 && other >= 0 {
		ours, answer.Fresh = other, true
	}
	if ours < 0 { // it has scrolled away, or the agent does not show it
		ours, answer.Fresh = fresh, fresh == 0
	}
	lines := transcript[ours:]
	lines = lines[p.echoLength(lines, b.Echo):]
	if next := slices.IndexFunc(lines, p.startsMessage); next >= 0 {
		lines = lines[:next]
	}
	lines = p.trimNoise(lines)
	answer.Cut = ours == 0 && len(lines) > 0 && r.Bullet.re != nil && !r.Bullet.matches(lines[0])
	answer.Text = p.unindent(lines)
	return answer
}

func (p *Profile) startsMessage(line string) bool {
	return p.rules.Sent.matches(line) && !p.rules.Dialog.matches(line)
}

// echoLength counts the lines at the start that repeat the message. Indentation does not tell them
// from the answer's lines, so it reads on until the message's last letters.
func (p *Profile) echoLength(lines []string, e Echo) (length int) {
	var shown strings.Builder
	ended := false
	for i, line := range lines {
		if p.rules.Bullet.matches(line) || i > 0 && line != "" && line[0] != ' ' {
			break
		}
		if i == 0 && p.rules.Sent.matches(line) {
			length = 1
		}
		letters := lettersOf(line)
		shown.WriteString(letters)
		if (letters != "" || e.Letters == 0) && strings.HasSuffix(shown.String(), e.Tail) {
			length, ended = i+1, true
		}
		if ended && shown.Len() >= e.Letters && i+1 >= e.Lines {
			break
		}
	}
	return length
}

// trimNoise drops the status lines at both ends of an answer.
func (p *Profile) trimNoise(lines []string) []string {
	last := lastLines(lines, finishedLines)
	if at := slices.IndexFunc(last, p.rules.Finished.matches); at >= 0 {
		lines = lines[:len(lines)-len(last)+at]
	}
	empty := func(line string) bool { return line == "" || p.rules.Noise.matches(line) }
	for len(lines) > 0 && empty(lines[len(lines)-1]) {
		lines = lines[:len(lines)-1]
	}
	for len(lines) > 0 && empty(lines[0]) {
		lines = lines[1:]
	}
	return lines
}

func (p *Profile) unindent(lines []string) string {
	if p.rules.Bullet.re == nil {
		return strings.Join(lines, "\n")
	}
	indent := strings.Repeat(" ", max(2, utf8.RuneCountInString(p.rules.Bullet.find(lines))))
	tidied := make([]string, len(lines))
	for i, line := range lines {
		var bulleted bool
		if tidied[i], bulleted = p.rules.Bullet.after(line); !bulleted {
			tidied[i] = strings.TrimPrefix(line, indent)
		}
	}
	return strings.Join(tidied, "\n")
}
