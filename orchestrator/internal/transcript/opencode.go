package transcript

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
)

// opencode keeps all conversations in one SQLite database. It is read with the
// sqlite3 program, which macOS has; where that is missing, the screen serves.
func init() {
	register("opencode", format{
		home: func(getenv func(string) string) string {
			return filepath.Join(homeIn(".local/share", "XDG_DATA_HOME")(getenv), "opencode")
		},
		find: findOpencode, parse: parseOpencode, export: exportOpencode,
	})
}

const queryLimit = 3 * time.Second

// sessionLists keeps the result of findOpencode's query for each state of the database.
var sessionLists = sync.OnceValue(func() *lru.Cache[string, []byte] {
	cache, _ := lru.New[string, []byte](8)
	return cache
})

func findOpencode(s site) (found []file) {
	database := filepath.Join(s.Home, "opencode.db")
	// A session's own time_updated lags behind its messages.
	sql := fmt.Sprintf(`SELECT json_object('id', id, 'updated',
		max(time_updated, coalesce((SELECT max(time_created) FROM message WHERE session_id = session.id), 0)))
		FROM session WHERE parent_id IS NULL AND directory = %s ORDER BY time_updated DESC LIMIT %d`, sqlText(s.Cwd), recentFiles)
	key := database + databaseVersion(database) + sql
	rows, known := sessionLists().Get(key)
	if !known {
		rows = query(database, sql)
		sessionLists().Add(key, rows)
	}
	for line := range bytes.Lines(rows) {
		var row struct {
			ID      string
			Updated int64
		}
		if decode(line, &row) && row.ID != "" {
			found = append(found, file{Path: database, ID: row.ID, modified: time.UnixMilli(row.Updated)})
		}
	}
	return found
}

// exportOpencode gives each message with its text, and the time at which the one before it ended.
func exportOpencode(f file, since time.Time) []byte {
	return query(f.Path, fmt.Sprintf(`SELECT json_object('message', json_remove(data, '$.summary.diffs'),
		'previous', json(lag(json_object('role', json_extract(data, '$.role'), 'time', json_extract(data, '$.time'))) OVER (ORDER BY time_created, id)),
		'parts', (SELECT json_group_array(json(data)) FROM (SELECT data FROM part WHERE message_id = message.id
			AND json_extract(data, '$.type') = 'text' AND json_extract(data, '$.synthetic') IS NOT 1 ORDER BY id)))
		FROM message WHERE session_id = %s AND time_created >= %d ORDER BY time_created, id`, sqlText(f.ID), since.UnixMilli()))
}

func sqlText(text string) string { return fmt.Sprintf("CAST(x'%x' AS TEXT)", text) }

func query(database, sql string) []byte {
	if _, err := os.Stat(database); err != nil || !filepath.IsAbs(database) {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), queryLimit)
	defer cancel()
	rows, err := exec.CommandContext(ctx, "sqlite3", "-init", os.DevNull, "-batch", "-readonly", "-cmd", ".timeout 1000", database, sql).Output()
	if err != nil {
		return nil
	}
	return rows
}

type opencodeMessage struct {
	Role, Finish string
	// Summary is true for the message that compacts a conversation.
	Summary any
	Time    struct{ Created, Completed int64 }
	Error   *struct {
		Name string
		Data struct {
			Message    string
			StatusCode int
		}
	}
}

func parseOpencode(line []byte) event {
	var r struct {
		Message, Previous opencodeMessage
		Parts             content
	}
	if !decode(line, &r) {
		return event{kind: damaged}
	}
	m, e := r.Message, event{}
	switch {
	case m.Role == "user" && r.Parts.text("") == "", m.Summary == true, m.Role == "assistant" && m.Time.Completed == 0:
		e.kind = acted
	case m.Role == "user":
		wasWorking := r.Previous.Time.Completed == 0 || r.Previous.Time.Completed > m.Time.Created
		e.kind, e.text, e.joins = prompted, r.Parts.text("\n"), wasWorking
	case m.Role != "assistant":
	case m.Error == nil && m.Finish == "", m.Error != nil && m.Error.Name == "MessageAbortedError":
		e.kind, e.outcome = ended, Interrupted
	case m.Error != nil:
		e.kind, e.outcome = ended, Failed
		e.text = strings.TrimPrefix(fmt.Sprint(m.Error.Data.StatusCode, " ", cmp.Or(m.Error.Data.Message, m.Error.Name)), "0 ")
	case m.Finish == "tool-calls":
		e.kind = acted
	default:
		e.kind, e.text = spoke, r.Parts.text("")
	}
	return e
}
