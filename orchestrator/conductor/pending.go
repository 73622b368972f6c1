package conductor

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/pelletier/go-toml/v2"

	"cuemux/orchestrator/api"
	"cuemux/orchestrator/internal/advice"
	"cuemux/prompts/agents"
	"cuemux/prompts/lazy"
	"cuemux/store"
	"cuemux/store/textfile"
)

const (
	pendingVersion = 1
	// fence stands above and below a fallback file's header.
	fence = "+++\n"
)

// inBox says whether a copy of an undelivered text sits in the tab's input box.
type inBox string

const (
	notInBox   inBox = ""
	isInBox    inBox = "yes"
	mayBeInBox inBox = "maybe"
)

// explain adds to a delivery's error where the text is now.
func (b inBox) explain(err error) error {
	switch b {
	case isInBox:
		return advice.Errorf("%w; a copy sits in the input box, so do not dispatch it again", err).
			Next("%s return submits it", advice.Press).Next("Return in that tab submits it")
	case mayBeInBox:
		return advice.Errorf("%w; a copy may sit in the input box", err).
			Next("check with %s before dispatching it again", advice.Peek).Next("check the tab before dispatching it again")
	}
	return err
}

// Pending is a text that waits in a fallback file.
type Pending struct {
	Path    string    `toml:"-" json:"path"`
	Version int       `toml:"version" json:"-"`
	Created time.Time `toml:"created" json:"created"`
	// Target, Backend, Window, Tab and Label say where it was meant to go.
	Target  string      `toml:"target" json:"target"`
	Backend api.Backend `toml:"backend" json:"backend"`
	Window  int         `toml:"window" json:"window"`
	Tab     int         `toml:"tab" json:"tab"`
	Label   string      `toml:"label" json:"label"`
	// TabKey tells that tab from a later one with the same target.
	TabKey string `toml:"tab_key" json:"-"`
	Submit bool   `toml:"submit" json:"submit"`
	// Reason says why it was not delivered, or why the file cannot be read.
	Reason string `toml:"reason" json:"reason"`
	// InInputBox says whether a copy was left in the tab: yes, no or maybe.
	InInputBox string `toml:"in_input_box" json:"inInputBox"`
	Text       string `toml:"-" json:"text"`
}

func pendingFolder() (string, error) { return plansPath("pending-dispatches") }

// keep writes the fallback file.
func (d *delivery) keep(reason string) (path string, err error) {
	p := Pending{
		Version: pendingVersion, Created: time.Now().UTC().Truncate(time.Millisecond),
		Target: d.Target, Backend: d.Backend, Window: d.Window, Tab: d.Tab,
		Submit: !d.NoSubmit, Reason: reason, InInputBox: string(d.inBox),
	}
	if t := d.tab; t.Target != "" {
		p.Target, p.Backend, p.Window, p.Tab, p.Label, p.TabKey = t.Target, t.Backend, t.Window, t.Tab, t.Label, t.Key()
	}
	if d.inBox == notInBox {
		p.InInputBox = "no"
	}
	header, err := toml.Marshal(p)
	if err != nil {
		return "", err
	}
	folder, err := pendingFolder()
	if err != nil {
		return "", err
	}
	var f *os.File
	for at := p.Created; f == nil; at = at.Add(time.Millisecond) {
		stamp := strings.Replace(at.Format("2006-01-02T15-04-05.000Z"), ".", "-", 1)
		path = filepath.Join(folder, fmt.Sprintf("%s-w%dt%d.md", stamp, p.Window, p.Tab))
		if f, err = store.OpenFile(path, os.O_WRONLY|os.O_EXCL); err != nil && !errors.Is(err, fs.ErrExist) {
			return "", err
		}
	}
	_, err = f.WriteString(fence + string(header) + fence + d.Text)
	if err = errors.Join(err, f.Sync(), f.Close()); err != nil {
		_ = os.Remove(path)
		return "", err
	}
	return path, nil
}

// Pending lists the fallback files, the oldest first. One that cannot be read
// is listed too, with the cause as its Reason.
func (c *Conductor) Pending() ([]Pending, error) {
	folder, err := pendingFolder()
	if err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(folder)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	found := []Pending{}
	for _, entry := range entries {
		if path := filepath.Join(folder, entry.Name()); filepath.Ext(path) == ".md" {
			p, err := readPending(path)
			if err != nil {
				p = Pending{Path: path, Reason: err.Error()}
			}
			found = append(found, p)
		}
	}
	return found, nil
}

func readPending(path string) (Pending, error) {
	text, err := textfile.Read(path)
	if err != nil {
		return Pending{}, err
	}
	p, err := parsePending(string(text))
	if p.Path = path; err != nil {
		return p, fmt.Errorf("%s: %w", path, err)
	}
	return p, nil
}

// fenceLine allows the trailing spaces that an editor may leave.
var fenceLine = lazy.Regexp(`(?m)^\+\+\+[ \t]*\n`)

// parsePending takes a file without our header, such as iterm-mcp's, as all text.
func parsePending(file string) (Pending, error) {
	file = strings.ReplaceAll(file, "\r\n", "\n")
	parts := fenceLine().Split(file, 3)
	if len(parts) == 1 || parts[0] != "" {
		return Pending{Text: file, Submit: true, InInputBox: "no", Reason: "the file does not say why or where; name a tab to deliver it"}, nil
	}
	closed := len(parts) == 3
	p := Pending{Text: parts[len(parts)-1]}
	if err := toml.Unmarshal([]byte(parts[1]), &p); err != nil {
		return p, fmt.Errorf("its header is unreadable: %w", err)
	}
	if !closed || p.Version != pendingVersion {
		return p, fmt.Errorf("its header must have version = %d and end in a line of +++", pendingVersion)
	}
	return p, nil
}

// Deliver dispatches a fallback file's text, and removes the file if that works.
// It goes to the tab that it was meant for, unless to names another. Where a copy
// still sits in the input box, only Return is pressed.
func (c *Conductor) Deliver(ctx context.Context, call api.Call, request api.Deliver) (api.Dispatched, error) {
	path, to := request.Path, request.To
	failed := func(err error) (api.Dispatched, error) {
		return api.Dispatched{TierUsed: api.Refused, Reason: advice.Text(ctx, err)}, err
	}
	unlock, err := c.config.Home.Lock(ctx, "pending "+filepath.Base(path))
	if err != nil {
		return failed(err)
	}
	defer unlock()
	p, err := readPending(path)
	if err != nil {
		return failed(err)
	}
	d := &delivery{Conductor: c, call: call, listing: c.terminals.Listing(), again: &p}
	d.Dispatch = api.Dispatch{Address: to, Text: p.Text, NoSubmit: !p.Submit, Force: request.Force}
	if to == (api.Address{}) {
		// Numbers and labels may mean another tab by now, and so may a pane's id.
		d.Address = api.Address{Target: p.Target}
		if found, err := d.listing.Find(ctx, d.Address); err != nil || found.Key() != p.TabKey {
			return failed(refuse("the tab that the text was meant for cannot be found; name the tab that should get it"))
		}
	}
	defer d.releaseReservation()
	result, err := d.run(ctx)
	if err == nil {
		return result, os.Remove(path)
	}
	if d.inBox == notInBox {
		return result, err
	}
	// The file must tell of the copy that this try has left.
	newer, unsaved := d.keep(err.Error())
	if unsaved == nil {
		unsaved = os.Rename(newer, path)
	}
	return result, errors.Join(err, unsaved)
}

// leftCopy reports whether an earlier try left the text in this very tab.
func (d *delivery) leftCopy() bool {
	return d.again != nil && d.again.InInputBox != "no" && d.again.TabKey == d.tab.Key()
}

// resumes reports whether that copy is still there, so that only Return is left to do.
func (d *delivery) resumes() bool {
	if !d.leftCopy() {
		return false
	}
	echo := agents.EchoOf(d.Text)
	if d.before.profile.HasBox() {
		return d.before.profile.Holds(d.before.Draft, echo)
	}
	return echo.Letters > 0 && echo.EndsIn(d.before.cursorLine())
}
