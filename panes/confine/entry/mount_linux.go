package entry

import (
	"errors"
	"os"
	"syscall"
	"unsafe"
)

// The mount API of Linux 5.12, which package syscall lacks. Unlike mount(2), it
// makes a mount read-only before anybody can see it, and can mount a link.
const (
	sysOpenTree, sysMoveMount, sysMountSetattr = 428, 429, 442

	atCwd                         = ^uintptr(99)
	atNoFollow, atEmptyPath       = 0x100, 0x1000
	atRecursive, openTreeClone    = 0x8000, 0x1
	moveFromEmptyPath             = 0x4
	attrReadOnly, attrWithoutDevs = 0x1, 0x4
)

// mount carries out an order. A path that has gone needs no protection.
func mount(order Message) (err error) {
	source := order.Detail
	if order.Verb == Hide {
		source = os.DevNull
	}
	if info, _ := os.Lstat(order.Path); order.Verb == Hide && info != nil && info.IsDir() {
		err = syscall.Mount("tmpfs", order.Path, "tmpfs", syscall.MS_RDONLY|syscall.MS_NODEV|syscall.MS_NOSUID, "mode=755")
	} else {
		err = bindReadOnly(source, order.Path)
	}
	if errors.Is(err, syscall.ENOENT) && (order.Verb == Hide || source == order.Path) {
		return nil
	}
	return err
}

func bindReadOnly(source, target string) error {
	from, to, empty := []byte(source+"\x00"), []byte(target+"\x00"), []byte{0}
	tree, _, errno := syscall.Syscall(sysOpenTree, atCwd, uintptr(unsafe.Pointer(&from[0])), openTreeClone|atRecursive|atNoFollow|syscall.O_CLOEXEC)
	if errno != 0 {
		return errno
	}
	defer syscall.Close(int(tree))
	attr := [4]uint64{attrReadOnly | attrWithoutDevs}
	_, _, errno = syscall.Syscall6(sysMountSetattr, tree, uintptr(unsafe.Pointer(&empty[0])), atEmptyPath|atRecursive, uintptr(unsafe.Pointer(&attr)), unsafe.Sizeof(attr), 0)
	if errno == 0 {
		_, _, errno = syscall.Syscall6(sysMoveMount, tree, uintptr(unsafe.Pointer(&empty[0])), atCwd, uintptr(unsafe.Pointer(&to[0])), moveFromEmptyPath, 0)
	}
	if errno != 0 {
		return errno
	}
	return nil
}
