package store

import (
	"encoding/json"
	"unicode/utf8"
)

// A path need not be UTF-8, and a JSON string must be. Such a path is therefore
// stored a second time, as bytes.

func bytesIfInvalid(path string) []byte {
	if utf8.ValidString(path) {
		return nil
	}
	return []byte(path)
}

func restorePath(path *string, exact []byte) {
	if exact != nil {
		*path = string(exact)
	}
}

type (
	plainRecord  Record
	plainSession Session
)

type recordJSON struct {
	*plainRecord
	ProjectBytes []byte `json:"project_bytes,omitempty"`
	DirBytes     []byte `json:"dir_bytes,omitempty"`
}

// MarshalJSON keeps paths that are not UTF-8.
func (r Record) MarshalJSON() ([]byte, error) {
	return json.Marshal(recordJSON{(*plainRecord)(&r), bytesIfInvalid(r.Project), bytesIfInvalid(r.Dir)})
}

// UnmarshalJSON restores paths that are not UTF-8.
func (r *Record) UnmarshalJSON(data []byte) error {
	read := recordJSON{plainRecord: (*plainRecord)(r)}
	err := json.Unmarshal(data, &read)
	restorePath(&r.Project, read.ProjectBytes)
	restorePath(&r.Dir, read.DirBytes)
	return err
}

type sessionJSON struct {
	*plainSession
	DirBytes []byte `json:"dir_bytes,omitempty"`
}

// MarshalJSON keeps a folder that is not UTF-8.
func (s Session) MarshalJSON() ([]byte, error) {
	return json.Marshal(sessionJSON{(*plainSession)(&s), bytesIfInvalid(s.Dir)})
}

// UnmarshalJSON restores a folder that is not UTF-8.
func (s *Session) UnmarshalJSON(data []byte) error {
	read := sessionJSON{plainSession: (*plainSession)(s)}
	err := json.Unmarshal(data, &read)
	restorePath(&s.Dir, read.DirBytes)
	return err
}
