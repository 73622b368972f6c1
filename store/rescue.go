package store

import (
	"os"
	"path/filepath"
	"time"
)

func (h Home) rescueFolder(file string) string { return h.Path("rescued", fileName(file)) }

// Rescue keeps a private copy of the text that a .env file had at some time. Nothing removes it,
// since it may be the only one. Its name ends in .env, so that its secrets are masked too.
func (h Home) Rescue(file string, modified time.Time, text []byte) error {
	folder := h.rescueFolder(file)
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(folder, modified.UTC().Format("20060102-150405.000")+".env"), text, 0o600)
}

// Rescued returns the path of a file's latest copy, or "".
func (h Home) Rescued(file string) string {
	folder := h.rescueFolder(file)
	copies, _ := os.ReadDir(folder)
	if len(copies) == 0 {
		return ""
	}
	return filepath.Join(folder, copies[len(copies)-1].Name())
}
