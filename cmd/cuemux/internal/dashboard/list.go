package dashboard

import (
	"fmt"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"cuemux/cmd/cuemux/internal/display"
	"cuemux/prompts"
)

// The widths of a row's state, of its times (usually), and of its progress bar.
const stateWidth, timesWidth, barWidth = 14, 18, 8

func (s section) heading() string {
	if s == needsYou {
		return display.Urgent.On("Needs you")
	}
	return display.Bold.On([...]string{running: "Running", agentTabs: "Agents", unreachable: "Hosts", finished: "Finished"}[s])
}

// list returns at most height lines, scrolled so that the selection shows.
func (m *model) list(width, height int) []string {
	const roomy = 18
	// Each entry is a row's index, or stands before the rows of a section.
	const heading, gap = -1, -2
	var entries []int
	cursor, at, longest := m.cursor(), 0, 0
	for i, r := range m.rows {
		if i == 0 || r.section != m.rows[i-1].section {
			if i > 0 && height >= roomy {
				entries = append(entries, gap)
			}
			entries = append(entries, heading)
		}
		if i == cursor {
			at = len(entries)
		}
		entries = append(entries, i)
		if r.detail != "" {
			longest = max(longest, ansi.StringWidth(r.title))
		}
	}
	// Scroll as little as possible to show the selection and one line on each side
	// of it. The line below may become the count of hidden rows.
	m.top = min(m.top, at-1)
	m.top = max(m.top, at+min(2, height)-height)
	m.top = max(0, min(m.top, len(entries)-height))
	var lines []string
	for i := m.top; i < min(len(entries), m.top+height); i++ {
		moreBelow := i == m.top+height-1 && i < len(entries)-1
		switch entry := entries[i]; {
		case moreBelow && entry != cursor:
			for entries[i] < 0 {
				i++
			}
			lines = append(lines, display.Faint.On(fmt.Sprintf("  ↓ %d more", len(m.rows)-entries[i])))
		case entry == heading:
			lines = append(lines, m.rows[entries[i+1]].section.heading())
		case entry == gap:
			lines = append(lines, "")
		default:
			lines = append(lines, m.rows[entry].line(width, longest, entry == cursor))
		}
	}
	return lines
}

// line draws a row. Details line up after the titles, the longest of which has titleWidth.
func (r row) line(width, titleWidth int, selected bool) string {
	const leastDetail = 10
	pointer, title := "  ", display.Plain
	if selected {
		pointer, title = display.Accent.On("▌ "), display.Bold
	}
	times := r.times(width >= 64)
	room := width - 2 - stateWidth - 2 - ansi.StringWidth(times)
	text := title.On(r.title)
	column := min(titleWidth, (width-stateWidth-timesWidth)*2/3)
	if r.detail != "" && column+leastDetail <= room {
		text = display.Fit(text, column) + "  " + display.Faint.On(r.detail)
	}
	return pointer + display.Fit(r.state.String(), stateWidth) + display.Fit(text, room) + "  " + times
}

// times shows a running task's time beside its usual one, or when a task ended.
func (r row) times(wide bool) string {
	// A running task's time has no tenths, which would flicker.
	whole := func(d time.Duration) string {
		if d = d.Round(time.Second); d < time.Minute {
			return d.String()
		}
		return prompts.Duration(d)
	}
	switch {
	case !r.isTask():
		return ""
	case !r.live && wide && r.ago != "":
		return display.Faint.On(fmt.Sprintf("%s %6s", r.ago, prompts.Duration(r.elapsed)))
	case !r.live:
		return display.Faint.On(prompts.Duration(r.elapsed))
	case !wide || r.usual < time.Second || r.section != running:
		return whole(r.elapsed)
	}
	style, done := display.Busy, min(barWidth, int(barWidth*r.elapsed.Seconds()/r.usual.Seconds()))
	if r.elapsed > r.usual*3/2 {
		style = display.Warning
	}
	bar := style.On(strings.Repeat("━", done)) + display.Faint.On(strings.Repeat("─", barWidth-done))
	return bar + " " + whole(r.elapsed) + display.Faint.On(" of ~"+whole(r.usual))
}
