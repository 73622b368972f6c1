package dashboard

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"cuemux/cmd/cuemux/internal/display"
	"cuemux/orchestrator/api"
)

// The fields of a spawnForm.
const (
	taskField = iota
	commandField
	branchField
	fieldCount
)

// spawnForm is the screen that asks what a new worker is to do.
type spawnForm struct {
	project string
	values  [fieldCount]string
	at      int
	// namesBranch makes the branch follow the task, until the person changes it.
	namesBranch bool
}

// newSpawnForm suggests the agent of the latest worker, and a worktree in a repository.
func (m *model) newSpawnForm() *spawnForm {
	if form := m.unsent; form != nil {
		m.unsent = nil
		return form
	}
	form := &spawnForm{project: cmp.Or(m.Project, m.Config.Project)}
	form.values[commandField] = "claude"
	for _, r := range m.rows {
		if r.isWorker && r.agent != "" {
			form.values[commandField] = r.agent
		}
	}
	for dir := form.project; !form.namesBranch && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		_, err := os.Lstat(dir + "/.git")
		form.namesBranch = err == nil
	}
	return form
}

// set replaces the value of the current field.
func (s *spawnForm) set(value string) {
	s.values[s.at] = value
	switch {
	case s.at == branchField:
		s.namesBranch = false
	case s.at == taskField && s.namesBranch:
		s.values[branchField] = branchFor(value)
	}
}

// branchFor makes a branch's name from the first words of a task.
func branchFor(task string) string {
	const mostWords, mostBytes = 4, 40
	words := strings.FieldsFunc(strings.ToLower(task), func(r rune) bool { return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	if len(words) == 0 && task != "" {
		return "task"
	}
	name := strings.Join(words[:min(len(words), mostWords)], "-")
	return name[:min(len(name), mostBytes)]
}

// insert takes typed or pasted text. Only the task can have several lines.
func (s *spawnForm) insert(text string) {
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
	s.set(s.values[s.at] + strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && (r != '\n' && r != '\t' || s.at != taskField) {
			return -1
		}
		return r
	}, text))
}

func (s *spawnForm) draw(width, height int) []string {
	const labelWidth, mostRows = 10, 8
	lines := []string{display.Bold.On("A new worker") + "  " + display.Faint.On(display.Folder(s.project)), ""}
	for field, label := range [fieldCount]string{"Task", "Agent", "Branch"} {
		value, pointer := strings.ReplaceAll(s.values[field], "\t", " "), "  "
		if field == s.at {
			value, pointer = value+"█", display.Accent.On("▌ ")
		} else if value == "" && field == branchField {
			value = display.Faint.On("none: it works in the project's own folder")
		}
		rows := strings.Split(ansi.Hardwrap(value, max(1, width-labelWidth), true), "\n")
		for _, text := range rows[max(0, len(rows)-mostRows):] {
			lines, pointer, label = append(lines, display.Fit(pointer+display.Faint.On(label), labelWidth)+text), "", ""
		}
	}
	enter := hint("enter", "next")
	if s.at == fieldCount-1 {
		enter = hint("enter", "spawn")
	}
	keys := []string{enter, hint("↑↓", "field"), hint("ctrl+u", "clear"), hint("esc", "cancel")}
	return append(padded(slices.Clip(lines), height-1), strings.Join(keys, "  "))
}

// pressInForm handles a key while the form shows.
func (m *model) pressInForm(key tea.KeyPressMsg) tea.Cmd {
	s := m.form
	switch value := []rune(s.values[s.at]); key.String() {
	case "esc", "ctrl+c":
		m.form = nil
	case "up", "shift+tab":
		s.at = max(0, s.at-1)
	case "down", "tab":
		s.at = min(fieldCount-1, s.at+1)
	case "backspace":
		s.set(string(value[:max(0, len(value)-1)]))
	case "ctrl+w":
		s.set(strings.TrimRightFunc(strings.TrimRight(string(value), " "), func(r rune) bool { return r != ' ' }))
	case "ctrl+u":
		s.set("")
	case "enter":
		switch {
		case s.at < fieldCount-1:
			s.at++
		case strings.TrimSpace(s.values[commandField]) == "":
			s.at = commandField
		default:
			m.form = nil
			return m.submit(s)
		}
	default:
		if key.Text != "" {
			s.insert(key.Text)
		}
	}
	return nil
}

// formFailed is a message: the spawn has failed, and its form is kept for another try.
type formFailed struct {
	form  *spawnForm
	cause string
}

func (f *feed) submit(s *spawnForm) tea.Cmd {
	request := api.Spawn{Prompt: s.values[taskField], Command: s.values[commandField], Worktree: strings.TrimSpace(s.values[branchField])}
	return working("Starting "+display.Text(request.Command), func() tea.Msg {
		report, err := f.spawn(row{project: s.project}, request)
		if err != nil {
			return formFailed{s, display.Text(err.Error())}
		}
		return done(report)
	})
}
