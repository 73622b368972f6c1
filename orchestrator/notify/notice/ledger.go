package notice

import (
	"context"
	"encoding/json"
	"os"
	"slices"
	"time"

	"cuemux/store"
)

const (
	ledgerFile    = "notices.json"
	ledgerVersion = 1
	// remembered is how many notices are kept to recognise repeats, and
	// rememberFor how long. A worker may well ask the same question again later.
	remembered  = 512
	rememberFor = 10 * time.Minute
	// More than burstSize notices within burstTime are a burst.
	burstSize = 4
	burstTime = 30 * time.Second
)

// ledger is what all processes that share a state folder know of recent notices.
type ledger struct {
	Version int     `json:"version"`
	Sent    []entry `json:"sent"`
	// Failure is what went wrong with the latest notice, for doctor.
	Failure string `json:"failure,omitempty"`
}

type entry struct {
	Key string    `json:"key"`
	At  time.Time `json:"at"`
}

// record enters a notice. If the ledger cannot be used, every notice counts as new.
func record(ctx context.Context, home store.Home, key string, now time.Time) (isNew, isBurst bool) {
	isNew = true
	updateLedger(ctx, home, func(l *ledger) {
		l.Sent = slices.DeleteFunc(l.Sent, func(e entry) bool { return now.Sub(e.At).Abs() > rememberFor })
		if slices.ContainsFunc(l.Sent, func(e entry) bool { return e.Key == key }) {
			isNew = false
			return
		}
		isBurst = len(l.Sent) >= burstSize && now.Sub(l.Sent[len(l.Sent)-burstSize].At) < burstTime
		l.Sent = append(l.Sent[max(0, len(l.Sent)+1-remembered):], entry{key, now})
	})
	return isNew, isBurst
}

func recordFailure(ctx context.Context, home store.Home, failure error) {
	updateLedger(ctx, home, func(l *ledger) {
		l.Failure = ""
		if failure != nil {
			l.Failure = failure.Error()
		}
	})
}

// LastFailure returns what went wrong with the latest notice, or "".
func LastFailure(home store.Home) string { return readLedger(home).Failure }

// readLedger takes a damaged file for an empty one.
func readLedger(home store.Home) (l ledger) {
	data, _ := os.ReadFile(home.Path(ledgerFile))
	_ = json.Unmarshal(data, &l)
	return l
}

func updateLedger(ctx context.Context, home store.Home, change func(*ledger)) {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	unlock, err := home.Lock(ctx, ledgerFile)
	if err != nil {
		return
	}
	defer unlock()
	l := readLedger(home)
	if l.Version > ledgerVersion {
		return
	}
	l.Version = ledgerVersion
	change(&l)
	if data, err := json.Marshal(l); err == nil {
		_ = store.WriteFile(home.Path(ledgerFile), data)
	}
}
