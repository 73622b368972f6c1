package store

import (
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"syscall"
)

// maxRunRoot leaves room in a socket's path, which macOS limits to 103 bytes.
const maxRunRoot = 103 - len("/12345678/socket")

// RunDir is a private folder that lasts as long as one process, for its socket
// and scratch files.
type RunDir string

// Socket returns the path of the process's socket.
func (d RunDir) Socket() string { return string(d) + "/socket" }

// Remove removes the folder.
func (d RunDir) Remove() { _ = os.RemoveAll(string(d)) }

// RemoveRunDir removes the folder of a dead process's socket, if it is a RunDir.
func (h Home) RemoveRunDir(socket string) {
	dir := filepath.Dir(socket)
	if root := filepath.Dir(dir); root == h.Path("run") || root == tmpRunPath() {
		RunDir(dir).Remove()
	}
}

// NewRunDir makes a RunDir in the state folder or, where that path is too long
// for a socket or cannot be written, under /tmp.
func (h Home) NewRunDir() (RunDir, error) {
	name := machineMark() + rand.Text()[:5]
	if root := h.Path("run"); len(root) <= maxRunRoot && MakeDir(root+"/"+name) == nil {
		return RunDir(root + "/" + name), nil
	}
	root, err := tmpRunRoot(MakeDir)
	if err == nil {
		err = MakeDir(root + "/" + name)
	}
	return RunDir(root + "/" + name), err
}

// tmpRunPath is the same under every client, which TMPDIR is not.
func tmpRunPath() string { return "/tmp/cuemux-" + strconv.Itoa(os.Getuid()) }

func tmpRunRoot(prepare func(string) error) (string, error) {
	return tmpRunPath(), privateFolder(tmpRunPath(), prepare)
}

// PrivateTemp returns a folder of the user's that no confined command can write, and whose path needs no quoting.
func PrivateTemp() (string, error) { return tmpRunRoot(MakeDir) }

// privateFolder checks the owner, since anyone can make a folder of that name.
func privateFolder(root string, prepare func(string) error) error {
	if err := prepare(root); err != nil {
		return err
	}
	info, err := os.Lstat(root)
	if err != nil {
		return err
	}
	if !info.IsDir() || info.Mode().Perm() != 0o700 || int(info.Sys().(*syscall.Stat_t).Uid) != os.Getuid() {
		return fmt.Errorf("%s is not a private folder of yours; remove it", root)
	}
	return nil
}
