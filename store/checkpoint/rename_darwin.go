package checkpoint

import "golang.org/x/sys/unix"

func renameExclusive(folder int, from, to string) error {
	return unix.RenameatxNp(folder, from, folder, to, unix.RENAME_EXCL)
}
