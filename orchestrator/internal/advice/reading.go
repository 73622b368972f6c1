package advice

import (
	"fmt"
	"strings"
)

// FromLine is the arguments of [Read] that start at a line of a log, and a byte offset within it.
func FromLine(line, offset int64) Action {
	return func(f Face) string {
		lineFormat, offsetFormat := "from_line=%d", " offset=%d"
		if f.OptionPrefix != "" {
			lineFormat, offsetFormat = "--from-line %d", " --offset %d"
		}
		arguments := fmt.Sprintf(lineFormat, line)
		if offset > 0 {
			arguments += fmt.Sprintf(offsetFormat, offset)
		}
		return arguments
	}
}

// ReadFrom is the whole call that reads a task's log from such a place.
func ReadFrom(task string, line, offset int64) Action {
	return func(f Face) string {
		place := FromLine(line, offset)(f)
		switch {
		case f.Read == "":
			return ""
		case f.OptionPrefix != "":
			// A person's Read is `cuemux logs`, which cannot start at a line.
			return fmt.Sprintf("`cuemux read %s %s`", task, place)
		default:
			return fmt.Sprintf("%s(task_id=%q, %s)", f.Read, task, strings.ReplaceAll(place, " ", ", "))
		}
	}
}
