package memory

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"cuemux/cmd/dev/rig"
	"cuemux/store"
)

func TestAQueryRightAfterACommandIncludesIt(t *testing.T) {
	box := newBox(t)
	c, other := box.Serve(), box.Serve()
	has(t, query(t, c, "exit 0"), object{"known": false})
	has(t, ask(t, c, "zsh_alan_stats", nil), object{"total_observations": 0, "unique_patterns": 0, "total_weight": 0, "oldest": nil, "newest": nil})

	first := c.Zsh("exit 0")
	has(t, query(t, c, "exit 5"), object{"known": true, "observations": 1, "success_rate": 1, "timeout_rate": 0})
	c.Zsh("exit  7")
	c.Zsh("true")
	other.Poll(first.ID)
	known := query(t, other, "exit 5")
	has(t, known, object{"observations": 2, "success_rate": 0.5})
	if known["weighted_total"].(float64) < 1.99 || known["max_duration_ms"].(float64) < known["avg_duration_ms"].(float64) {
		t.Errorf("got %v", known)
	}
	has(t, ask(t, c, "zsh_alan_stats", nil), object{"total_observations": 3, "unique_patterns": 2})
	health := ask(t, c, "zsh_health", nil)
	has(t, health, object{"status": "healthy"})
	has(t, health["alan"], object{"total_observations": 3})
}

func TestNotesAreRare(t *testing.T) {
	c := newBox(t).Serve()
	for i := 1; i <= 4; i++ {
		if notes := c.Zsh("echo hi").Notes; notes != "" {
			t.Errorf("echo got %s", notes)
		}
		if notes := c.Zsh("false").Notes; (notes == "[A.L.A.N.: this same command has failed 3 times running]") != (i == 3) {
			t.Errorf("failure %d got %q", i, notes)
		}
	}
}

func TestNotesLastOverARestart(t *testing.T) {
	box := newBox(t)
	c := box.Serve()
	ends(t, c.Zsh("sleep 1"), "COMPLETED")
	ends(t, c.Zsh("sleep 500", soon), "TIMEOUT")
	ends(t, c.Zsh("sleep 500", soon), "TIMEOUT")
	c.Close()

	c = box.Serve()
	reply := c.Zsh("sleep 500", rig.Args{"yield_after": 0.1})
	rig.Eventually(t, func() error {
		if reply.Notes += c.Poll(reply.ID, rig.Args{"wait": 0}).Notes; !strings.Contains(reply.Notes, "usually takes") {
			return fmt.Errorf("the notes are %q", reply.Notes)
		}
		return nil
	})
	if strings.Count(reply.Notes, "[A.L.A.N.: this pattern has timed out 67% of the time") != 1 {
		t.Errorf("the notes are %q", reply.Notes)
	}
}

func TestATimeoutAtAPromptIsRememberedAsOne(t *testing.T) {
	c := newBox(t).Serve()
	const command = "printf 'Name: '; read -r name"
	reply := ends(t, c.Zsh(command, rig.Args{"timeout": 3}), "RUNNING")
	contains(t, ends(t, c.Poll(reply.ID), "TIMEOUT").Notes, "waiting for input", "more time would not help")
	contains(t, c.Zsh(command).Notes, "[A.L.A.N.", "waiting for input", "more time would not help")
}

func TestEightServersLoseAndDoubleNothing(t *testing.T) {
	const servers, each = 8, 20
	box := newBox(t)
	var work sync.WaitGroup
	for i := range servers {
		c := box.Serve()
		work.Go(func() {
			for range each {
				if result, err := c.Call(t.Context(), "zsh", rig.Args{"command": fmt.Sprint(": server", i), "yield_after": 60}); err != nil || result.IsError {
					t.Errorf("%v %s", err, result.Text)
				}
				// Each of these records whatever any server has left unrecorded.
				_, _ = c.Call(t.Context(), "zsh_neverhang_status", nil)
			}
		})
	}
	work.Wait()
	c := box.Serve()
	has(t, ask(t, c, "zsh_alan_stats", nil), object{"total_observations": servers * each, "unique_patterns": servers})
	for i := range servers {
		has(t, query(t, c, fmt.Sprint(": server", i)), object{"observations": each, "success_rate": 1})
	}
}

func TestServersKilledWhileRecordingLoseAndDoubleNothing(t *testing.T) {
	const rounds, each = 10, 3
	box := newBox(t)
	for round := range rounds {
		c := box.Serve()
		for range each {
			c.Zsh("true")
		}
		var recording sync.WaitGroup
		recording.Go(func() { _, _ = c.Call(t.Context(), "zsh_health", nil) })
		for range round { // moves the kill through the writes
			_, _ = c.Request(t.Context(), "ping", nil)
		}
		c.Kill()
		recording.Wait()
	}
	health := ask(t, box.Serve(), "zsh_health", nil)
	has(t, health, object{"status": "healthy"})
	has(t, health["alan"], object{"total_observations": rounds * each})
	if left := store.Home(box.State).Tasks(store.Unrecorded); len(left) > 0 {
		t.Errorf("still unrecorded: %v", left)
	}
}

func TestSecretsAndOutputStayOutOfTheDatabaseAndWindowNames(t *testing.T) {
	t.Parallel()
	box := rig.New(t)
	c := box.Serve()
	ends(t, c.Zsh("TOKEN=hunter2 sleep 500 $(echo printed | tr a-z A-Z >&2)", soon), "TIMEOUT")
	status := c.Text("zsh_neverhang_status", nil)
	contains(t, status, "TOKEN=*** sleep N")
	seen := status + box.Tmux("list-windows", "-a", "-F", "#{window_name}")
	files, _ := filepath.Glob(database(box) + "*")
	for _, file := range files {
		data, err := os.ReadFile(file)
		must(t, err)
		seen += string(data)
	}
	if len(files) == 0 || strings.Contains(seen, "hunter2") || strings.Contains(seen, "PRINTED") {
		t.Errorf("the secret or the output is in a window's name or in %v", files)
	}
}
