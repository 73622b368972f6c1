package notice

import (
	"os"
	"testing"
	"time"

	"cuemux/store"
)

func TestRepeatsAreDroppedAndBurstsRecognised(t *testing.T) {
	home, start := store.Home(t.TempDir()), time.Now()
	for i, step := range []struct {
		key            string
		second         int
		isNew, isBurst bool
	}{
		{"a", 0, true, false}, {"a", 1, false, false}, {"b", 2, true, false}, {"c", 3, true, false}, {"d", 4, true, false},
		{"e", 5, true, true}, {"f", 40, true, false}, {"a", 500, false, false}, {"a", 700, true, false},
	} {
		isNew, isBurst := record(t.Context(), home, step.key, start.Add(time.Duration(step.second)*time.Second))
		if isNew != step.isNew || isBurst != step.isBurst {
			t.Errorf("step %d: new %v, burst %v", i, isNew, isBurst)
		}
	}
}

func TestAnUnusableLedgerHoldsNoNoticeBack(t *testing.T) {
	const newer = `{"version":2,"sent":[]}`
	for _, text := range []string{"\x00\x00", `{"version":1,"sent":7}`, newer} {
		home := store.Home(t.TempDir())
		if err := store.WriteFile(home.Path(ledgerFile), []byte(text)); err != nil {
			t.Fatal(err)
		}
		if isNew, isBurst := record(t.Context(), home, "a", time.Now()); !isNew || isBurst {
			t.Errorf("with %q: new %v, burst %v", text, isNew, isBurst)
		}
		if after, _ := os.ReadFile(home.Path(ledgerFile)); (string(after) == text) != (text == newer) {
			t.Errorf("%q became %q", text, after)
		}
	}
}
