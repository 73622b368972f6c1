// Package entry is what runs first inside a sandbox. It imports only the standard
// library, so that Go initialises it before any other library.
package entry

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"
)

// Mode is the first argument that makes the binary a sandbox's entry point.
const Mode = "__confined"

// The second argument says what the entry point does.
const (
	// Become replaces this process with the command.
	Become = "become"
	// Announce sends Started, and then does as Become.
	Announce = "announce"
	// Keep starts the command as a child, and stays until all that it started has ended.
	Keep = "keep"
	// Hold keeps a group's namespaces alive.
	Hold = "hold"
)

// Name is the process name of a keeper and of a holder.
const Name = "cuemux-sandbox"

// The descriptors that the entry point gets.
const (
	// LinkFd is a socket that carries each Message.
	LinkFd = 3 + iota
	// BinaryFd is this program.
	BinaryFd
	// UsersFd, ProcessesFd and NetworkFd are the namespaces of a keeper's group.
	UsersFd
	ProcessesFd
	NetworkFd
)

// leaseFd is the file that a holder waits to lock.
const leaseFd = UsersFd

// The command is passed in numbered variables with these prefixes. It is not in the arguments,
// where `pgrep -f` would mistake the sandbox's own processes for it.
const (
	// WordPrefix is for the command's folder and path, and then its argv.
	WordPrefix = "CUEMUX_WORD_"
	// EnvPrefix is for its environment.
	EnvPrefix = "CUEMUX_CONFINED_"
)

// cannotStart is the exit code, as in a shell, for a command that did not start.
const cannotStart = 126

// Enter runs inside the sandbox, and returns an exit code.
func Enter(args []string) int {
	if len(args) == 1 && args[0] == Hold {
		return hold()
	}
	words := carried(WordPrefix)
	if len(args) != 1 || len(words) < 3 {
		fmt.Fprintln(os.Stderr, "cuemux: only a runner starts", Mode)
		return 2
	}
	job, dir, path, argv := args[0], words[0], words[1], words[2:]
	// Codex moves to its own folder, and bubblewrap to the home folder if it cannot see this one.
	err := os.Chdir(dir)
	switch {
	case err != nil:
	case job == Keep:
		err = keep(path, argv, commandEnv())
	case job == Announce:
		link := os.NewFile(LinkFd, "link")
		_ = Message{Verb: Started}.Send(link)
		link.Close()
		fallthrough
	default:
		err = syscall.Exec(path, argv, commandEnv())
	}
	if err != nil {
		fmt.Fprintf(os.Stderr, "cuemux: %s cannot be started in the sandbox: %v\n", path, err)
		return cannotStart
	}
	return 0
}

// carried returns the values of the variables with a prefix, in order.
func carried(prefix string) (values []string) {
	for {
		value, found := os.LookupEnv(prefix + strconv.Itoa(len(values)))
		if !found {
			return values
		}
		values = append(values, value)
	}
}

// commandEnv returns the command's own variables, and those by which Codex tells
// a program about its sandbox and about the proxy that leads out of it.
func commandEnv() []string {
	env := carried(EnvPrefix)
	for _, added := range os.Environ() {
		if name, _, _ := strings.Cut(added, "="); strings.HasPrefix(name, "CODEX_SANDBOX") || strings.Contains(strings.ToUpper(name), "PROXY") {
			env = append(slices.DeleteFunc(env, func(own string) bool { return strings.HasPrefix(own, name+"=") }), added)
		}
	}
	return env
}
