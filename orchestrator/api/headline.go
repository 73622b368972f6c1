package api

// ReadHeadline returns a task in one line, for a person. It marks nothing as read.
type ReadHeadline struct {
	reads[Headline]
	OnTask
}

// Headline is the start of a task's command, and its latest line of output. Both are printable.
type Headline struct {
	ID            Ref
	Command, Line string
}
