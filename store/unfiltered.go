package store

// Filter is the final tail, head or grep of a task's command, whose input is kept.
type Filter struct {
	// Program is its name, and Stage its place in the pipeline, from 0.
	Program string `json:"program"`
	Stage   int    `json:"stage"`
	// Last means that nothing follows the pipeline, so that the result's Pipestatus describes it.
	Last bool `json:"last,omitempty"`
	// AfterDiff means that its input is a comparison, whose status of 1 is no failure.
	AfterDiff bool `json:"after_diff,omitempty"`
}

// Unfiltered is the folder, within the task's, of the log that holds the filter's
// input. Only the methods for logs apply to it.
func (t Task) Unfiltered() Task { return Task{t.Home, t.ID + "/unfiltered"} }
