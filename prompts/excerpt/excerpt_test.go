package excerpt

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"cuemux/prompts"
)

var failure = Request{Fit: 30000, Budget: 15000, Failed: true}

func choose(text string, request Request) Excerpt { return Choose(Lines([]byte(text)), request) }

func repeat(count int, format string) string {
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, format, i)
	}
	return text.String()
}

// prose returns lines that neither fail nor repeat.
func prose(random *rand.Rand, count int) string {
	var text strings.Builder
	for range count {
		for range 8 {
			for range 3 + random.IntN(5) {
				text.WriteByte("ghijkmpqvwxyz"[random.IntN(13)])
			}
			text.WriteByte(' ')
		}
		text.WriteByte('\n')
	}
	return text.String()
}

func holds(t *testing.T, x Excerpt, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(x.Text, part) {
			t.Errorf("%q is not in %.2000q", part, x.Text)
		}
	}
}

func TestSigns(t *testing.T) {
	for text, want := range map[string]sign{
		"--- FAIL: TestLogin (0.01s)":              verdict,
		"error[E0308]: mismatched types":           strong,
		"src/a.ts(3,7): error TS2322: Type":        strong,
		"TypeError: x is not a function":           strong,
		"make: *** [Makefile:2: all] Error 1":      plain,
		"./main.go:7:2: declared and not used: x":  plain,
		"sh: 1: tsc: not found":                    faint,
		"a.c:3:1: warning: this may fail":          faint,
		"12 passed, 0 failed":                      none,
		"Failures: 0, Errors: 0":                   none,
		"Compiling quick-error v1.2.3":             none,
		"copying lib/errors.py to test_error_path": none,
	} {
		if got := signOf(text); got != want {
			t.Errorf("%q: got %d, want %d", text, got, want)
		}
	}
}

func TestPassingTestsGiveWay(t *testing.T) {
	passes := repeat(200, "=== RUN   TestCase%[1]d\n    a_test.go:1: error: as it should\n--- PASS: TestCase%[1]d (0.00s)\n")
	x := choose(passes+"=== RUN   TestSum\n    sum_test.go:9: got 3,\n        want 4\n--- FAIL: TestSum (0.00s)\n"+passes+"FAIL\n", failure)
	holds(t, x, "602:    sum_test.go:9: got 3,\n603:        want 4\n604:--- FAIL")
	if len(x.Text) > 1000 || x.Next.Number != 604 || x.Passing < 1180 {
		t.Errorf("%d bytes, without %s, and on at %d", len(x.Text), x.Reasons(), x.Next.Number)
	}
}

func TestTheFirstOfManyErrorsIsShown(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	log := prose(random, 500) + "a.c:1:1: error: the first\n    1 | itn x;\n"
	for line := range strings.Lines(prose(random, 2000)) {
		log += "b.c:2:2: error: " + line
	}
	holds(t, choose(log, failure), "error: the first", "itn x;")
}

func TestASuccessIsItsStartAndEnd(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 1))
	x := choose("first\n"+prose(random, 500)+"Error: only quoted\n"+prose(random, 500)+"last\n", Request{Fit: 30000, Budget: 5000})
	holds(t, x, "1:first\n", "1003:last\n")
	if strings.Count(x.Text, gapMark) != 1 || strings.Contains(x.Text, "Error") || len(x.Text) < 4500 {
		t.Errorf("got %s", x.Text)
	}
}

func TestWhatAPassingRunPrintedGivesWay(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 1))
	before, after := prose(random, 500), strings.ReplaceAll(prose(random, 900), "\n", "ERROR: harmless, after 1.5s\n")
	request := failure
	request.Passed = NewBaseline(Lines([]byte(before + "widgets: 4\n" + after)))
	x := choose(before+"widgets: 3\n"+strings.ReplaceAll(after, "1.5s", "12.25s"), request)
	holds(t, x, "501:widgets: 3\n")
	if x.AsBefore < 1300 {
		t.Errorf("without %s", x.Reasons())
	}
}

func TestBinaryDataIsNamed(t *testing.T) {
	clean := func(raw string) string {
		c := prompts.NewCleaner(0)
		_, _ = c.Write([]byte(raw))
		c.Flush()
		return c.Text()
	}
	data := make([]byte, 20000)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	x := choose(clean("start\n\x00\x01\x02\x03\x04"+string(data)+"\x00end\nlast\n"), failure)
	if !regexp.MustCompile(`^start\n\[binary output: 20006 bytes, starting ␀␁.{30}…\]\nend\nlast\n$`).MatchString(x.Text) {
		t.Errorf("got %.300q", x.Text)
	}
	holds(t, choose(clean(strings.Repeat("\x00", 999)), failure), "binary output: 999 bytes")
	for _, raw := range []string{repeat(300, "./f%d\x00") + "\n", repeat(300, "caf\xe9 \xe0 %d\n")} {
		if text := clean(raw); choose(text, failure).Text != text {
			t.Errorf("%.30q is taken for binary", raw)
		}
	}
}

func TestEveryLineIsVerbatimAndTheBudgetHolds(t *testing.T) {
	pieces := []string{"\n", "\n", "\n  ", "word ", "日本", "error: ", "--- FAIL", "ok x\n", "12", "…", strings.Repeat("é", 900)}
	labelled := regexp.MustCompile(`^(\d+)(?:\+(\d+))?:(.*)\n$`)
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 4))
		var log strings.Builder
		for range random.IntN(600) {
			log.WriteString(pieces[random.IntN(len(pieces))])
		}
		budget := 1 + random.IntN(1<<random.IntN(15))
		x, lines := choose(log.String(), Request{Fit: budget, Budget: budget, Failed: seed%2 == 0}), strings.Split(log.String(), "\n")
		if x.Whole {
			if strings.TrimSuffix(x.Text, "\n") != strings.TrimSuffix(log.String(), "\n") {
				t.Fatalf("seed %d: the whole is %q", seed, x.Text)
			}
			continue
		}
		if len(x.Text) > budget || !utf8.ValidString(x.Text) {
			t.Fatalf("seed %d: %d bytes for %d", seed, len(x.Text), budget)
		}
		for line := range strings.Lines(x.Text) {
			if found := labelled.FindStringSubmatch(line); found != nil {
				number, _ := strconv.Atoi(found[1])
				if offset, _ := strconv.Atoi(found[2]); strings.HasPrefix(lines[number-1][offset:], found[3]) {
					continue
				}
			}
			if line != gapMark {
				t.Fatalf("seed %d: %.80q is not in the log", seed, line)
			}
		}
	}
}

func TestMemoryDoesNotGrowWithTheLog(t *testing.T) {
	const lines = 600_000 // 30 MB
	var peak uint64
	random := rand.New(rand.NewPCG(5, 1))
	filler := bytes.Split([]byte(prose(random, 1000)), []byte("\n"))
	x := Choose(func(yield func(Line) bool) {
		for number := int64(1); number <= lines; number++ {
			text := filler[number%1000]
			if number == lines/2 {
				text = []byte("--- FAIL: TestInTheMiddle")
			} else if number%7 == 0 {
				text = fmt.Appendf(nil, "it failed for %s %s", filler[random.IntN(1000)][:9], filler[random.IntN(1000)][:9])
			}
			if number%100_000 == 0 {
				var stats runtime.MemStats
				runtime.GC()
				runtime.ReadMemStats(&stats)
				peak = max(peak, stats.HeapAlloc)
			}
			yield(Line{Number: number, Text: text})
		}
	}, failure)
	holds(t, x, "300000:--- FAIL: TestInTheMiddle")
	if peak > 16<<20 {
		t.Errorf("%d MB are in use", peak>>20)
	}
}
