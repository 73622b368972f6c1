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
)

// printTable lines up rows of styled cells. A terminal gets the styles, unless
// its person wants none, and lines that fit it; a pipe gets every character.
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
		if line += row[len(widths)]; columns > 0 {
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

// textArgument joins words, or for a lone "-" reads standard input, less its last newline.
func textArgument(words []string) (string, error) {
	if len(words) != 1 || words[0] != "-" {
		return strings.Join(words, " "), nil
	}
	const most = 8<<20 + 2 // past every limit, so that the limit's own error follows
	text, err := io.ReadAll(io.LimitReader(os.Stdin, most))
	return strings.TrimSuffix(string(text), "\n"), err
}

// count words an amount of things.
func count(n int, thing string) string {
	if n == 1 {
		return "1 " + thing
	}
	return fmt.Sprintf("%d %ss", n, thing)
}
