package tasks

import (
	"testing"
	"time"
)

func TestOnlyAPlainCountOfMillisecondsIsReadSo(t *testing.T) {
	for given, want := range map[time.Duration]time.Duration{
		0: 0, 2: 2, 1800: 1800, 3000: 3000, 7200: 7200, 18000: 18000, 86400: 86400, 604800: 604800,
		5000: 5, 30000: 30, 120000: 120, 123000: 123, 600000: 600, 3600000: 3600,
	} {
		if got, notes := inSeconds(given * time.Second); got != want*time.Second || (len(notes) > 0) != (given != want) {
			t.Errorf("%d: got %v and %q", given, got, notes)
		}
	}
}
