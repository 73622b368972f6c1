package store

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strconv"
)

// formatVersion is that of the JSON files and, through task.json, of the log.
const formatVersion = 1

// ErrNewer means that a file was written by a later cuemux.
var ErrNewer = errors.New("it was written by a newer cuemux; upgrade to read it")

// format is the first member of every JSON file.
type format struct {
	Version int `json:"version"`
}

func decode(data []byte, into any) error {
	var head format
	if err := json.Unmarshal(data, &head); err != nil {
		return err
	}
	if head.Version > formatVersion {
		return ErrNewer
	}
	return json.Unmarshal(data, into)
}

// encode adds the version to a struct that has at least one member.
func encode(value any) ([]byte, error) {
	data, err := json.Marshal(value)
	if err != nil {
		return nil, err
	}
	return append([]byte(`{"version":`+strconv.Itoa(formatVersion)+`,`), data[1:]...), nil
}

func readJSON(path string, into any) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if err := decode(data, into); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

// writeJSON replaces a file in one step.
func writeJSON(path string, value any) error {
	data, err := encode(value)
	if err != nil {
		return err
	}
	draft := path + "." + rand.Text()[:8]
	if err = WriteFile(draft, data); err == nil {
		err = os.Rename(draft, path)
	}
	if err != nil {
		_ = os.Remove(draft)
	}
	return err
}

// replaceUnlessNewer is writeJSON for a file that its writer has not just read.
func replaceUnlessNewer(path string, value any) error {
	if isNewer(path) {
		return fmt.Errorf("%s: %w", path, ErrNewer)
	}
	return writeJSON(path, value)
}

func removeUnlessNewer(path string) {
	if !isNewer(path) {
		_ = os.Remove(path)
	}
}

func isNewer(path string) bool { return errors.Is(readJSON(path, new(format)), ErrNewer) }

// WriteFile writes a private file, creating its folder if needed.
func WriteFile(path string, data []byte) error {
	f, err := OpenFile(path, os.O_WRONLY|os.O_TRUNC)
	if err != nil {
		return err
	}
	_, err = f.Write(data)
	return errors.Join(err, f.Close())
}
