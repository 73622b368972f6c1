package checkpoint

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"slices"
	"strings"

	"cuemux/store"
)

// node is a path as a scan saw it.
type node struct {
	name string
	State
	stamp stamp
	// racy means that it was written so shortly before the scan that another
	// write could leave the same stamp.
	racy    bool
	ignored bool
	// fresh means that its content is still to be copied. It is not stored.
	fresh bool
	// children are sorted by name.
	children []node
}

// stamp changes whenever a file does. It uses the ctime, which a program cannot set as it can the
// mtime.
type stamp struct {
	inode   uint64
	changed int64
}

func (n *node) child(name string) *node {
	if n == nil {
		return nil
	}
	if i, found := slices.BinarySearchFunc(n.children, name, func(c node, name string) int { return strings.Compare(c.name, name) }); found {
		return &n.children[i]
	}
	return nil
}

func (n *node) each(visit func(*node)) {
	visit(n)
	for i := range n.children {
		n.children[i].each(visit)
	}
}

// index is a project as it was last seen. It is read twice for each command, so
// its format is one that takes no parsing: fixed records, and a checksum.
type index struct {
	root node
	// entries is roughly how many nodes there are, once it has been read.
	entries int
	// forced has an entry for each repository in which something ignored was left out.
	forced map[Path]forcedFiles
}

const (
	indexMagic   = "cuemux index "
	indexVersion = '1'
	// usualEntry is about the size of one node.
	usualEntry = 100
)

const (
	flagUnlisted = 1 << iota
	flagRacy
	flagIgnored
)

var le = binary.LittleEndian

// readIndex returns nil for an index that is missing or damaged.
func readIndex(path string) (*index, error) {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	body, ours := bytes.CutPrefix(data, []byte(indexMagic))
	switch {
	case !ours || len(body) < 5:
		return nil, nil
	case body[0] > indexVersion:
		return nil, fmt.Errorf("%s: %w", path, store.ErrNewer)
	case le.Uint32(body[1:]) != crc32.ChecksumIEEE(body[5:]):
		return nil, nil
	}
	d, read := decoder(body[5:]), &index{entries: len(body) / usualEntry, forced: map[Path]forcedFiles{}}
	d.node(&read.root)
	for range d.number() {
		repository := Path(d.text())
		read.forced[repository] = forcedFiles{stamp{d.number(), int64(d.number())}, d.text()}
	}
	return read, nil
}

func (x *index) write(path string, entries int) error {
	const head = len(indexMagic) + 5
	data := append(make([]byte, 0, head+entries*usualEntry), indexMagic...)
	data = appendNode(append(data, indexVersion, 0, 0, 0, 0), &x.root)
	data = le.AppendUint64(data, uint64(len(x.forced)))
	for repository, files := range x.forced {
		data = appendText(data, string(repository))
		data = le.AppendUint64(le.AppendUint64(data, files.index.inode), uint64(files.index.changed))
		data = appendText(data, files.paths)
	}
	le.PutUint32(data[head-4:], crc32.ChecksumIEEE(data[head:]))
	if err := store.WriteFile(path+".new", data); err != nil {
		_ = os.Remove(path + ".new")
		return err
	}
	return os.Rename(path+".new", path)
}

func appendText(data []byte, text string) []byte {
	return append(le.AppendUint32(data, uint32(len(text))), text...)
}

func appendNode(data []byte, n *node) []byte {
	flag := func(set bool, bit byte) byte {
		if set {
			return bit
		}
		return 0
	}
	data = appendText(data, n.name)
	data = append(data, byte(n.Kind), flag(n.Unlisted, flagUnlisted)|flag(n.racy, flagRacy)|flag(n.ignored, flagIgnored))
	data = le.AppendUint32(le.AppendUint16(data, uint16(n.Mode)), uint32(len(n.children)))
	for _, number := range [...]int64{n.Size, n.Modified, n.stamp.changed, int64(n.stamp.inode)} {
		data = le.AppendUint64(data, uint64(number))
	}
	data = append(data, n.Hash[:]...)
	for i := range n.children {
		data = appendNode(data, &n.children[i])
	}
	return data
}

// decoder is the rest of an index whose checksum was right.
type decoder []byte

func (d *decoder) take(n int) []byte {
	taken := (*d)[:n]
	*d = (*d)[n:]
	return taken
}

func (d *decoder) number() uint64 { return le.Uint64(d.take(8)) }
func (d *decoder) text() string   { return string(d.take(int(le.Uint32(d.take(4))))) }

func (d *decoder) node(n *node) {
	n.name = d.text()
	head := d.take(8)
	n.Kind, n.Mode = Kind(head[0]), uint32(le.Uint16(head[2:]))
	n.Unlisted, n.racy, n.ignored = head[1]&flagUnlisted != 0, head[1]&flagRacy != 0, head[1]&flagIgnored != 0
	n.Size, n.Modified, n.stamp.changed, n.stamp.inode = int64(d.number()), int64(d.number()), int64(d.number()), d.number()
	n.Hash = Hash(d.take(len(n.Hash)))
	n.children = make([]node, le.Uint32(head[4:]))
	for i := range n.children {
		d.node(&n.children[i])
	}
}
