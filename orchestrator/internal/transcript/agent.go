package transcript

import (
	"cmp"
	"os"
	"slices"
	"time"

	"cuemux/panes/proc"
)

// Agent is a coding agent that runs on this machine.
type Agent struct {
	// Format is the profile's name for its transcripts. With "", nothing is read.
	Format string
	PID    int
	// Cwd is the folder of its tab.
	Cwd string
	// Known is the conversation that it was last known to be in, if any.
	Known string
	// Screen is the text above its input box while it is at rest, and nil while it
	// works or asks.
	Screen []string
}

func (a Agent) site() site {
	how, known := formats[a.Format]
	process, err := proc.Get(a.PID)
	if !known || err != nil {
		return site{}
	}
	getenv := func(name string) string { return proc.Getenv(a.PID, name) }
	if getenv("HOME") == "" { // its environment cannot be read
		getenv = os.Getenv
	}
	return site{Format: a.Format, Home: how.home(getenv), Cwd: realPath(a.Cwd), Process: process.Identity(), Known: a.Known}
}

// Conversation returns the id of the conversation that the agent is in now.
func (a Agent) Conversation() string {
	f, _ := a.site().current(a.Screen)
	return cmp.Or(f.ID, a.Known)
}

// Latest returns the last turn of the agent's current conversation.
func (a Agent) Latest() Turn {
	s := a.site()
	f, found := s.current(a.Screen)
	if !found {
		return Turn{}
	}
	return withConversation(s.latest(f).turn, f)
}

func (s site) latest(f file) tracker {
	f.Offset = unknownOffset
	return track(formats[s.Format], f, tracker{})
}

func withConversation(turn Turn, f file) Turn {
	if turn.Found {
		turn.Conversation = f.ID
	}
	return turn
}

const markVersion = 1

// fileTimeSlack allows for file systems that keep coarse times.
const fileTimeSlack = 2 * time.Second

// Mark is the state of an agent's transcripts just before a prompt was sent. It
// is stored as JSON, and holds no text of the prompt.
type Mark struct {
	Version int       `json:"version,omitempty"`
	Site    site      `json:"site,omitzero"`
	At      time.Time `json:"at,omitzero"`
	Prompt  digest    `json:"prompt,omitzero"`
	// Skip counts the earlier copies of the prompt that the agent had yet to write.
	Skip  int    `json:"skip,omitempty"`
	Files []file `json:"files,omitempty"`
	// Path is the file that has the turn, once that is certain. Files then has only that one.
	Path string `json:"path,omitempty"`
}

// Mark is called just before text is sent. earlier are the marks of the tab's
// turns that have not ended.
func (a Agent) Mark(text string, earlier ...Mark) Mark {
	s := a.site()
	if s.Format == "" {
		return Mark{}
	}
	m := Mark{Version: markVersion, Site: s, At: time.Now(), Prompt: digestOf(text), Files: s.files()}
	for i, f := range m.Files {
		m.Files[i].Offset = 0
		if info, err := os.Stat(f.Path); err == nil && formats[s.Format].export == nil {
			m.Files[i].Offset = info.Size()
		}
	}
	for _, before := range earlier {
		if before.Prompt == m.Prompt && !before.Turn(nil).Found {
			m.Skip++
			if before.At.Before(m.At) { // its copy may be stamped with the time at which it was queued
				m.At = before.At
			}
		}
	}
	return m
}

// Turn returns the turn that the marked prompt began, also after the agent has
// exited. screen is as in [Agent]. It may set m.Path.
func (m *Mark) Turn(screen []string) Turn {
	if m.Prompt == (digest{}) {
		return Turn{}
	}
	holders := m.holders()
	if len(holders) == 0 {
		return Turn{}
	}
	owners := m.Site.owners(holders, screen)
	if len(owners) == 1 {
		m.Path, m.Files = owners[0].Path, []file{owners[0].file}
		m.Files[0].Own = true
		return withConversation(owners[0].turn, owners[0].file)
	}
	// Agents in one folder that were asked the same may have answered the same.
	if len(owners) > 1 && !slices.ContainsFunc(owners, func(h holder) bool { return h.turn != owners[0].turn }) {
		return owners[0].turn
	}
	return Turn{Found: true}
}

// Last is [Mark.Turn] for an agent that is gone. Its last message counts as the answer only if the
// transcript does not show the turn as unfinished.
func (m *Mark) Last() Turn {
	turn := m.Turn(nil)
	if turn.Outcome == Answered && turn.Tentative && formats[m.Site.Format].recordsEnd {
		return Turn{Found: true, Conversation: turn.Conversation}
	}
	return turn
}

// Conversation returns the conversation that the marked prompt went to, for an
// agent whose screen is gone. A mark without a prompt takes any turn after it,
// which is safe only where no other agent works in the folder.
func (m Mark) Conversation() string {
	holders := m.holders()
	if at := slices.IndexFunc(holders, func(h holder) bool { return h.Own }); at >= 0 {
		return holders[at].ID
	}
	if len(holders) == 1 {
		return holders[0].ID
	}
	return ""
}

// holder is a conversation that has the marked prompt.
type holder struct {
	file
	turn Turn
}

func (m Mark) holders() (found []holder) {
	how, known := formats[m.Site.Format]
	if !known || m.Version != markVersion {
		return nil
	}
	for _, f := range m.candidates() {
		if t := track(how, f, tracker{prompt: m.Prompt, since: m.At, skip: m.Skip}); t.turn.Found {
			found = append(found, holder{f, t.turn})
		}
	}
	return found
}

// candidates returns the marked files and those that were written since. If some
// are surely the agent's, it returns only those.
func (m Mark) candidates() []file {
	files := slices.Clone(m.Files)
	if m.Path != "" {
		if _, err := os.Stat(m.Path); err != nil && len(files) == 1 && formats[m.Site.Format].moved != nil {
			if now := formats[m.Site.Format].moved(m.Site, files[0].ID); len(now) > 0 {
				files[0].Path = now[0].Path
			}
		}
		return files
	}
	for _, f := range m.Site.files() {
		if at := slices.IndexFunc(files, f.is); at >= 0 {
			files[at].Own, files[at].modified = files[at].Own || f.Own, f.modified
		} else {
			files = append(files, f)
		}
	}
	someOwn := slices.ContainsFunc(files, func(f file) bool { return f.Own })
	return slices.DeleteFunc(files, func(f file) bool {
		return !f.Own && (someOwn || f.modified.Before(m.At.Add(-fileTimeSlack)))
	})
}
