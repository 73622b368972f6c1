package prompts

import (
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestCleaner(t *testing.T) {
	long := strings.Repeat("q", 3*Reach)
	for _, c := range []struct {
		name     string
		width    int
		in, want string
	}{
		{"spacing", 0, "a\tb  \n\n  c", "a\tb  \n\n  c"},
		{"colours", 0, "\x1b[01;31m\x1b[Kred\x1b[m\x1b[K\n", "red\n"},
		{"line ends", 80, "a\r\nb\r\r\n", "a\nb\n"},
		{"redraw", 0, "step 1\rstep 2\rstep 3\n", "step 3\n"},
		{"shorter frame", 0, "downloading 100%\r\x1b[1mdone\n", "done\n"},
		{"final return", 0, "50%\r", "50%"},
		{"cursor up", 0, "top\na 1\nb 1\n\x1b[2Aa 2\nb 2\n\x1b[2A\x1b[2Ka 100\n\x1b[2Kb 3\nend\n", "top\na 100\nb 3\nend\n"},
		{"cursor up over a wrapped line", 10, "keep\r\n0123456789abc\r\n\x1b[2A\x1b[Jnew\r\n", "keep\nnew\n"},
		{"erasing a wrapped line row by row", 10, "keep\r\n0123456789abc\x1b[2K\x1b[1A\x1b[2K\x1b[Gnew", "keep\nnew"},
		{"readline's forced wrap", 10, "0123456789 \rabc\r\n", "0123456789abc\n"},
		{"erase at the margin", 10, "0123456789\x1b[Kabc", "0123456789abc"},
		{"overstrike", 0, "b\bbo\bo _\bu", "bo u"},
		{"titles", 80, "\x1b]0;✳ title\a\x1bkname\x1b\\\x1b]8;;http://x\x1b\\link\x1b]8;;\x1b\\", "link"},
		{"endless string", 0, "a\x1b]oops\nb\n", "a␛]oops\nb\n"},
		{"clear", 80, "before\x1b[H\x1b[2J\x1b[3Jafter", "before\nafter"},
		{"alternate screen left", 80, "a\r\n\x1b[?1049h\x1b[5;5Hmenu\x1b[?1049lb", "a\nb"},
		{"alternate screen shown", 80, "\x1b[?1049h\x1b[2;3Hlow\x1b[Htop", "top\n  low"},
		{"status line", 80, "a\r\n\x1b7\x1b[24;0fProgress: 9%\x1b8b\r\n", "a\nb\n"},
		{"insert and delete", 80, "acxd\x1b[3D\x1b[@b\x1b[C\x1b[P", "abcd"},
		{"repeat", 80, "-\x1b[3b", "----"},
		{"line drawing", 80, "\x1b(0lq\x1b[2bk\x1b(B lqk \x1b)0\x0ex\x0fx", "┌───┐ lqk │x"},
		{"line drawing ends in binary output", 0, "\x1b(0q\xffquick", "─\uFFFDquick"},
		{"padding of a drawn screen", 20, "\x1b[?1049h\x1b[Hone                 \r\ntwo   \x1b[3;1H> \x1b[A\x1b[Bx", "one\ntwo\n> x"},
		{"padding of a menu", 20, "a    \x1b[B\rb    \x1b[A", "a\nb"},
		{"bad bytes", 0, "a\xffb\xe2\x82c\xe2\x82", "a\uFFFDb\uFFFD\uFFFDc\uFFFD\uFFFD"},
		{"separators", 0, "a\x00b\a", "a␀b"},
		{"wide characters", 80, "日本語\x1b[2Dx", "日本x"},
		{"a line too long to redraw", 0, long + "\rx", long + "\nx"},
	} {
		if got := cleanInPieces(t, c.width, c.in, func() int { return len(c.in) }); got != c.want {
			t.Errorf("%s: got %.80q, want %.80q", c.name, got, c.want)
		}
	}
}

// cleanInPieces keeps the text as a log does: by applying each change.
func cleanInPieces(t *testing.T, width int, in string, size func() int) string {
	c := NewCleaner(width)
	var log []byte
	start := 0
	take := func(text []byte, changed, settled int) {
		log = append(log[:start+changed], text[changed:]...)
		if start += settled; !utf8.Valid(text[:settled]) {
			t.Errorf("settled inside a character: %q", text[:settled])
		}
	}
	for len(in) > 0 {
		n := min(len(in), size())
		_, _ = c.Write([]byte(in[:n]))
		c.Settle(take)
		in = in[n:]
	}
	c.Flush()
	c.Settle(take)
	return string(log)
}

func checkSplits(t *testing.T, width int, in string, random *rand.Rand) {
	whole := cleanInPieces(t, width, in, func() int { return len(in) })
	if !utf8.ValidString(whole) || strings.ContainsAny(whole, "\x1b\r\b\a") {
		t.Fatalf("%.200q cleans to %.200q", in, whole)
	}
	for _, most := range []int{1, 7, 5000} {
		if got := cleanInPieces(t, width, in, func() int { return 1 + random.IntN(most) }); got != whole {
			t.Fatalf("width %d, pieces up to %d: %.300q\n got %.300q\nwant %.300q", width, most, in, got, whole)
		}
	}
}

func TestCleaningIgnoresHowBytesAreSplit(t *testing.T) {
	pieces := []string{
		"word ", "日本", "é", "🙂", "\n", "\n", "\r", "\r\n", "\t", "\b", "\xff", "\xe2\x82", "\x00", "\x1b", "\x1b[", "\x1b[31m",
		"\x1b[K", "\x1b[1K", "\x1b[2K", "\x1b[A", "\x1b[900A", "\x1b[2B", "\x1b[5C", "\x1b[3D", "\x1b[G", "\x1b[J", "\x1b[2J",
		"\x1b[3;4H", "\x1b[2P", "\x1b[2@", "\x1b7", "\x1b8", "\x1b[?1049h", "\x1b[?1049l", "\x1b]0;t✳\a", "\x1b[4b",
		"\x1b(0", "\x1b(B", "\x1b)0", "\x0e", "\x0f", "             ",
	}
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 1))
		var in strings.Builder
		for range random.IntN(120) {
			in.WriteString(pieces[random.IntN(len(pieces))])
			if seed%30 == 0 && random.IntN(30) == 0 { // push text out of reach
				in.WriteString(strings.Repeat("é filler line\n"[:3+random.IntN(13)], 1500))
			}
		}
		checkSplits(t, []int{0, 12, 80}[random.IntN(3)], in.String(), random)
	}
}

func FuzzCleaner(f *testing.F) {
	f.Add(uint8(0), "a\rb\x1b[2A\x1b]0;x\a\xe2\x82")
	f.Add(uint8(9), "\x1b[?1049h\x1b[2;3H日本\x1b7\x1b[P\x1b8\x1b[?1049l")
	f.Fuzz(func(t *testing.T, width uint8, in string) {
		checkSplits(t, int(width), in, rand.New(rand.NewPCG(1, 1)))
	})
}

type recorder struct{ shown, answers string }

func (r *recorder) Show(raw []byte) { r.shown += string(raw) }
func (r *recorder) Asked(q Query)   { r.answers += q.Answer(2, 5) }

func TestRelayGetsNoQueryTitleOrClipboardWrite(t *testing.T) {
	c, r := NewCleaner(80), &recorder{}
	c.Relay = r
	_, _ = c.Write([]byte("\x1b[1mhi\x1b[6n\x1b]52;c;eA==\a\x1b]2;t\a\x1b[c\x1b[?1004;2004h\x1b[18t\x1bPtmux;x\x1b\\\x1b]133;B\a> "))
	if r.shown != "\x1b[1mhi\x1b[?2004h> " || r.answers != "\x1b[2;5R\x1b[?1;2c" {
		t.Errorf("shown %q, answered %q", r.shown, r.answers)
	}
	if d := c.Display(); d.Line != "hi> " || !d.BracketedPaste || d.Mark != 'B' {
		t.Errorf("display %+v", d)
	}
}

func TestPrintable(t *testing.T) {
	if got := Printable(" a\x1b[31m\n\tb\u009b and more", 10); got != "a [31m b …" {
		t.Errorf("got %q", got)
	}
}
