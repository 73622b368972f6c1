package agents

import "fmt"

// Why says which of the profile's keys gave a screen without a dialog its state.
func (p *Profile) Why(s Screen) string {
	r, view := &p.rules, p.Read(s)
	lines := p.withoutSides(s.Lines)
	b, found := p.findBox(lines)
	switch {
	case !found:
		return "no input box shows: nothing fits the profile's prompt, box_top and box_bottom"
	case view.State == Unknown:
		return "the footer matches the profile's key starting"
	case view.State != Working:
		return "the input box is empty, and nothing matches working, working_footer or working_title"
	}
	for _, sign := range []struct{ key, text string }{
		{"working_title", r.WorkingTitle.find([]string{s.Title})},
		{"working_footer", r.WorkingFooter.find(lines[b.end:])},
		{"working", r.Working.find(lastLines(view.Transcript, statusLines))},
	} {
		if sign.text != "" {
			return fmt.Sprintf("%q matches the profile's key %s", sign.text, sign.key)
		}
	}
	return fmt.Sprintf("%q matches the profile's key retrying", view.Retrying)
}
