package history

import (
	"encoding/binary"
	"io"

	"go.etcd.io/bbolt"
)

// bbolt's layout. A page's header has its id (8 bytes), kind (2), number of
// elements (2) and number of further pages (4).
const (
	headerSize, elementSize, bucketSize = 16, 16, 16
	branchKind, leafKind                = 1, 2
)

var order = binary.NativeEndian

// endless finds the damage at which bbolt does not panic, but takes memory
// without end: a tree that leads back into itself, or a page or value of gigabytes.
func endless(tx *bbolt.Tx, file io.ReaderAt) bool {
	size := uint64(tx.DB().Info().PageSize)
	w := pageWalk{file: file, size: size, pages: uint64(tx.Size()) / size, seen: map[uint64]bool{}}
	if !w.sound(uint64(tx.Cursor().Bucket().Root())) {
		return true
	}
	// The list of free pages is in no tree, and only a write frees it.
	id := uint64(0)
	for ; tx.Writable() && id < w.pages; id++ {
		if page, _ := tx.Page(int(id)); page != nil && page.Type != "free" {
			id += uint64(page.OverflowCount)
		}
	}
	return id > w.pages
}

type pageWalk struct {
	file        io.ReaderAt
	size, pages uint64
	seen        map[uint64]bool
}

// sound checks the tree under a page.
func (w pageWalk) sound(id uint64) bool {
	if w.seen[id] || id >= w.pages {
		return false
	}
	w.seen[id] = true
	page := w.read(id, 1)
	if more := uint64(order.Uint32(page[12:])); id+more >= w.pages {
		return false
	} else if more > 0 {
		page = w.read(id, 1+more)
	}
	return w.soundPage(page)
}

// soundPage panics at an element beyond the page, which counts as damage too.
func (w pageWalk) soundPage(page []byte) bool {
	kind, count := order.Uint16(page[8:]), int(order.Uint16(page[10:]))
	sound := kind == leafKind || kind == branchKind && count > 0
	for i := 0; sound && i < count; i++ {
		element := page[headerSize+i*elementSize:]
		field := func(n int) uint64 { return uint64(order.Uint32(element[4*n:])) }
		if kind == branchKind { // the key's offset and length, and the child
			sound = field(0)+field(1) <= uint64(len(element)) && w.sound(order.Uint64(element[8:]))
			continue
		}
		// Flags, the key's offset and length, and the value's length.
		value := element[field(1)+field(2):]
		isBucket := field(0)&1 != 0
		sound = field(3) <= uint64(len(value)) && (!isBucket || w.soundBucket(value[:field(3)]))
	}
	return sound
}

// soundBucket takes a bucket's root. That of a small one is 0, and its page follows.
func (w pageWalk) soundBucket(value []byte) bool {
	if root := order.Uint64(value); root != 0 {
		return w.sound(root)
	}
	return order.Uint16(value[bucketSize+8:]) == leafKind && w.soundPage(value[bucketSize:])
}

func (w pageWalk) read(id, pages uint64) []byte {
	data := make([]byte, pages*w.size)
	_, _ = w.file.ReadAt(data, int64(id*w.size)) // zeros are no sound page
	return data
}
