package proc

import (
	"bytes"
	"encoding/binary"
	"slices"
	"strings"
)

// parseProcArgs reads macOS's KERN_PROCARGS2: the argument count, the
// program's path, NUL padding, the arguments, then the environment and strings
// of the kernel's own. It is built on every system so that tests reach it.
//
// macOS withholds the environment of its own programs, such as /bin/zsh.
func parseProcArgs(data []byte) (args, env []string) {
	if len(data) < 4 {
		return nil, nil
	}
	_, rest, _ := bytes.Cut(data[4:], []byte{0})
	if rest = bytes.TrimLeft(rest, "\x00"); len(rest) == 0 {
		return nil, nil
	}
	words := strings.Split(strings.TrimSuffix(string(rest), "\x00"), "\x00")
	count := min(int(binary.LittleEndian.Uint32(data)), len(words))
	args, env = words[:count], words[count:]
	// A program that sets its title fills the rest of its arguments with NULs.
	for len(env) > 0 && env[0] == "" {
		env = env[1:]
	}
	// The kernel's first strings are wiped at the start, up to ptr_munge.
	ends := func(word string) bool { return word == "" || word == "ptr_munge=" }
	if end := slices.IndexFunc(env, ends); end >= 0 {
		env = env[:end]
	}
	return args, env
}
