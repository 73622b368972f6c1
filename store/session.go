package store

import (
	"context"
	"errors"
	"maps"
	"time"
)

// Session is what a shell session carries from one command to the next: only
// what its commands changed, never the environment that they were given.
type Session struct {
	Dir string `json:"dir"`
	// Shell is the dialect of the definitions.
	Shell string `json:"shell"`
	// Definitions maps a key such as "function ll" to the code that restores it.
	Definitions map[string][]byte `json:"definitions"`
}

func (h Home) sessionPath(project, name string) string {
	return h.Path("sessions", fileName(project+"\x00"+name)+".json")
}

// Session reads a project's session. One that is new or damaged is empty.
func (h Home) Session(project, name string) (Session, error) {
	var session Session
	if err := readJSON(h.sessionPath(project, name), &session); errors.Is(err, ErrNewer) {
		return Session{}, err
	} else if err == nil {
		return session, nil
	}
	return Session{}, nil
}

// UpdateSession adds one command's changes to a session, so that commands that
// ran side by side keep each other's.
func (h Home) UpdateSession(project, name string, changes Session) error {
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	path := h.sessionPath(project, name)
	unlock, err := h.Lock(ctx, path)
	if err != nil {
		return err
	}
	defer unlock()
	session, err := h.Session(project, name)
	if err != nil {
		return err
	}
	if session.Shell != changes.Shell || session.Definitions == nil {
		session.Shell, session.Definitions = changes.Shell, map[string][]byte{}
	}
	if changes.Dir != "" {
		session.Dir = changes.Dir
	}
	maps.Copy(session.Definitions, changes.Definitions)
	return writeJSON(path, session)
}
