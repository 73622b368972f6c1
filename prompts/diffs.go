package prompts

import (
	"regexp"
	"strings"
	"sync"
)

// diffMemo is the last answer of inDiff, which keeps it from reading a line twice.
type diffMemo struct {
	// after is one past the offset of the line that was asked about.
	after  int64
	inside bool
}

var hunkHeader = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(@@+ -\d|\d+(,\d+)?[acd]\d+(,\d+)?$)`)
})

func startsLikeDiff(line []byte) bool {
	return len(line) > 0 && strings.IndexByte(`+- <>\`, line[0]) >= 0
}

// inDiff reports whether the line, at that index, belongs to a hunk of a diff. There
// a line's invisible bytes may be the whole change. A header that was itself asked
// about has CRLF too, so all the output has, and it means nothing.
func (c *Cleaner) inDiff(line []byte, start int) bool {
	p, inside := &c.page, startsLikeDiff(line)
	for at := start; inside; {
		above, inReach := p.lineStart(at - 1)
		if !inReach {
			inside = at < start && p.longest > Reach // a hunk so long that its header is settled
			break
		}
		if p.base+int64(above) < c.diff.after {
			inside = c.diff.inside && startsLikeDiff(p.text[above:at-1])
			break
		}
		if text := p.text[above : at-1]; !startsLikeDiff(text) {
			inside = hunkHeader().Match(text)
			break
		}
		at = above
	}
	c.diff = diffMemo{p.base + int64(start) + 1, inside}
	return inside
}
