package proc

import (
	"bytes"
	"encoding/binary"
	"slices"
)

// parseProcArgs reads macOS's KERN_PROCARGS2: the argument count, the
// program's path, NUL padding, the arguments, then the environment up to an
// empty string. It is built on every system so that tests reach it.
func parseProcArgs(data []byte) (args, env []string) {
	if len(data) < 4 {
		return nil, nil
	}
	count := int(binary.LittleEndian.Uint32(data))
	_, rest, _ := bytes.Cut(data[4:], []byte{0})
	words := splitNUL(bytes.TrimLeft(rest, "\x00"))
	if count >= len(words) {
		return words, nil
	}
	args, env = words[:count], words[count:]
	if end := slices.Index(env, ""); end >= 0 {
		env = env[:end]
	}
	return args, env
}
