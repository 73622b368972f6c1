package store

// Filter is the final tail, head or grep of a task's command, whose input is kept.
type Filter struct {
	// Program is its name, and Stage its place in the pipeline, from 0.
	Program string `json:"program"`
	Stage   int    `json:"stage"`
	// Last means that nothing follows the pipeline, so that the result's Pipestatus describes it.
	Last bool `json:"last,omitempty"`
}

// Unfiltered is the folder, within the task's, of the log that holds the filter's
// input. Only the methods for logs apply to it.
func (t Task) Unfiltered() Task { return Task{t.Home, t.ID + "/unfiltered"} }
