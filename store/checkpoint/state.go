package checkpoint

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"path"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// Kind is what stands at a path. Sockets, pipes and devices count as Absent.
type Kind uint8

// The kinds. Their numbers are stored.
const (
	Absent Kind = iota
	File
	Link
	Folder
)

// State is what a path holds at one moment.
type State struct {
	Kind Kind   `json:"kind"`
	Mode uint32 `json:"mode,omitempty"`
	// Size counts a file's bytes, or a folder's entries.
	Size int64 `json:"size,omitempty"`
	// Hash names the copy of a file's bytes or a link's target. A file without a
	// copy is known only by its size and by Modified.
	Hash     Hash  `json:"hash,omitzero"`
	Modified int64 `json:"modified,omitempty"`
	// Unlisted marks a folder whose contents are not covered, or only in part.
	Unlisted bool `json:"unlisted,omitempty"`
}

func stateOf(stat *unix.Stat_t) State {
	mode := uint32(stat.Mode) & 0o7777 //nolint:unconvert // it has 16 bits on macOS
	switch stat.Mode & unix.S_IFMT {
	case unix.S_IFREG:
		return State{Kind: File, Mode: mode, Size: stat.Size, Modified: stat.Mtim.Nano()}
	case unix.S_IFLNK:
		return State{Kind: Link, Size: stat.Size, Modified: stat.Mtim.Nano()}
	case unix.S_IFDIR:
		return State{Kind: Folder, Mode: mode, Modified: stat.Mtim.Nano()}
	}
	return State{}
}

func (s State) hasContent() bool { return s.Kind == File || s.Kind == Link }

// held reports whether the state can be brought back in full.
func (s State) held() bool { return !s.Unlisted && (!s.hasContent() || s.Hash != Hash{}) }

func (s State) sameContent(other State) bool {
	switch {
	case s.Kind != other.Kind:
		return false
	case !s.hasContent():
		return true
	case s.held() && other.held():
		return s.Hash == other.Hash
	}
	return s.Size == other.Size && s.Modified == other.Modified
}

func (s State) same(other State) bool { return s.Mode == other.Mode && s.sameContent(other) }

// Hash is a SHA-256.
type Hash [sha256.Size]byte

// MarshalText writes it in hexadecimal.
func (h Hash) MarshalText() ([]byte, error) { return hex.AppendEncode(nil, h[:]), nil }

// UnmarshalText reads what MarshalText wrote.
func (h *Hash) UnmarshalText(text []byte) error {
	if len(text) != 2*len(h) {
		return errors.New("a hash has the wrong length")
	}
	_, err := hex.Decode(h[:], text)
	return err
}

// Path is a file's path, from the project's root unless it is that root. It need not be UTF-8.
type Path string

// MarshalText escapes what JSON would lose.
func (p Path) MarshalText() ([]byte, error) {
	quoted := strconv.Quote(string(p))
	return []byte(quoted[1 : len(quoted)-1]), nil
}

// UnmarshalText reads what MarshalText wrote.
func (p *Path) UnmarshalText(text []byte) error {
	plain, err := strconv.Unquote(`"` + string(text) + `"`)
	*p = Path(plain)
	return err
}

// String is the path for a message: quoted if it could be misread.
func (p Path) String() string {
	if quoted := strconv.Quote(string(p)); len(quoted) != len(p)+2 || strings.ContainsAny(string(p), ",;") {
		return quoted
	}
	return string(p)
}

// top is the root, as a path within it.
const top Path = "."

func (p Path) parent() Path { return Path(path.Dir(string(p))) }
func (p Path) base() string { return path.Base(string(p)) }

func (p Path) join(name string) Path {
	if p == top {
		return Path(name)
	}
	return p + "/" + Path(name)
}

// within reports whether p is folder, or below it.
func (p Path) within(folder Path) bool {
	return folder == top || p == folder || len(p) > len(folder) && p[len(folder)] == '/' && p[:len(folder)] == folder
}

// comparePaths puts a folder's contents right after it.
func comparePaths(a, b Path) int {
	for i := range min(len(a), len(b)) {
		switch {
		case a[i] == b[i]:
		case a[i] == '/':
			return -1
		case b[i] == '/':
			return 1
		default:
			return cmp.Compare(a[i], b[i])
		}
	}
	return cmp.Compare(len(a), len(b))
}
