package transcript

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"sync"
	"syscall"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
)

const (
	// lineLimit is the longest line that is parsed. Lines with images come close.
	lineLimit = 32 << 20
	// lookBack is how much of a file's end is read when no offset is known.
	lookBack = 16 << 20
	// firstLookBack is tried first, for the latest turn.
	firstLookBack = 256 << 10
	// exportLookBack stands for lookBack in a format that is read by time.
	exportLookBack = 24 * time.Hour
)

// reader is a tracker with its place in a file.
type reader struct {
	sync.Mutex
	tracker
	// offset is the start of the first line that has not been parsed, and seen the
	// file as it was at the last read.
	offset int64
	seen   os.FileInfo
	// version is that of the database at the last export.
	version string
}

// readers keeps recent readers, so that a poll parses only new lines.
var readers = sync.OnceValue(func() *lru.Cache[string, *reader] {
	cache, _ := lru.New[string, *reader](128)
	return cache
})

// track applies a conversation's events to the tracker, and returns the result.
func track(how format, f file, start tracker) tracker {
	key := fmt.Sprint(f.Path, " ", f.ID, " ", f.Offset, start.prompt, start.since.UnixNano(), start.skip)
	r := &reader{}
	if known, found, _ := readers().PeekOrAdd(key, r); found {
		r = known
		readers().Get(key)
	}
	r.Lock()
	defer r.Unlock()
	switch {
	case r.done:
	case how.export != nil:
		r.readExport(how, f, start)
	default:
		r.readFile(how, f, start)
	}
	return r.tracker
}

func (r *reader) readFile(how format, f file, start tracker) {
	opened, info, err := openRegular(f.Path)
	if err != nil {
		r.tracker, r.seen = start, nil
		return
	}
	defer opened.Close()
	before, size := r.seen, info.Size()
	r.seen = info
	switch {
	case before != nil && os.SameFile(before, info) && size >= before.Size():
		if size > before.Size() {
			r.parse(how, io.NewSectionReader(opened, r.offset, size-r.offset))
		}
	case !start.followsLatest():
		// The file is new to this reader, or the agent has rewritten it.
		r.tracker, r.offset = start, f.Offset
		if before != nil || f.Offset == unknownOffset || f.Offset > size {
			r.offset = max(0, size-lookBack)
		}
		r.parse(how, io.NewSectionReader(opened, r.offset, size-r.offset))
	default:
		for _, reach := range []int64{firstLookBack, lookBack} {
			r.tracker, r.offset = start, max(0, size-reach)
			r.parse(how, io.NewSectionReader(opened, r.offset, size-r.offset))
			if r.asked.kind == prompted || size <= reach {
				break
			}
		}
	}
}

// readExport reads the messages again whenever the database has changed, since
// they are edited in place.
func (r *reader) readExport(how format, f file, start tracker) {
	version := databaseVersion(f.Path)
	if version == r.version {
		return
	}
	since := start.since.Add(-clockSlack)
	if start.since.IsZero() {
		since = f.modified.Add(-exportLookBack)
	}
	r.tracker, r.version = start, version
	r.parse(how, bytes.NewReader(how.export(f, since)))
}

// parse applies whole lines, and leaves a half-written last one for the next read.
func (r *reader) parse(how format, source io.Reader) {
	lines := bufio.NewReaderSize(source, 64<<10)
	for !r.done {
		line, length, whole := readLine(lines)
		if !whole {
			return
		}
		r.offset += length
		if length > lineLimit {
			r.apply(event{kind: damaged})
		} else if len(bytes.TrimSpace(line)) > 0 {
			r.apply(how.parse(line))
		}
	}
}

// readLine returns no more than lineLimit bytes of a line, and its full length.
func readLine(lines *bufio.Reader) (line []byte, length int64, whole bool) {
	for {
		piece, err := lines.ReadSlice('\n')
		if length += int64(len(piece)); length <= lineLimit {
			line = append(line, piece...)
		}
		if err != bufio.ErrBufferFull { //nolint:errorlint // ReadSlice returns it bare
			return line, length, err == nil
		}
	}
}

// openRegular refuses anything but a file. Opening a named pipe would block.
func openRegular(path string) (*os.File, os.FileInfo, error) {
	opened, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, nil, err
	}
	info, err := opened.Stat()
	if err != nil || !info.Mode().IsRegular() {
		_ = opened.Close()
		return nil, nil, os.ErrInvalid
	}
	return opened, info, nil
}

// decodeFirst reads the first JSON value of a file.
func decodeFirst(path string, into any) bool {
	opened, _, err := openRegular(path)
	if err != nil {
		return false
	}
	defer opened.Close()
	var value json.RawMessage
	return json.NewDecoder(io.LimitReader(opened, lineLimit)).Decode(&value) == nil && decode(value, into)
}
