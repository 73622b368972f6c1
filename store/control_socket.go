package store

import "path/filepath"

// ControlSocket returns the path for ssh's ControlMaster to a destination, in a
// private folder that exists. It is the same for every process.
func (h Home) ControlSocket(destination string) (string, error) {
	// macOS allows 103 bytes, and ssh first binds a name that is 17 longer.
	const longest = 103 - 17
	path := h.Path("ssh", fileName(destination))
	if len(path) <= longest {
		return path, MakeDir(filepath.Dir(path))
	}
	root, err := tmpRunRoot(MakeDir)
	return filepath.Join(root, "ssh-"+fileName(path)), err
}
