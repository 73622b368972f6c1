package confine

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// watcher reports changes in folders, by inotify.
type watcher struct {
	events  *os.File
	folders map[uint32]string
	buffer  []byte
}

// newWatcher leaves out the folders that do not exist or cannot be read.
func newWatcher(folders []string) (*watcher, error) {
	fd, err := unix.InotifyInit1(unix.IN_CLOEXEC | unix.IN_NONBLOCK)
	if err != nil {
		return nil, fmt.Errorf("protected files cannot be watched (%w); raise the sysctl fs.inotify.max_user_instances", err)
	}
	w := &watcher{events: os.NewFile(uintptr(fd), "inotify"), folders: map[uint32]string{}, buffer: make([]byte, 16<<10)}
	for _, dir := range folders {
		id, err := unix.InotifyAddWatch(fd, dir, unix.IN_ONLYDIR|unix.IN_CREATE|unix.IN_MOVE|unix.IN_DELETE|unix.IN_CLOSE_WRITE)
		if errors.Is(err, unix.ENOSPC) {
			w.close()
			return nil, errors.New("protected files cannot be watched; raise the sysctl fs.inotify.max_user_watches")
		} else if err == nil {
			w.folders[uint32(id)] = dir
		}
	}
	return w, nil
}

// next waits for changes. It fails once the watcher is closed.
func (w *watcher) next() (changes []change, err error) {
	n, err := w.events.Read(w.buffer)
	for rest := w.buffer[:n]; len(rest) >= unix.SizeofInotifyEvent; {
		var event unix.InotifyEvent
		size, _ := binary.Decode(rest, binary.NativeEndian, &event)
		name := bytes.TrimRight(rest[size:size+int(event.Len)], "\x00")
		rest = rest[size+int(event.Len):]
		path := filepath.Join(w.folders[uint32(event.Wd)], string(name))
		switch {
		case event.Mask&unix.IN_Q_OVERFLOW != 0:
			changes = append(changes, change{})
		case event.Mask&(unix.IN_CREATE|unix.IN_MOVED_TO) != 0:
			changes = append(changes, change{path, appeared})
		case event.Mask&(unix.IN_DELETE|unix.IN_MOVED_FROM) != 0:
			changes = append(changes, change{path, vanished})
		case event.Mask&unix.IN_CLOSE_WRITE != 0:
			changes = append(changes, change{path, written})
		}
	}
	return changes, err
}

func (w *watcher) close() { w.events.Close() }
