package store

import (
	"context"
	"errors"
	"os"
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
	// Expired marks what is left of a session that a sweep has removed, until its next command is told.
	Expired bool `json:"expired,omitempty"`
}

// Origin is the command that made a definition.
type Origin struct {
	// Shell is the dialect of the code, or empty if every shell reads it.
	Shell   string    `json:"shell,omitempty"`
	Started time.Time `json:"started,omitzero"`
}

func (h Home) sessionPath(project, name string) string {
	return h.Path("sessions", fileName(project+"\x00"+name)+".json")
}

// Session reads a project's session. One that is new or damaged is empty.
func (h Home) Session(project, name string) (Session, error) {
	return readSession(h.sessionPath(project, name))
}

func readSession(path string) (Session, error) {
	var session Session
	if err := readJSON(path, &session); errors.Is(err, ErrNewer) {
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
	return session, nil
}

// UpdateSession adds one command's changes to a session, so that commands that
// ran side by side keep each other's. Where both changed the same thing, the one
// that started later wins, however slow the other was. It revives an expired session.
func (h Home) UpdateSession(project, name string, changes Session) error {
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	path := h.sessionPath(project, name)
	unlock, err := h.Lock(ctx, path)
	if err != nil {
		return err
	}
	defer unlock()
	session, err := readSession(path)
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
	return writeJSON(path, session)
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
		switch session, err := readSession(path); {
		case err != nil, session.Expired && unused <= markLasts:
		case session.Expired, session.Dir == "", writeJSON(path, Session{Expired: true}) != nil:
			_ = os.Remove(path)
		}
	}
}
