package runner

import (
	"bytes"
	"errors"
	"hash/fnv"
	"strings"
	"unicode"

	"cuemux/prompts"
	"cuemux/store"
)

// Input is refused with one of these if its question is no longer the open one.
var (
	ErrTypedSince = errors.New("somebody has typed into the task since you last saw it; nothing was sent")
	ErrUnseen     = errors.New("the task is not at the question that you last saw; nothing was sent")
)

// byPerson stands for a person among the typists. Any other is a process id.
const byPerson = -1

// typists counts the inputs, and knows who made the latest ones.
type typists struct {
	inputs uint64
	// last is the latest typist. It made every input after the first lastSince.
	last      int
	lastSince uint64
}

func (ts *typists) count(typist int) {
	if typist != ts.last {
		ts.last, ts.lastSince = typist, ts.inputs
	}
	ts.inputs++
}

// othersSince reports whether anybody else has typed after that many inputs.
func (ts *typists) othersSince(inputs uint64, typist int) bool {
	return ts.inputs > inputs && (ts.last != typist || ts.lastSince > inputs)
}

// lines counts the finished lines of output. It needs mu held.
func (t *task) lines() int64 {
	settled := t.onDisk.settled
	return settled.Line + int64(bytes.Count(settled.Text, []byte{'\n'})+strings.Count(t.cleaner.Text(), "\n"))
}

// view needs mu held.
func (t *task) view() store.View {
	return store.View{Inputs: t.input.typists.inputs, Waiting: string(t.watch.waiting), Lines: t.lines(), Words: digest(t.cleaner.Display().Line)}
}

// digest takes only letters, so that a question with a countdown stays the same.
func digest(line string) uint32 {
	words := strings.FieldsFunc(line, func(r rune) bool { return !unicode.IsLetter(r) })
	if len(words) == 0 {
		return 0
	}
	sum := fnv.New32a()
	_, _ = sum.Write([]byte(strings.Join(words, " ")))
	return sum.Sum32()
}

// checkSeen refuses input that would go to another question than its sender saw.
// It needs mu held, after a probe.
func (t *task) checkSeen(in Input) error {
	switch {
	case in.Seen == nil, in.onlyInterrupts():
		return nil
	case t.input.typists.othersSince(in.Seen.Inputs, in.From):
		return ErrTypedSince
	case isOutdated(*in.Seen, t.view(), in.Ahead):
		return ErrUnseen
	}
	return nil
}

// isOutdated reports whether the question has changed since the sender saw it, given that nobody
// else has typed. New output alone does not count, or nothing could be typed into a program that
// keeps printing.
func isOutdated(seen, now store.View, ahead bool) bool {
	was, is := prompts.Waiting(seen.Waiting), prompts.Waiting(now.Waiting)
	confirms := was == prompts.Confirm || is == prompts.Confirm
	switch {
	case now.Inputs > seen.Inputs:
		return confirms && !ahead
	case now.Lines == seen.Lines && now.Words == seen.Words:
		return false
	case confirms, was == prompts.Password: // The question has expired, or the sender never saw it.
		return true
	}
	return was == prompts.Input && is != prompts.Working && seen.Words != 0 && now.Words != 0 && seen.Words != now.Words
}

func (in Input) onlyInterrupts() bool {
	if len(in.Text) > 0 || in.Enter || in.EOF || len(in.Keys) != 1 {
		return false
	}
	key, _ := prompts.Key(in.Keys[0], false)
	return key == interrupt
}
