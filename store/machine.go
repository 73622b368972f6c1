package store

import (
	"os"
	"strings"
	"sync"
	"time"
)

// ThisMachine names the machine, or container, among those that may share a state
// folder. Its form is "host/digest".
var ThisMachine = sync.OnceValue(func() string {
	host, _ := os.Hostname()
	host, _, _ = strings.Cut(host, ".") // a Mac's domain changes with its network
	id, _ := os.ReadFile("/etc/machine-id")
	return host + "/" + fileName(string(id))
})

// AbandonedAfter is how long another machine's live task and sockets are left
// alone. That machine may never come back to clear them away.
const AbandonedAfter = 30 * 24 * time.Hour

// machineMark is three lower-case letters that begin the name of this machine's run folders.
func machineMark() string {
	return strings.Map(func(digit rune) rune { return 'a' + rune(strings.IndexRune("0123456789abcdef", digit)) }, fileName(ThisMachine())[:3])
}

// isOtherMachines reports whether a run folder's name has another machine's mark. The first
// release's names have no mark, and no lower-case letters.
func isOtherMachines(name string) bool {
	return name[0] >= 'a' && !strings.HasPrefix(name, machineMark())
}
