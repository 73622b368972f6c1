package checkpoint

import (
	"fmt"
	"io"
	"strings"

	udiff "github.com/aymanbagabas/go-udiff"
)

// Content returns the bytes of a file, or the target of a link, in a state that has a copy.
func (s Store) Content(state State) (string, error) { return s.objects().read(state) }

// WritePatch writes one change as git would. What a patch cannot say is in lines that begin with "#".
func (s Store) WritePatch(w io.Writer, change Change) {
	name := change.Path.String()
	if change.Unsure {
		fmt.Fprintf(w, "# %s: perhaps not changed by this command\n", name)
	}
	old, now := change.Before, change.After
	switch {
	case change.MovedTo != "":
		fmt.Fprintf(w, "# %s: moved to %s\n", name, change.MovedTo)
		return
	case change.lost():
		fmt.Fprintf(w, "# %s: no checkpoint holds what was there\n", name)
		return
	case !now.held() && !old.sameContent(now):
		fmt.Fprintf(w, "# %s: no checkpoint holds what is there now\n", name)
		return
	case old.Kind == now.Kind && old.Mode != now.Mode && (old.Kind == Folder || gitMode(old) == gitMode(now)):
		fmt.Fprintf(w, "# %s: mode %04o became %04o\n", name, old.Mode, now.Mode)
	case now.Kind == Folder && now.Size == 0:
		fmt.Fprintf(w, "# %s: an empty folder was created\n", name)
	case old.Kind == Folder && old.Size == 0:
		fmt.Fprintf(w, "# %s: an empty folder was deleted\n", name)
	}
	if old.Kind == now.Kind {
		s.writeFilePatch(w, change.Path, old, now)
	} else {
		s.writeFilePatch(w, change.Path, old, State{})
		s.writeFilePatch(w, change.Path, State{}, now)
	}
}

func (s Store) writeFilePatch(w io.Writer, path Path, old, now State) {
	if !old.hasContent() && !now.hasContent() || old.sameContent(now) && gitMode(old) == gitMode(now) {
		return
	}
	from, to := gitName("a/"+path), gitName("b/"+path)
	fmt.Fprintf(w, "diff --git %s %s\n", from, to)
	switch {
	case old.Kind == Absent:
		from = "/dev/null"
		fmt.Fprintf(w, "new file mode %s\n", gitMode(now))
	case now.Kind == Absent:
		to = "/dev/null"
		fmt.Fprintf(w, "deleted file mode %s\n", gitMode(old))
	case gitMode(old) != gitMode(now):
		fmt.Fprintf(w, "old mode %s\nnew mode %s\n", gitMode(old), gitMode(now))
	}
	if old.sameContent(now) {
		return
	}
	oldText, err := s.Content(old)
	newText, newErr := s.Content(now)
	switch {
	case err != nil || newErr != nil:
		fmt.Fprintf(w, "# %s: %v\n", path, errDamaged)
	case strings.ContainsRune(oldText, 0) || strings.ContainsRune(newText, 0):
		fmt.Fprintf(w, "Binary files %s and %s differ\n", from, to)
	default:
		_, _ = io.WriteString(w, udiff.Unified(patchLabel(from), patchLabel(to), oldText, newText))
	}
}

// patchLabel ends a name with a tab if it has spaces, which is how patch(1) finds its end.
func patchLabel(name string) string {
	if strings.Contains(name, " ") {
		return name + "\t"
	}
	return name
}

func gitMode(state State) string {
	switch {
	case state.Kind == Link:
		return "120000"
	case state.Mode&0o100 != 0:
		return "100755"
	}
	return "100644"
}

// gitName quotes a path as git does, with octal escapes.
func gitName(path Path) string {
	if path.String() == string(path) {
		return string(path)
	}
	var quoted strings.Builder
	for _, c := range []byte(path) {
		if c < ' ' || c > '~' || c == '"' || c == '\\' {
			fmt.Fprintf(&quoted, `\%03o`, c)
		} else {
			quoted.WriteByte(c)
		}
	}
	return `"` + quoted.String() + `"`
}
