package prompts

import (
	"fmt"
	"strings"
	"time"
)

// Duration formats a time for a person, in at most six columns.
func Duration(d time.Duration) string {
	switch seconds := int(d.Seconds()); {
	case d < time.Second:
		return fmt.Sprintf("%dms", d.Milliseconds())
	case d < 10*time.Second:
		return fmt.Sprintf("%.1fs", d.Seconds())
	case d < time.Minute:
		return fmt.Sprintf("%ds", seconds)
	case d < time.Hour:
		return fmt.Sprintf("%dm%02ds", seconds/60, seconds%60)
	case d < 48*time.Hour:
		return fmt.Sprintf("%dh%02dm", seconds/3600, seconds/60%60)
	default:
		return fmt.Sprintf("%dd", seconds/86400)
	}
}

// Folder formats a path for a person, with "~" for their home.
func Folder(path, home string) string {
	if rest, inHome := strings.CutPrefix(path+"/", home+"/"); inHome && home != "" {
		path = strings.TrimSuffix("~/"+rest, "/")
	}
	return Printable(path, 400)
}
