package hosts

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"

	"cuemux/prompts"
)

// platformOf turns the output of `uname -s -m` into Go's names, as in "linux-arm64".
func platformOf(uname string) (string, error) {
	system, machine, _ := strings.Cut(strings.TrimSpace(uname), " ")
	system = map[string]string{"Linux": "linux", "Darwin": "darwin"}[system]
	machine = map[string]string{"x86_64": "amd64", "amd64": "amd64", "aarch64": "arm64", "arm64": "arm64"}[machine]
	if system == "" || machine == "" {
		return "", fmt.Errorf("its platform, %q, is not supported; cuemux runs on Linux and macOS, on x86-64 and ARM64",
			prompts.Printable(strings.TrimSpace(uname), 60))
	}
	return system + "-" + machine, nil
}

// binary is a build of cuemux to copy to a host.
type binary struct {
	file *os.File
	size int64
	// sum is its SHA-256, in hexadecimal.
	sum string
}

func (b binary) reader() io.Reader { return io.NewSectionReader(b.file, 0, b.size) }

// binaries maps a platform to a func() (binary, error). The files stay open, so
// that a server goes on using its own version after an upgrade has replaced them.
var binaries sync.Map

func binaryFor(platform string) (binary, error) {
	open, _ := binaries.LoadOrStore(platform, sync.OnceValues(func() (binary, error) { return openBinary(platform) }))
	b, err := open.(func() (binary, error))()
	if err != nil {
		binaries.Delete(platform)
	}
	return b, err
}

func openBinary(platform string) (b binary, err error) {
	path, err := binaryPath(platform)
	if err != nil {
		return b, err
	}
	if b.file, err = os.Open(path); err != nil {
		return b, err
	}
	hash := sha256.New()
	if b.size, err = io.Copy(hash, b.file); err != nil {
		b.file.Close()
	}
	b.sum = hex.EncodeToString(hash.Sum(nil))
	return b, err
}

// binaryPath finds the build for a platform: this one, or one that was installed with it.
func binaryPath(platform string) (string, error) {
	own := platform == runtime.GOOS+"-"+runtime.GOARCH
	if own && runtime.GOOS == "linux" {
		return "/proc/self/exe", nil // still the running build after an upgrade
	}
	self, err := os.Executable()
	if err == nil {
		self, err = filepath.EvalSymlinks(self)
	}
	if err != nil || own {
		return self, err
	}
	name, folder := "cuemux-"+platform, filepath.Dir(self)
	places := []string{filepath.Join(folder, name), filepath.Join(folder, "../lib/cuemux", name)}
	for _, path := range places {
		if _, err := os.Stat(path); err == nil {
			return path, nil
		}
	}
	return "", fmt.Errorf("it needs the build of cuemux for %s, which is neither %s nor %s; run `make install HOSTS=%s`, or copy it there from a release archive",
		platform, places[0], places[1], strings.Replace(platform, "-", "/", 1))
}
