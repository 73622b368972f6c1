package store

import (
	"crypto/rand"
	"encoding/hex"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"
	"syscall"
	"time"
)

// Record says what a task runs and where.
type Record struct {
	ID      string `json:"id"`
	Project string `json:"project"`
	// Command is cut when Long; Task.Command has it whole.
	Command     string    `json:"command"`
	Long        bool      `json:"long,omitempty"`
	Description string    `json:"description,omitempty"`
	Dir         string    `json:"dir"`
	Session     string    `json:"session,omitempty"`
	PTY         bool      `json:"pty,omitempty"`
	Started     time.Time `json:"started"`
	// Timeout, unless 0, is the time to the task's deadline. StuckAfter, unless 0,
	// ends it after so long with no sign of life. A background task has neither.
	Timeout    time.Duration `json:"timeout_ns"`
	StuckAfter time.Duration `json:"stuck_after_ns,omitempty"`
	// Database is where the outcome is to be recorded, if not in the default place.
	Database string `json:"database,omitempty"`
	Runner   Runner `json:"runner"`
	// Machine is the [ThisMachine] of the runner. The first release left it empty.
	Machine string `json:"machine,omitempty"`
	// Sandbox is the mode of the sandbox that the command runs in, if any.
	Sandbox string `json:"sandbox,omitempty"`
	// Agent names the client that ran the command, if no person did.
	Agent string `json:"agent,omitempty"`
	// PersonOnly means that only a person may type into the task, as at a sign-in.
	PersonOnly bool `json:"person_only,omitempty"`
	// ClientShell means that it came from the client's own shell tool, which shows its output.
	ClientShell bool `json:"client_shell,omitempty"`
	// Yielded means that `cuemux run --yield` started it, so its caller reads it from the command line.
	Yielded bool `json:"yielded,omitempty"`
	// NoWake means that the task's events start no turn in the client.
	NoWake bool `json:"no_wake,omitempty"`
	// DefaultTimeout means that the caller did not choose Timeout.
	DefaultTimeout bool `json:"default_timeout,omitempty"`
	// Filter is set if the input of the command's final filter is kept.
	Filter *Filter `json:"filter,omitempty"`
}

// Runner says how to reach the process that runs a task.
type Runner struct {
	Process Process `json:"process"`
	Socket  string  `json:"socket"`
	// Pane is empty on the direct pty. TmuxSocket is its server's.
	Pane       string `json:"pane,omitempty"`
	TmuxSocket string `json:"tmux_socket,omitempty"`
}

// Process identifies a process even after its pid is reused. It converts to and from
// proc.Identity.
type Process struct {
	PID     int    `json:"pid"`
	Started uint64 `json:"started"`
	Boot    string `json:"boot"`
}

// State is how far a task has come.
type State string

// The states. Failed means that cuemux, not the command, went wrong.
const (
	Running   State = "running"
	Completed State = "completed"
	TimedOut  State = "timeout"
	Killed    State = "killed"
	Failed    State = "error"
)

// Result says how a task ended.
type Result struct {
	State State     `json:"state"`
	Ended time.Time `json:"ended"`
	// ExitCode is the shell's, or 128+n for signal n. It is unknown when Failed.
	ExitCode int `json:"exit_code"`
	// Signal names the signal, such as SIGSEGV, of which the shell or its last command died.
	Signal string `json:"signal,omitempty"`
	// Pipestatus is set when a stage of the last pipeline is known to have failed.
	Pipestatus []int `json:"pipestatus,omitempty"`
	// Dir is the folder in which the shell ended, if that is known and is not the one in which it began.
	Dir string `json:"dir,omitempty"`
	// Waiting is the kind of prompt at which the task timed out or was killed.
	Waiting string `json:"waiting,omitempty"`
	// Reason tells what the state alone does not.
	Reason string `json:"reason,omitempty"`
	// Stuck means that it timed out by the record's StuckAfter.
	Stuck bool `json:"stuck,omitempty"`
	// Delayed is how long the start waited for an approval.
	Delayed time.Duration `json:"delayed_ns,omitempty"`
}

// Took returns how long the command ran.
func (r Result) Took(record Record) time.Duration {
	return max(0, r.Ended.Sub(record.Started)-r.Delayed)
}

// Task is a task's folder.
type Task struct {
	Home Home
	ID   string
}

const idLength = 8

// NewTask picks an id that no task has. It creates nothing.
func (h Home) NewTask() Task {
	for {
		var id [idLength / 2]byte
		_, _ = rand.Read(id[:])
		if task := (Task{h, hex.EncodeToString(id[:])}); !task.exists() {
			return task
		}
	}
}

// Find returns the tasks whose id starts with prefix.
func (h Home) Find(prefix string) []Task {
	if strings.Trim(prefix, "0123456789abcdef") != "" || len(prefix) > idLength {
		return nil
	}
	if len(prefix) == idLength {
		if task := (Task{h, prefix}); task.exists() {
			return []Task{task}
		}
		return nil
	}
	return h.tasksIn(h.Path("tasks"), prefix)
}

func (h Home) tasksIn(dir, prefix string) []Task {
	var tasks []Task
	for _, name := range names(dir) {
		if len(name) == idLength && strings.HasPrefix(name, prefix) {
			tasks = append(tasks, Task{h, name})
		}
	}
	return tasks
}

// names lists a folder, unsorted. One that cannot be read is empty.
func names(dir string) []string {
	f, err := os.Open(dir)
	if err != nil {
		return nil
	}
	defer f.Close()
	found, _ := f.Readdirnames(-1)
	return found
}

func (t Task) dir() string             { return t.Home.Path("tasks", t.ID) }
func (t Task) path(name string) string { return t.dir() + "/" + name }

// openInFolder opens or creates a file. Unlike OpenFile, it does not bring back the folder of a task that was removed.
func (t Task) openInFolder(name string) (*os.File, error) {
	f, err := os.OpenFile(t.path(name), os.O_RDWR|os.O_CREATE, 0o600)
	if err == nil {
		_ = f.Chmod(0o600)
	}
	return f, err
}

func (t Task) exists() bool {
	_, err := os.Lstat(t.dir())
	return err == nil
}

// Intact reports whether the record is on disk, as it is not once somebody has
// deleted the state folder.
func (t Task) Intact() bool {
	_, err := os.Lstat(t.path("task.json"))
	return err == nil
}

// Removed reports whether the task's folder is gone while the folder of all tasks
// is there, as after a sweep.
func (t Task) Removed() bool { return !t.exists() && !modified(t.Home.Path("tasks")).IsZero() }

// SetCommand puts a command into the record, or the start of a long one.
func (r *Record) SetCommand(command string) {
	const most = 2000
	if r.Command, r.Long = command, len(command) > most; r.Long {
		r.Command = strings.ToValidUTF8(strings.Clone(command[:most]), "") + "…"
	}
}

// Create writes a new task's folder, and only then lists the task.
func (t Task) Create(record Record, command string) error {
	data, err := encode(record)
	if err == nil {
		err = MakeDir(t.dir())
	}
	if err == nil {
		err = WriteFile(t.path("task.json"), data)
	}
	if err == nil && record.Long {
		err = WriteFile(t.path("command"), []byte(command))
	}
	if err != nil {
		return err
	}
	return errors.Join(t.enter(Live(record.Project)), t.enter(Unread(record.Project)))
}

// Record reads the task's record.
func (t Task) Record() (Record, error) {
	var record Record
	err := readJSON(t.path("task.json"), &record)
	return record, err
}

// Command returns the whole command of the task with this record.
func (t Task) Command(record Record) string {
	if record.Long {
		if whole, err := os.ReadFile(t.path("command")); err == nil {
			return string(whole)
		}
	}
	return record.Command
}

// Result returns how the task ended, or nil if that is not written, or damaged.
func (t Task) Result() (*Result, error) {
	var result Result
	err := readJSON(t.path("result.json"), &result)
	switch {
	case errors.Is(err, ErrNewer), errors.Is(err, fs.ErrPermission), Exhausted(err):
		return nil, err
	case err == nil && result.State != "":
		return &result, nil
	}
	return nil, nil
}

// Exhausted reports whether err comes from a lack of descriptors or memory, and
// so tells nothing about the file or socket that was to be opened.
func Exhausted(err error) bool {
	errno, _ := errors.AsType[syscall.Errno](err)
	return slices.Contains([]syscall.Errno{syscall.EMFILE, syscall.ENFILE, syscall.ENOMEM, syscall.ENOBUFS, syscall.EAGAIN}, errno)
}

// Finish writes the result. The task is listed as unrecorded first, so that no
// crash can leave a result that nobody will count.
func (t Task) Finish(result Result) error {
	return errors.Join(t.enter(Unrecorded), writeJSON(t.path("result.json"), result))
}
