package store

// View is what a reply showed of a task's question. Input is checked against it, so that an answer
// reaches only the question that it was meant for.
type View struct {
	// Inputs counts what had been typed into the task, by anybody.
	Inputs uint64 `json:"inputs,omitempty"`
	// Waiting is the kind of the open prompt, if any.
	Waiting string `json:"waiting,omitempty"`
	// Lines counts the finished lines of output. Words is a digest of the letters
	// on the cursor's line, or 0 if it has none.
	Lines int64  `json:"lines,omitempty"`
	Words uint32 `json:"words,omitempty"`
}
