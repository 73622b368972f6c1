package conductor

import (
	"testing"
	"time"
)

func TestAQuestionKeepsItsIDUntilItIsAskedAgain(t *testing.T) {
	var log questionLog
	narrow, wide := [2]int{80, 24}, [2]int{120, 24}
	for i, step := range []struct {
		why    string
		second int64
		// A zero asking is a tab that does not ask.
		asking
		want string
	}{
		{"the first", 1, asking{Digest: "a", Place: "top", Size: narrow}, "a"},
		{"a screen half drawn", 2, asking{Digest: "half", Place: "top", Size: narrow}, "half-1"},
		{"the same, drawn whole", 3, asking{Digest: "a", Place: "top", Size: narrow}, "a"},
		{"a resize", 4, asking{Digest: "a", Place: "moved", Size: wide}, "a"},
		{"further down", 5, asking{Digest: "a", Place: "below", Size: wide}, "a-2"},
		{"an old snapshot without it", 4, asking{}, ""},
		{"an old snapshot with it", 4, asking{Digest: "a", Place: "moved", Size: wide}, "a-2"},
		{"still open", 6, asking{Digest: "a", Place: "below", Size: wide}, "a-2"},
		{"answered", 7, asking{}, ""},
		{"again, in the same place", 8, asking{Digest: "a", Place: "below", Size: wide}, "a-3"},
	} {
		if at := time.Unix(step.second, 0); step.Digest == "" {
			log.end(at)
		} else if got, _ := log.see(step.asking, at); got.id() != step.want {
			t.Errorf("step %d, %s: got %s, want %s", i, step.why, got.id(), step.want)
		}
	}
}
