package dashboard

import (
	"slices"

	tea "charm.land/bubbletea/v2"
)

// preview is a message: the end of what a row's task or tab has shown.
type preview struct {
	of    row
	lines []string
}

// notice is a message: a line for the person, which stays until their next key.
type notice string

// done is a message: what an action has achieved.
type done string

// confirmation is an action that waits for a yes. verb and title make its question.
type confirmation struct {
	verb, title string
	action      tea.Cmd
}

// model is the dashboard's state. Only Bubble Tea's loop touches it.
type model struct {
	*feed
	width, height int

	tasks   taskRows
	onHosts hostRows
	tabsUpdate
	// hasSetFollowing says that a key has told tmux whether to follow new commands.
	hasSetFollowing bool
	rows            []row
	// chosen is the id that the person selected. Until they do, or when it has
	// gone, the most urgent row is selected.
	chosen string
	// top is the first line of the list that is shown.
	top int

	preview    preview
	previewing bool
	// confirm is what the footer is asking about: y does it.
	confirm *confirmation
	// done is like a notice, for what went well.
	done   done
	notice notice
	// approval, if set, takes the whole screen and all keys.
	approval *approval
	// So do answer and form. unsent is a form whose spawn failed, kept so that s reopens it.
	answer       *answer
	form, unsent *spawnForm
	// transcript, if set, is shown in place of the list.
	transcript *transcript
}

func (m *model) Init() tea.Cmd { return nil }

func (m *model) Update(message tea.Msg) (tea.Model, tea.Cmd) {
	var action tea.Cmd
	switch message := message.(type) {
	case tea.WindowSizeMsg:
		m.width, m.height = message.Width, message.Height
	case tea.FocusMsg:
		m.pollNow()
	case taskRows:
		m.tasks = message
	case hostRows:
		m.onHosts = message
	case tabsUpdate:
		m.tabsUpdate = message
	case preview:
		m.preview, m.previewing = message, false
	case *approval:
		m.approval = message
	case formFailed:
		m.unsent, m.done, m.notice = message.form, "", notice(message.cause+"; s opens the form again")
	case tea.PasteMsg:
		if m.form != nil {
			m.form.insert(message.Content)
		}
	case done:
		m.done, m.notice = message, ""
		m.acted.Store(true)
		m.pollNow()
	case notice:
		m.notice, m.done = message, ""
		m.acted.Store(true)
		m.pollNow()
	case tea.KeyPressMsg:
		if m.form != nil {
			action = m.pressInForm(message)
		} else {
			action = m.press(message.String())
		}
	}
	m.rows = merged(slices.Concat([]row(m.tasks), m.onHosts), m.agents)
	if m.answer != nil && !m.answer.refresh(m.rows) {
		m.answer, m.notice = nil, "that question is no longer open"
	}
	if m.transcript != nil {
		return m, tea.Batch(action, m.updateTranscript(message))
	}
	if selected, ok := m.selected(); ok && selected != m.preview.of && !m.previewing {
		m.previewing = true
		return m, tea.Batch(action, m.loadPreview(selected))
	}
	return m, action
}

func (m *model) updateTranscript(message tea.Msg) tea.Cmd {
	t := m.transcript
	switch message := message.(type) {
	case taskRows:
		t.takeLocal(message)
	case hostRows:
		t.take(message)
	case nearRows:
		t.replace(message)
		t.take(m.onHosts)
	case outputs:
		t.takeOutputs(message)
	}
	_, height := m.room()
	return tea.Batch(t.load(m.feed), t.read(m.feed, height))
}

// toggleTranscript starts with the rows at hand, since finding the earlier ones may take a moment.
func (m *model) toggleTranscript() {
	if m.transcript != nil {
		m.transcript = nil
		return
	}
	m.transcript = &transcript{isStale: true}
	m.transcript.take(slices.Concat([]row(m.tasks), m.onHosts))
}

func (m *model) cursor() int {
	return max(0, slices.IndexFunc(m.rows, func(r row) bool { return r.id == m.chosen }))
}

func (m *model) selected() (row, bool) {
	if len(m.rows) == 0 {
		return row{}, false
	}
	return m.rows[m.cursor()], true
}

func (m *model) move(by int) {
	if len(m.rows) > 0 {
		m.chosen = m.rows[max(0, min(m.cursor()+by, len(m.rows)-1))].id
	}
}

func (m *model) press(key string) tea.Cmd {
	const page = 10
	if m.approval != nil {
		return m.pressInApproval(key)
	} else if m.answer != nil {
		return m.pressInAnswer(key)
	}
	confirm := m.confirm
	m.confirm, m.notice, m.done = nil, "", ""
	if m.hidden.Load() {
		m.pollNow()
	}
	if confirm != nil {
		if key == "y" {
			return confirm.action
		}
		return nil
	}
	// Any key stops the session from following new commands, and f in the list starts that again.
	// A key can come before the first poll has told that the session follows.
	switch {
	case !m.FirstWindow:
	case key == "f" && m.transcript == nil:
		m.setFollowing(!m.following)
	case m.following || !m.hasSetFollowing:
		m.setFollowing(false)
	}
	switch {
	case key == "q" || key == "ctrl+c":
		return m.quit()
	case key == "t" || key == "tab":
		m.toggleTranscript()
		return nil
	case m.transcript != nil:
		return m.pressInTranscript(key)
	}
	selected, some := m.selected()
	if action, handled := m.pressOnAgent(key, selected); handled {
		return action
	}
	switch key {
	case "s":
		m.form = m.newSpawnForm()
	case "R":
		if lost := m.lostWorkers(); lost != nil {
			return m.resume(lost)
		}
	case "up", "k":
		m.move(-1)
	case "down", "j":
		m.move(1)
	case "pgup":
		m.move(-page)
	case "pgdown":
		m.move(page)
	case "home", "g", "esc":
		m.chosen = ""
	case "end", "G":
		m.move(len(m.rows))
	case "enter":
		if some {
			return m.enter(selected)
		}
	case "l":
		if some && selected.isTask() {
			return m.showLog(selected)
		}
	case "x":
		if selected.live {
			m.confirm, m.chosen = &confirmation{"Kill", selected.title, m.kill(selected)}, selected.id
		}
	case "d":
		if some && selected.isTask() {
			return m.showChanges(selected)
		}
	case "u":
		if some && selected.isTask() {
			m.confirm, m.chosen = &confirmation{"Undo", selected.title, m.undo(selected)}, selected.id
		}
	}
	return nil
}

func (m *model) enter(r row) tea.Cmd {
	switch {
	case r.awaitsApproval():
		return m.askApproval(r)
	case r.explanation != "":
		return nil
	}
	return m.open(r)
}
