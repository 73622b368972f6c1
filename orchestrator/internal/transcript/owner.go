package transcript

import (
	"slices"
	"strings"
	"unicode"
)

// Claude Code, Copilot CLI and a Codex without its daemon tie their process to a
// file. The others do not, and several of them may work in one folder. Their
// conversation is then the one whose last answer ends the screen.

const (
	// The last tailLetters letters of a text are looked for in the last screenLetters of the screen.
	tailLetters   = 40
	screenLetters = 1500
	// tailWords are compared where rendering has changed the letters, as in links and tables.
	tailWords = 20
)

// likeness is how well a conversation fits a screen.
type likeness int

const (
	unlike likeness = iota
	// plausible: the turn has ended, and the screen does not contradict it.
	plausible
	// shown: the end of its answer is on the screen.
	shown
)

// owners returns those of the conversations that fit the agent best.
func (s site) owners(holders []holder, screen []string) (best []holder) {
	for _, isCertain := range []func(holder) bool{
		func(h holder) bool { return h.Own },
		func(h holder) bool { return h.ID == s.Known },
	} {
		if at := slices.IndexFunc(holders, isCertain); at >= 0 {
			return holders[at : at+1]
		}
	}
	if len(screen) == 0 {
		return nil
	}
	end, top := screenEnd(screen), plausible
	for _, h := range holders {
		fit := compare(s.latest(h.file).turn, end)
		if fit > top {
			best, top = nil, fit
		}
		if fit == top {
			best = append(best, h)
		}
	}
	return best
}

// current returns the conversation that the agent is in, with no prompt to go by.
func (s site) current(screen []string) (_ file, found bool) {
	files := s.files()
	if at := slices.IndexFunc(files, func(f file) bool { return f.Own }); at >= 0 {
		return files[at], true
	}
	if len(screen) == 0 || len(files) == 0 {
		return file{}, false
	}
	end := screenEnd(screen)
	fitting := slices.DeleteFunc(files, func(f file) bool {
		last := s.latest(f)
		fit := compare(last.turn, end)
		if f.ID == s.Known {
			return fit == unlike
		}
		// A short answer such as "OK" could be anywhere, so its prompt must show too.
		isLong := len(letters(last.turn.Answer)) >= tailLetters
		return fit != shown || !isLong && !endsIn(last.asked.text, end)
	})
	if at := slices.IndexFunc(fitting, func(f file) bool { return f.ID == s.Known }); at >= 0 && len(fitting) > 1 {
		if compare(s.latest(fitting[at]).turn, end) == shown {
			return fitting[at], true
		}
		fitting = slices.Delete(fitting, at, at+1)
	}
	if len(fitting) != 1 {
		return file{}, false
	}
	return fitting[0], true
}

// compare says how well a conversation's last turn fits the end of a screen at rest.
func compare(last Turn, end string) likeness {
	switch {
	case last.Outcome == "":
		return unlike
	case last.Outcome != Answered:
		return plausible
	case endsIn(last.Answer, end):
		return shown
	}
	words := strings.FieldsFunc(lastBytes(last.Answer, screenLetters), isNoLetter)
	words = words[max(0, len(words)-tailWords):]
	missing := slices.DeleteFunc(slices.Clone(words), func(word string) bool { return strings.Contains(end, word) })
	if 2*len(missing) > len(words) {
		return unlike
	}
	return plausible
}

// endsIn reports whether the end of a text is in the end of a screen.
func endsIn(text, end string) bool {
	tail := lastBytes(letters(lastBytes(text, screenLetters)), tailLetters)
	return tail != "" && strings.Contains(end, tail)
}

func screenEnd(screen []string) (end string) {
	for i := len(screen) - 1; i >= 0 && len(end) < screenLetters; i-- {
		end = letters(screen[i]) + end
	}
	return lastBytes(end, screenLetters)
}

func isNoLetter(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }

// letters keeps what survives rendering: letters and digits.
func letters(text string) string { return strings.Join(strings.FieldsFunc(text, isNoLetter), "") }

func lastBytes(text string, count int) string { return text[max(0, len(text)-count):] }
