package dashboard

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/charmbracelet/x/ansi"

	"cuemux/orchestrator/api"
	"cuemux/store"
)

func TestTheTranscriptFitsStaysSmallAndKeepsItsPlace(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	words := func() string {
		return strings.Repeat([]string{"make ", "漢字", "x\n"}[random.IntN(3)], random.IntN(60))
	}
	keys := strings.Fields("up down pgup pgup pgdown left right e g f")
	m := &model{feed: &feed{}, transcript: &transcript{}}
	started := time.Now()
	for round := range 400 {
		var rows []row
		read := outputs{}
		for i := range 1 + random.IntN(12) {
			started = started.Add(time.Second)
			task := api.Summary{ID: api.Ref(fmt.Sprint(round, "-", i)), Command: strings.ReplaceAll(words(), "\n", ""), Started: started}
			task.Result = &store.Result{ExitCode: random.IntN(2)}
			rows, read[string(task.ID)] = append(rows, taskRow(task, 0, false)), &output{lines: printableLines(words())}
		}
		before := m.transcript.place
		m.transcript.take(rows)
		m.transcript.takeOutputs(read)
		if before != nil && (m.transcript.place != before || m.transcript.index(before.of) < 0) || len(m.transcript.entries) > 3*reach {
			t.Fatalf("round %d: new commands have moved the view, or %d are held", round, len(m.transcript.entries))
		}
		m.width, m.height = 3+random.IntN(120), 4+random.IntN(40)
		m.press(keys[random.IntN(len(keys))])
		lines := strings.Split(m.draw(), "\n")
		if len(lines) != m.height {
			t.Fatalf("%d lines at %dx%d", len(lines), m.width, m.height)
		}
		for _, line := range lines {
			if ansi.StringWidth(line) > m.width {
				t.Fatalf("wider than %d: %q", m.width, line)
			}
		}
	}
}
