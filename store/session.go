package store

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"
)

// Session is what a shell session carries from one command to the next: only
// what its commands changed, never the environment that they were given.
type Session struct {
	Dir string `json:"dir"`
	// Moved is the start of the command that chose Dir.
	Moved time.Time `json:"moved,omitzero"`
	// Shell is the dialect of the latest command, and of any definition without an origin.
	Shell string `json:"shell"`
	// Definitions maps a key such as "function ll" to the code that restores it.
	Definitions map[string][]byte `json:"definitions"`
	Origins     map[string]Origin `json:"origins,omitempty"`
	// Expired marks the stub that a sweep leaves of a session. It is cleared once the session's
	// next command has reported it.
	Expired bool `json:"expired,omitempty"`
	// Lost names the secret definitions that were lost when the machine restarted. The session's
	// next command reports them.
	Lost []string `json:"-"`
}

// Origin is the command that made a definition.
type Origin struct {
	// Shell is the dialect of the code, or empty if every shell reads it.
	Shell   string    `json:"shell,omitempty"`
	Started time.Time `json:"started,omitzero"`
	// Secret keeps the definition off the disk, and Typed says that it holds a typed password.
	Secret bool `json:"secret,omitempty"`
	Typed  bool `json:"typed,omitempty"`
}

func (h Home) sessionPath(project, name string) string {
	return h.Path("sessions", fileName(project+"\x00"+name)+".json")
}

// Session reads a project's session. One that is new or damaged is empty.
func (h Home) Session(project, name string) (Session, error) {
	return h.readSession(h.sessionPath(project, name))
}

func (h Home) readSession(path string) (Session, error) {
	var session Session
	if err := readJSON(path, &session); errors.Is(err, ErrNewer) || Exhausted(err) {
		return Session{}, err
	} else if err != nil {
		session = Session{}
	}
	if session.Definitions == nil {
		session.Definitions = map[string][]byte{}
	}
	if session.Origins == nil {
		session.Origins = map[string]Origin{}
	}
	for key := range session.Definitions {
		if _, has := session.Origins[key]; !has {
			session.Origins[key] = Origin{Shell: session.Shell}
		}
	}
	h.addSecrets(path, &session)
	return session, nil
}

// sessionSecrets is the part of a session that is kept in a volatile file.
type sessionSecrets struct {
	Definitions map[string][]byte `json:"definitions"`
}

func (h Home) addSecrets(path string, session *Session) {
	secrets := sync.OnceValue(func() (kept sessionSecrets) {
		if file, err := h.volatilePath(filepath.Base(path), leaveAsIs); err == nil {
			_ = readJSON(file, &kept)
		}
		return kept
	})
	for key, origin := range session.Origins {
		if !origin.Secret {
			continue
		}
		if code, kept := secrets().Definitions[key]; kept {
			session.Definitions[key] = code
		} else {
			_, name, _ := strings.Cut(key, " ")
			session.Lost = append(session.Lost, name)
			delete(session.Origins, key)
		}
	}
	slices.Sort(session.Lost)
}

// writeSession writes the secrets first, so that no reader finds one listed and missing.
func (h Home) writeSession(path string, session Session) error {
	secrets := sessionSecrets{map[string][]byte{}}
	for key, origin := range session.Origins {
		if origin.Secret {
			secrets.Definitions[key] = session.Definitions[key]
			delete(session.Definitions, key)
		}
	}
	if len(secrets.Definitions) > 0 {
		file, err := h.volatilePath(filepath.Base(path), makeRoot)
		if err == nil {
			err = writeJSON(file, secrets)
		}
		if err != nil {
			return err
		}
	}
	err := writeJSON(path, session)
	if file, missing := h.volatilePath(filepath.Base(path), leaveAsIs); err == nil && missing == nil && len(secrets.Definitions) == 0 {
		_ = os.Remove(file)
	}
	return err
}

// UpdateSession adds one command's changes to a session, so that commands that
// ran side by side keep each other's. Where both changed the same thing, the one
// that started later wins, however slow the other was. It revives an expired session,
// and forgets what is lost.
func (h Home) UpdateSession(project, name string, changes Session) error {
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	path := h.sessionPath(project, name)
	unlock, err := h.Lock(ctx, path)
	if err != nil {
		return err
	}
	defer unlock()
	session, err := h.readSession(path)
	if err != nil {
		return err
	}
	// A start in the future was dated by a wrong clock.
	overtaken := func(ours, theirs time.Time) bool { return theirs.After(ours) && theirs.Before(time.Now()) }
	session.Shell, session.Expired = changes.Shell, false
	if changes.Dir != "" && (changes.Moved.IsZero() || !overtaken(changes.Moved, session.Moved)) {
		session.Dir, session.Moved = changes.Dir, changes.Moved
	}
	for key, code := range changes.Definitions {
		if origin := changes.Origins[key]; !overtaken(origin.Started, session.Origins[key].Started) {
			session.Definitions[key], session.Origins[key] = code, origin
		}
	}
	return h.writeSession(path, session)
}

// sweepSessions empties the sessions that have not been used for age. A mark stays
// for a year, so that a command meant for the session's folder does not run in another.
func (h Home) sweepSessions(age time.Duration, now time.Time) {
	const markLasts = 365 * 24 * time.Hour
	for _, name := range names(h.Path("sessions")) {
		path := h.Path("sessions", name)
		unused := now.Sub(modified(path))
		if unused <= age {
			continue
		}
		switch session, err := h.readSession(path); {
		case err != nil, session.Expired && unused <= markLasts:
		case session.Expired, session.Dir == "", h.writeSession(path, Session{Expired: true}) != nil:
			_ = os.Remove(path)
		}
	}
}
