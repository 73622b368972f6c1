package prompts

// Display is what a program's output so far says about its state.
type Display struct {
	// Tail is the last few lines of clean text, at most 2 KB.
	Tail string
	// Line is the cursor's line up to the cursor; it is empty after a newline.
	Line string
	// The terminal modes that the program has switched on.
	AltScreen, BracketedPaste, AppCursor, HiddenCursor bool
	// AltStart is the offset in the clean text at which the alternate screen begins.
	AltStart int64
	// Mark is the latest shell-integration mark (OSC 133), 'A' to 'D', or 0.
	Mark byte
}
