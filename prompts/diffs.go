package prompts

import (
	"strings"

	"cuemux/prompts/lazy"
)

// diffMemo caches the last result of inDiff, so that no line is scanned twice.
type diffMemo struct {
	// after is one past the offset of the line that was tested.
	after  int64
	inside bool
}

var hunkHeader = lazy.Regexp(`^(@@+ -\d|\d+(,\d+)?[acd]\d+(,\d+)?$)`)

func startsLikeDiff(line []byte) bool {
	return len(line) > 0 && strings.IndexByte(`+- <>\`, line[0]) >= 0
}

// inDiff reports whether the line at index start belongs to a hunk of a diff, where a carriage
// return or an escape may be the whole change. A hunk header that ends in CRLF too does not count:
// all the output has such line ends then.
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
