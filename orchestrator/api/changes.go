package api

// OfChanges names the changes of a task.
type OfChanges struct {
	// Task, if empty, is the last one of Project that changed a file and has not been undone.
	OnTask
	Project string
	// Paths narrows them to these files and folders. A relative one is tried from
	// From, then from the project's root, then from the task's folder.
	Paths []string
	From  string
}

// Undo puts back the files that a task changed, all or none.
type Undo struct {
	runs[Undone]
	OfChanges
}

// Undone says what an undo did.
type Undone struct {
	// Of is the task, and Command the start of what it ran.
	Of      Ref
	Command string
	// ID is the undo's own task, which can be undone in turn. It is empty if nothing had to be written.
	ID      Ref
	Summary string
}

// ShowChanges returns a task's changes as a patch, with secrets masked. Its bytes are
// the files' own, so filter them before they reach a terminal.
type ShowChanges struct {
	runs[[]byte] // the rules say which files it may show
	OfChanges
}
