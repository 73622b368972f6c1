package checkpoint

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"cuemux/store"
)

// lab is a project and a state folder of a test's own.
type lab struct {
	*testing.T
	Store
	root  string
	tasks int
}

func newLab(t *testing.T) *lab {
	dir := realPath(t.TempDir())
	l := &lab{T: t, Store: Store{Home: store.Home(dir + "/state"), Limits: DefaultLimits}, root: dir + "/project"}
	l.must(os.Mkdir(l.root, 0o755))
	t.Cleanup(func() { _ = exec.Command("chmod", "-R", "u+rwx", dir).Run() })
	return l
}

func (l *lab) must(err error) {
	l.Helper()
	if err != nil {
		l.Fatal(err)
	}
}

func (l *lab) sh(script string) string {
	l.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir = l.root
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + filepath.Dir(l.root), "GIT_CONFIG_NOSYSTEM=1",
		"GIT_AUTHOR_NAME=a", "GIT_AUTHOR_EMAIL=a@example.com", "GIT_COMMITTER_NAME=a", "GIT_COMMITTER_EMAIL=a@example.com"}
	out, err := cmd.CombinedOutput()
	if err != nil {
		l.Fatalf("%s: %v\n%s", script, err, out)
	}
	return string(out)
}

func (l *lab) newID() string {
	l.tasks++
	return fmt.Sprintf("%08x", l.tasks)
}

func (l *lab) begin(request Request) *Recording {
	request.Root, request.Limits = Path(l.root), l.Limits
	return l.Begin(l.Context(), l.newID(), request)
}

// task records what change does, and returns its id.
func (l *lab) task(change func()) string {
	recording := l.begin(Request{})
	change()
	l.must(recording.Update(true))
	return recording.id
}

func (l *lab) run(script string) string { return l.task(func() { l.sh(script) }) }

func (l *lab) record(id string) Record {
	l.Helper()
	record, err := l.Record(id)
	l.must(err)
	return record
}

// undo takes a task back, and returns the undo's own id.
func (l *lab) undo(id string, paths ...string) (string, Outcome) {
	l.Helper()
	as := l.newID()
	outcome, err := l.Undo(l.Context(), Undo{Task: id, As: as, Selection: Selection{Paths: paths}})
	l.must(err)
	return as, outcome
}

// picture describes every path below a folder, without the package's own code.
type picture map[string]string

func (l *lab) picture() picture { return l.pictureOf(l.root) }

func (l *lab) pictureOf(root string) picture {
	l.Helper()
	seen := picture{}
	l.must(filepath.Walk(root, func(path string, info fs.FileInfo, err error) error {
		if err != nil || path == root {
			return err
		}
		content, _ := os.Readlink(path)
		if info.Mode().IsRegular() {
			data, _ := os.ReadFile(path)
			content = string(data)
		}
		seen[path[len(root)+1:]] = fmt.Sprintf("%v %q", info.Mode(), content)
		return nil
	}))
	return seen
}

func (l *lab) expect(want picture, when string) {
	l.Helper()
	got := l.picture()
	for _, path := range slices.Concat(slices.Collect(maps.Keys(want)), slices.Collect(maps.Keys(got))) {
		if got[path] != want[path] {
			l.Fatalf("%s, %q is %.100s and should be %.100s", when, path, got[path], want[path])
		}
	}
}

func (l *lab) equal(got, want string) {
	l.Helper()
	if got != want {
		l.Errorf("got  %q\nwant %q", got, want)
	}
}

func (l *lab) refused(id, cause string, paths ...string) {
	l.Helper()
	was := l.picture()
	if _, err := l.Undo(l.Context(), Undo{Task: id, As: l.newID(), Selection: Selection{Paths: paths}}); err == nil || !strings.Contains(err.Error(), cause) {
		l.Errorf("the undo should fail with %q, and gave %v", cause, err)
	}
	l.expect(was, "after a refusal")
}
