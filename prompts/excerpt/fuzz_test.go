package excerpt

import (
	"regexp"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"
)

// The budget holds for any bytes, and each numbered line of a text is where its number says.
func FuzzChoose(f *testing.F) {
	f.Add("ok 1\nerror: 日本\n  at a.go:3\n--- FAIL: x\n\n", uint8(40), uint16(300), true, false)
	f.Add("\x00\x01\xff é", uint8(200), uint16(90), false, true)
	labelled := regexp.MustCompile(`^(\d+)(?:\+(\d+))?:(.*)\n$`)
	f.Fuzz(func(t *testing.T, piece string, times uint8, budget uint16, failed, onlyCauses bool) {
		log, most := strings.Repeat(piece, 1+int(times)), 1+int(budget)
		x := choose(log, Request{Fit: most, Budget: most, Failed: failed, OnlyCauses: onlyCauses})
		if len(x.Text) > most+1 || x.Bytes < 0 {
			t.Fatalf("%d bytes for %d, and %d left out", len(x.Text), most, x.Bytes)
		}
		if x.Whole || !utf8.ValidString(log) || strings.ContainsFunc(log, func(r rune) bool { return r < ' ' && r != '\n' || r == 0x7f || r == utf8.RuneError }) {
			return
		}
		lines := strings.Split(log, "\n")
		for line := range strings.Lines(x.Text) {
			if found := labelled.FindStringSubmatch(line); found != nil {
				number, _ := strconv.Atoi(found[1])
				if offset, _ := strconv.Atoi(found[2]); strings.HasPrefix(lines[number-1][offset:], found[3]) && utf8.ValidString(line) {
					continue
				}
			}
			if line != gapMark {
				t.Fatalf("%.80q is not in the log", line)
			}
		}
	})
}
