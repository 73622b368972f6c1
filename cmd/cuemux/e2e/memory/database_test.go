package memory

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"cuemux/cmd/dev/rig"
	"cuemux/store"
)

func lockDatabase(t *testing.T, box *rig.Box) (release func()) {
	t.Helper()
	file, err := store.OpenLocked(t.Context(), database(box), os.O_RDWR)
	must(t, err)
	return func() { store.CloseLocked(file) }
}

func degraded(t *testing.T, c *rig.Client, reason string) {
	t.Helper()
	health := ask(t, c, "zsh_health", nil)
	has(t, health, object{"status": "degraded"})
	contains(t, fmt.Sprint(health["reasons"]), reason)
}

func echoes(t *testing.T, c *rig.Client) {
	t.Helper()
	if reply := c.Zsh("echo hi"); reply.Output != "hi\n" || reply.Fields["exit"] != "0" || reply.Notes != "" {
		t.Errorf("got %+v", reply)
	}
}

func TestWhatAnUnwritableDatabaseMissesIsRecordedLater(t *testing.T) {
	t.Parallel()
	for reason, block := range map[string]func(*testing.T, *rig.Box) (mend func()){
		"locked": lockDatabase,
		"read-only": func(t *testing.T, box *rig.Box) func() {
			must(t, os.Chmod(database(box), 0o400))
			return func() { must(t, os.Chmod(database(box), 0o600)) }
		},
	} {
		t.Run(reason, func(t *testing.T) {
			box := newBox(t)
			timedOutAgo(t, box, "make", time.Minute)
			mend := block(t, box)
			c := box.Serve()
			echoes(t, c)
			refused(t, c, "make")
			degraded(t, c, reason)
			echoes(t, c)

			mend()
			has(t, query(t, c, "echo hi"), object{"observations": 2})
			has(t, ask(t, c, "zsh_health", nil), object{"status": "healthy"})
		})
	}
}

func TestADamagedDatabaseIsSetAside(t *testing.T) {
	t.Parallel()
	for name, damage := range map[string]func([]byte) []byte{
		"garbage":   func([]byte) []byte { return bytes.Repeat([]byte("garbage "), 5000) },
		"truncated": func(sound []byte) []byte { return sound[:4*os.Getpagesize()] },
	} {
		t.Run(name, func(t *testing.T) {
			box := newBox(t)
			timedOutAgo(t, box, "make", time.Minute)
			sound, err := os.ReadFile(database(box))
			must(t, err)
			must(t, os.WriteFile(database(box), damage(sound), 0o600))
			c := box.Serve()
			echoes(t, c)
			degraded(t, c, "damaged")
			has(t, ask(t, c, "zsh_alan_stats", nil), object{"total_observations": 1})

			aside, _ := filepath.Glob(database(box) + ".damaged-*")
			if len(aside) != 1 {
				t.Fatalf("set aside: %v", aside)
			}
			if kept, _ := os.ReadFile(aside[0]); !bytes.Equal(kept, damage(sound)) {
				t.Error("the damaged file was changed")
			}
			must(t, os.Remove(aside[0]))
			has(t, ask(t, c, "zsh_health", nil), object{"status": "healthy"})
		})
	}
}

func TestAnImpossiblePathKeepsTheToolsShapes(t *testing.T) {
	box := newBox(t)
	box.Setenv("ALAN_DB_PATH", box.Home)
	c := box.Serve()
	echoes(t, c)
	degraded(t, c, "ALAN_DB_PATH")
	contains(t, c.Fails("zsh_alan_query", rig.Args{"command": "ls"}), `"known":false`, "not a regular file")
	contains(t, c.Fails("zsh_alan_stats", nil), `"total_observations":0`, "not a regular file")
	for range 3 {
		ends(t, c.Zsh("sleep 500", soon), "TIMEOUT")
	}
	refused(t, c, "sleep 0")
	contains(t, c.Text("zsh_neverhang_reset", nil), "this server only")
	ends(t, c.Zsh("sleep 0"), "COMPLETED")
}

func TestATaskGoesIntoItsOwnServersDatabase(t *testing.T) {
	box := newBox(t)
	usual := box.Serve()
	box.Setenv("ALAN_DB_PATH", "~/new folder/history.db")
	chosen := box.Serve()
	echoes(t, chosen)
	has(t, query(t, usual, "echo hi"), object{"known": false})
	has(t, query(t, chosen, "echo hi"), object{"observations": 1})
	_, err := os.Stat(box.Home + "/new folder/history.db")
	must(t, err)
}

func TestZshToolsDatabaseIsImportedAndNeverChanged(t *testing.T) {
	box := newBox(t)
	path := box.Home + "/alan.db"
	must(t, exec.Command(rig.Need(t, "sqlite3"), path, `
		CREATE TABLE observations (id, command_hash, command_preview, exit_code, duration_ms, timed_out, weight, created_at);
		INSERT INTO observations VALUES ('a', 'hash', 'echo hi', -1, 4, 0, 0.02, strftime('%Y-%m-%dT%H:%M:%f', 'now'))`).Run())
	before, err := os.ReadFile(path)
	must(t, err)
	box.Setenv("ALAN_DB_PATH", path)

	withoutSQLite := box.Command(box.Cuemux, "serve")
	must(t, os.Symlink(rig.Need(t, "zsh"), box.Bin+"/zsh"))
	withoutSQLite.Env = append(withoutSQLite.Env, "PATH="+box.Bin)
	c := box.Connect(withoutSQLite)
	echoes(t, c)
	has(t, query(t, c, "echo hi"), object{"observations": 1})
	has(t, ask(t, c, "zsh_health", nil), object{"status": "healthy"})

	for range 2 {
		has(t, query(t, box.Serve(), "echo hi"), object{"observations": 2, "success_rate": 1})
	}
	if now, _ := os.ReadFile(path); !bytes.Equal(now, before) {
		t.Error("zsh-tool's file was changed")
	}
}
