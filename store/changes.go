package store

// JSONFile is the path of a file that holds one struct and its format's version.
type JSONFile string

// Read decodes the file. One of a newer format is [ErrNewer].
func (f JSONFile) Read(into any) error { return readJSON(string(f), into) }

// Write replaces the file in one step.
func (f JSONFile) Write(value any) error { return writeJSON(string(f), value) }

// Changes is where package checkpoint lists the files that the task changed.
func (t Task) Changes() JSONFile { return JSONFile(t.path("changes.json")) }

// CreateFinished writes the folder of a task that no runner ran, such as an undo.
// It is listed, counts as read, and stays out of the history.
func (t Task) CreateFinished(record Record, result Result) error {
	if err := writeJSON(t.path("result.json"), result); err != nil {
		return err
	}
	if err := writeJSON(t.path("task.json"), record); err != nil {
		return err
	}
	t.Home.NoteFinished(record.Project, []Task{t})
	return nil
}
