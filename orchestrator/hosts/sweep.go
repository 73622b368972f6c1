package hosts

import (
	"os"
	"path/filepath"
	"time"

	"cuemux/prompts/lazy"
	"cuemux/store"
)

// copyPath matches where bootstrap.sh puts a binary.
var copyPath = lazy.Regexp(`/cuemux/bin/[0-9a-f]{16}/cuemux$`)

// sweep removes the journals of clients that never came back, and the copies of
// cuemux that no link has started for a month.
func sweep(home store.Home, program string) {
	const day = 24 * time.Hour
	removeOlder(home.Path("links"), 7*day)
	if copyPath().MatchString(program) {
		folder := filepath.Dir(program)
		_ = os.Chtimes(folder, time.Now(), time.Now())
		removeOlder(filepath.Dir(folder), 30*day)
	}
}

func removeOlder(folder string, age time.Duration) {
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		path := filepath.Join(folder, entry.Name())
		isOurs := !entry.IsDir() || copyPath().MatchString(path+"/cuemux")
		if info, err := entry.Info(); err == nil && isOurs && time.Since(info.ModTime()) > age {
			_ = os.RemoveAll(path)
		}
	}
}
