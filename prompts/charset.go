package prompts

import "unicode/utf8"

// lineDrawing is what the characters from '_' to '~' stand for in DEC's special
// graphics set.
var lineDrawing = []rune(" ◆▒␉␌␍␊°±␤␋┘┐┌└┼⎺⎻─⎼⎽├┤┴┬│≤≥π≠£·")

// charsets follows a terminal's two character sets, so that curses' boxes come
// out as lines and not as "lqqk".
type charsets struct {
	// graphics says for G0 and G1 whether each is the special graphics set.
	graphics [2]bool
	// active is 1 from Shift Out until Shift In.
	active int
}

// translate returns text itself unless the special graphics set is active.
func (c *charsets) translate(text []byte) []byte {
	if !c.graphics[c.active] {
		return text
	}
	var drawn []byte
	for _, r := range string(text) {
		if r == utf8.RuneError { // Binary output must not garble all that follows it.
			*c = charsets{}
		} else if r >= '_' && r <= '~' && c.graphics[c.active] {
			r = lineDrawing[r-'_']
		}
		drawn = utf8.AppendRune(drawn, r)
	}
	return drawn
}
