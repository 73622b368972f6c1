package prompts

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

func TestDataSurvivesAndRedrawsCollapse(t *testing.T) {
	const meter = "  0     0    0     0    0     0      0      0 --:--:-- --:--:-- --:--:--     0"
	const full = "100     7  100     7    0     0   1234      0 --:--:-- --:--:-- --:--:--  1400"
	const same = ""
	for _, c := range []struct{ name, in, want string }{
		{"swapped columns", "age\r name\n30\r ann\n2\r 1\n50%\r bob\n", same},
		{"rows", "one\rtwo\r\rthree\r", same},
		{"numbered rows", "line 1\rline 2\rline 3\r", same},
		{"numbered rows and a newline", "line 1\rline 2\rline 3\n", same},
		{"rising numbers", "10\r20\r30\n", same},
		{"shares", "ann 10%\rbob 20%\rcy 30%\r", same},
		{"rows and then more", "line 1\rline 2\rdone\n", same},
		{"a table", "1,10%\r2,20%\r3,30%\n", same},
		{"readings", "temp 21\rtemp 19\rtemp 25\n", same},
		{"joined lines", "f1\r f2\r f3\r\n", same},
		{"a value in brackets", "[1.2.3\r]\n", same},
		{"a shell's complaint", "sh: ./x: /bin/sh\r: bad interpreter\n", same},
		{"a last return", "1.2.3\r", same},
		{"a diff", "@@ -1,2 +1,2 @@\n-a\n-b\n+a\r\n+b\r\n", same},
		{"a plain diff", "1c1\n< a\r\n---\n> a\n", same},
		{"a long diff", "@@ -1 +1 @@\n" + strings.Repeat("-some line\n", 9000) + "+a\r\n", same},
		{"a coloured diff", "\x1b[36m@@ -1 +1 @@\x1b[m\n\x1b[32m+a\x1b[m\x1b[41m\r\x1b[m\n b\x1b[m\n", "@@ -1 +1 @@\n+a␍\n b\n"},
		{"CRLF throughout", "@@ -1 +1 @@\r\n- a\r\n+ b\r\n", "@@ -1 +1 @@\n- a\n+ b\n"},
		{"grep's colours", "\x1b[31m\x1b[Ka\x1b[m\x1b[K\r b\n", "a␍ b\n"},

		{"a script", "RED=\"\x1b[31m\"\nUP='\x1b[A'\nOFF=\x1b[0m\necho -e \"a \x1b[1mb\x1b[0m\"\n", same},
		{"a map", "{red: \"\x1b[31m\", off: \"\x1b[0m\"}\n", same},
		{"an escape in a diff", "@@ -1 +1 @@\n-red\n+\x1b[31mred\n", same},
		{"no sequence", "a\x1bb \x1b\n\x1b", same},
		{"colour in quotes", "Starting '\x1b[36mbuild\x1b[39m'\n\x1b[1mk\x1b[m=\"\x1b[2mv\x1b[m\"\n", "Starting 'build'\nk=\"v\"\n"},
		{"binary", "\x00\x01\x02\xff\x03a\rb\x1b[2Ac\b", "␀␁␂�␃a␍b␛[2Ac␈"},

		{"git", "Counting objects:  50% (1/2)\rCounting objects: 100% (2/2)\rCounting objects: 100% (2/2), done.\n", "Counting objects: 100% (2/2), done.\n"},
		{"a rebase", "Rebasing (1/2)\rRebasing (2/2)\rAuto-merging f\n", "Auto-merging f\n"},
		{"curl", "\r" + meter + "\r" + full + "\n", full + "\n"},
		{"curl with its download", "\r" + meter + "{\"a\":1}\r" + full + "\n", "{\"a\":1}\n" + full + "\n"},
		{"rsync", "\r     32,768   3%    0.00kB/s\r  1,048,576 100%  9.00MB/s\n", "  1,048,576 100%  9.00MB/s\n"},
		{"a spinner", "|\r/\r-\r\\\rok\n", "ok\n"},
		{"a wipe", "thinking\r        \rok\n", "ok\n"},
		{"an erase", "alpha\x1b[K\rbeta\r\x1b[Kgamma\n", "gamma\n"},
		{"a counter", "\rseen 9\rseen 10\rseen 11", "seen 11"},
	} {
		want := c.want
		if want == same {
			want = strings.NewReplacer("\r", "␍", "\x1b", "␛").Replace(c.in)
		}
		if got := cleanInPieces(t, 0, c.in, func() int { return len(c.in) }); got != want {
			t.Errorf("%s: got %.200q, want %.200q", c.name, got, want)
		}
		checkSplits(t, 0, c.in, rand.New(rand.NewPCG(1, 1)))
	}
}

func TestManyRowsStayAndManyFramesGo(t *testing.T) {
	var rows, bar strings.Builder
	for i := range 20000 {
		fmt.Fprintf(&rows, "row %d\r", i)
		fmt.Fprintf(&bar, "%d/20000\r", i)
	}
	whole := func() int { return 1 << 20 }
	if got := cleanInPieces(t, 0, rows.String(), whole); strings.NewReplacer("\n", "", "␍", "\r").Replace(got) != rows.String() {
		t.Errorf("%d rows are left", strings.Count(got, "row"))
	}
	if got := cleanInPieces(t, 0, bar.String(), whole); got != "19999/20000" {
		t.Errorf("the bar is %.100q", got)
	}
}

func TestFramesThatStoodForAWhileAreRedraws(t *testing.T) {
	c := NewCleaner(0)
	for _, frame := range []string{"fetch\r", "unpack\r", "link\r", "ready\n"} {
		c.Pause([]byte(frame))
		_, _ = c.Write([]byte(frame))
	}
	if got := c.Text(); got != "ready\n" {
		t.Errorf("got %q", got)
	}
}
