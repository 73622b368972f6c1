package sandbox

import (
	"os"
	"path/filepath"
	"strconv"

	"cuemux/panes/confine"
	"cuemux/store"
)

// ClientFiles are the clients' own places, from which a command is kept.
type ClientFiles struct {
	// Folders may be neither made nor changed in a project. InProject and InHome are read-only there.
	Folders, InProject, InHome []string
	// Sockets are hidden. One that is not an absolute path is ignored.
	Sockets []string
}

// protectProject keeps a command from the files by which a client or an editor
// would run something outside the sandbox, or change its rules.
func protectProject(plan *confine.Plan, root string, clients ClientFiles) {
	plan.Reserved = append(plan.Reserved, under(root, clients.Folders...)...)
	plan.ReadOnly = append(plan.ReadOnly, under(root, clients.InProject...)...)
	plan.ReadOnly = append(plan.ReadOnly, under(root, ".cursor", ".vscode", ".idea", ".opencode", "opencode.json", ".envrc", ".direnv")...)
}

// protectHome makes the person's start-up files and settings read-only. That matters where the
// project or a folder in `write` contains one of them, as a repository of dotfiles does through
// links.
func protectHome(plan *confine.Plan, home string, settings []string, clients ClientFiles) {
	plan.ReadOnly = append(plan.ReadOnly, under(home, clients.InHome...)...)
	plan.ReadOnly = append(plan.ReadOnly, under(home,
		".cursor", ".config/cuemux", ".gitconfig", ".config/git", ".ssh",
		".tmux.conf", ".config/tmux", ".profile", ".bashrc", ".bash_profile", ".zshenv", ".zprofile", ".zshrc", ".zlogin", ".config/fish")...)
	self, _ := os.Executable()
	for _, path := range append([]string{self}, settings...) {
		if filepath.IsAbs(path) {
			plan.ReadOnly = append(plan.ReadOnly, path)
		}
	}
}

// hideSockets hides the sockets through which a command could have a program
// outside act for it. A read-only socket still takes connections.
func hideSockets(plan *confine.Plan, home string, more []string) {
	uid := strconv.Itoa(os.Getuid())
	plan.Hide = append(plan.Hide, socketFolders()...)
	plan.Hide = append(plan.Hide, store.VolatileRoots()...) // sessions' secrets, and code that their next command runs
	plan.Hide = append(plan.Hide, "/run/user/"+uid, "/tmp/.X11-unix")
	plan.Hide = append(plan.Hide, under("/run", "dbus", "systemd/private", "screen", "docker.sock", "docker", "containerd", "podman", "libvirt")...)
	plan.Hide = append(plan.Hide, "/var/run/docker.sock") // macOS has no /run
	plan.Hide = append(plan.Hide, under(home, ".rd/docker.sock", ".docker/run", ".docker/desktop", ".colima", ".orbstack/run")...)
	for _, path := range append([]string{os.Getenv("XDG_RUNTIME_DIR")}, more...) {
		if filepath.IsAbs(path) {
			plan.Hide = append(plan.Hide, path)
		}
	}
}

// socketFolders are where tmux and cuemux keep their sockets.
func socketFolders() []string {
	uid := strconv.Itoa(os.Getuid())
	folders := []string{"/tmp/tmux-" + uid, "/tmp/cuemux-" + uid}
	if dir := os.Getenv("TMUX_TMPDIR"); filepath.IsAbs(dir) {
		folders = append(folders, dir+"/tmux-"+uid)
	}
	return folders
}

// makeSocketFolders creates those folders, since only a folder that exists can be hidden. Otherwise
// a command could reach a server that starts after it.
func makeSocketFolders() {
	for _, dir := range socketFolders() {
		_ = os.Mkdir(dir, 0o700)
	}
}
