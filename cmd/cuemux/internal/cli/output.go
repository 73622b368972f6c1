package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"golang.org/x/term"

	"cuemux/cmd/cuemux/internal/display"
	"cuemux/prompts"
)

// printTable lines up rows of styled cells. On a terminal, lines are cut to its width
// and keep their styles, unless NO_COLOR is set. A pipe gets whole lines without styles.
func printTable(heads []string, rows [][]string) error {
	for i, head := range heads {
		heads[i] = display.Faint.On(head)
	}
	rows = append([][]string{heads}, rows...)
	widths := make([]int, len(heads)-1)
	for _, row := range rows {
		for i := range widths {
			widths[i] = max(widths[i], ansi.StringWidth(row[i]))
		}
	}
	columns, _, notTerminal := term.GetSize(int(os.Stdout.Fd()))
	var table strings.Builder
	for _, row := range rows {
		line := ""
		for i, width := range widths {
			line += display.Fit(row[i], width+2)
		}
		line += row[len(widths)]
		if columns > 0 {
			line = ansi.Truncate(line, columns, "…")
		}
		if notTerminal != nil || display.Colourless() {
			line = ansi.Strip(line)
		}
		table.WriteString(strings.TrimRight(line, " ") + "\n")
	}
	_, err := io.WriteString(os.Stdout, table.String())
	return err
}

func printJSON(value any) error {
	encoder := json.NewEncoder(os.Stdout)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

func printNotes(notes []string) {
	for _, note := range notes {
		fmt.Fprintf(os.Stderr, "[cuemux] %s\n", note)
	}
}

func printError(err error) {
	fmt.Fprintln(os.Stderr, "cuemux:", personsCall.Explain(err))
}

// printLines prints a tab's text, which must not act on the person's terminal.
func printLines(text string) {
	for line := range strings.Lines(text) {
		fmt.Println(inertLine(line))
	}
}

// inertLine returns a line without its newline, and with every control character but tab made harmless.
func inertLine(line string) string {
	cells := strings.Split(strings.TrimSuffix(line, "\n"), "\t")
	for i := range cells {
		cells[i] = prompts.Inert(cells[i])
	}
	return strings.Join(cells, "\t")
}

// count returns "1 thing" or "2 things".
func count(n int, thing string) string {
	if n == 1 {
		return "1 " + thing
	}
	return fmt.Sprintf("%d %ss", n, thing)
}
