package sandbox

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"syscall"

	"cuemux/panes/confine/gitcheck"
)

// addOwnFolders gives the project's commands a temporary folder and caches of
// their own, and returns the environment that points to them.
func (l *layout) addOwnFolders(r Request) ([]string, error) {
	userCache, _ := os.UserCacheDir()
	userCache = cmp.Or(userCache, l.home+"/.cache")
	name := fmt.Sprintf("%.6x", sha256.Sum256([]byte(r.Project)))
	temp, cache := filepath.Join(tempRoot(), name), filepath.Join(userCache, "cuemux/sandbox", name)
	l.Records = temp + ".records"
	for _, dir := range []string{tempRoot(), temp, cache, l.Records, groupsFolder()} {
		if err := makePrivate(dir); err != nil {
			return nil, err
		}
	}
	env := environment(slices.Clone(r.Env))
	env.unset(r.Unset)
	if !isInside(env.get("TMPDIR"), l.Write) {
		env.set("TMPDIR", temp)
	}
	env.set("TMPPREFIX", temp+"/zsh") // for zsh's here-documents
	env.set("TMUX_TMPDIR", temp)      // for a tmux server of the command's own
	caches{env: &env, own: cache, home: l.home, usual: userCache, writable: l.Write, projects: []string{r.Dir, r.Project}}.redirect()
	if folder, err := linkGitCheck(l.Records); err == nil && env.get("PATH") != "" && hasGit(env.get("PATH")) {
		env.set("PATH", folder+":"+env.get("PATH"))
	}
	l.Write = slices.Concat(l.Write, []string{temp, cache}, appleFolders())
	l.ReadOnly, l.Hide = append(l.ReadOnly, tempRoot(), ownFolderIn(os.TempDir())), append(l.Hide, groupsFolder())
	return env, nil
}

// tempRoot holds the commands' temporary folders. Programs put sockets in those, and a socket's
// path has at most 103 bytes on macOS, of which its usual TMPDIR would take 49.
func tempRoot() string {
	const longest = 32
	if len(os.TempDir()) > longest {
		return ownFolderIn(sharedTemp)
	}
	return ownFolderIn(os.TempDir())
}

func ownFolderIn(temp string) string {
	return filepath.Join(temp, fmt.Sprintf("cuemux-sandbox-%d", os.Getuid()))
}

func groupsFolder() string { return tempRoot() + "/groups" }

// makePrivate creates a folder for this user alone. It checks the owner, since anyone can make a
// folder in /tmp.
func makePrivate(dir string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	info, err := os.Lstat(dir)
	if err == nil && (!info.IsDir() || int(info.Sys().(*syscall.Stat_t).Uid) != os.Getuid()) {
		return fmt.Errorf("%s is not a folder of yours; remove it", dir)
	}
	return err
}

// linkGitCheck returns a folder in which `git` is this binary. Should the binary
// go, the link dangles and the shell takes the next git.
func linkGitCheck(records string) (string, error) {
	self, err := os.Executable()
	folder := filepath.Join(records, gitcheck.Folder)
	if target, _ := os.Readlink(folder + "/git"); err != nil || target == self {
		return folder, err
	}
	_ = os.Mkdir(folder, 0o700)
	_ = os.Remove(folder + "/git")
	if err := os.Symlink(self, folder+"/git"); !os.IsExist(err) {
		return folder, err
	}
	return folder, nil
}

// hasGit reports whether git is on a PATH. Without it no stand-in is added, or `command -v git`
// would succeed.
func hasGit(path string) bool {
	return slices.ContainsFunc(filepath.SplitList(path), func(dir string) bool {
		_, err := os.Stat(dir + "/git")
		return err == nil
	})
}

// appleFolders are the user's folders for temporary files and caches on macOS.
// Apple's mktemp, xcrun (behind its git) and clang use them whatever TMPDIR says.
var appleFolders = sync.OnceValue(func() (folders []string) {
	if runtime.GOOS != "darwin" {
		return nil
	}
	for _, name := range []string{"DARWIN_USER_TEMP_DIR", "DARWIN_USER_CACHE_DIR"} {
		if out, err := exec.Command("/usr/bin/getconf", name).Output(); err == nil && strings.Contains(string(out), "/var/folders/") {
			folders = append(folders, filepath.Clean(strings.TrimSpace(string(out))))
		}
	}
	return folders
})
