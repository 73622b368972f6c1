package dashboard

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/charmbracelet/x/ansi"

	"cuemux/orchestrator/api"
	"cuemux/prompts"
	"cuemux/store"
)

func TestEveryScreenFitsAndShowsTheSelection(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	words := func() string {
		return strings.Repeat([]string{"make ", "漢字", "é"}[random.IntN(3)], random.IntN(40))
	}
	for range 300 {
		m := &model{feed: &feed{Options: Options{Project: "/" + words(), FirstWindow: random.IntN(2) == 0}}}
		for i := range 1 + random.IntN(30) {
			task := api.Summary{ID: api.Ref(fmt.Sprint(i)), Command: words(), Description: words(), Elapsed: time.Duration(random.Int64N(1 << 48))}
			if task.Live = random.IntN(2) == 0; !task.Live {
				task.Result = &store.Result{ExitCode: random.IntN(2)}
			} else if random.IntN(3) == 0 {
				task.Waiting = prompts.Password
			}
			m.tasks = append(m.tasks, taskRow(task, time.Duration(random.Int64N(1<<36)), false))
		}
		m.rows, m.preview = merged(m.tasks, nil), preview{m.tasks[0], printableLines(words() + "\n\t\x1b[2J\r" + words())}
		for range 5 {
			m.width, m.height = 6+random.IntN(220), 4+random.IntN(60)
			m.move(random.IntN(21) - 10)
			screen := m.draw()
			lines := strings.Split(screen, "\n")
			if len(lines) != m.height || strings.Count(screen, "▌") != 1 || strings.Contains(screen, "\x1b[2J") {
				t.Fatalf("at %dx%d:\n%s", m.width, m.height, screen)
			}
			for _, line := range lines {
				if ansi.StringWidth(line) > m.width {
					t.Fatalf("wider than %d: %q", m.width, line)
				}
			}
		}
	}
}
