package tmux

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Client is a terminal that shows a session.
type Client struct {
	TTY, SessionID string
	// lastKey is when the person last pressed a key, in Unix seconds.
	lastKey int64
	// flags and panes are lists, each item followed by a comma. The panes are
	// those of the window that the client shows.
	flags, panes string
}

func (c Client) has(flag string) bool { return strings.Contains(","+c.flags, ","+flag+",") }

// Watches reports whether the client shows the pane to a person who has pressed a
// key since then. tmux knows that a terminal has lost the focus only with
// focus-events on, and does not know which window iTerm2 shows in control mode.
func (c Client) Watches(pane string, since time.Time) bool {
	return c.shows(pane) && c.has("focused") && !c.has("control-mode") && c.lastKey >= since.Unix()
}

// MayHaveTyped reports whether keys that the pane got since then can be this
// client's. In control mode, as iTerm2 uses it, keys count as no activity.
func (c Client) MayHaveTyped(pane string, since time.Time) bool {
	return c.shows(pane) && (c.has("control-mode") || c.lastKey >= since.Unix())
}

func (c Client) shows(pane string) bool { return strings.Contains(","+c.panes, ","+pane+",") }

// Clients lists the attached clients, the one used last first.
func (s Server) Clients(ctx context.Context) ([]Client, error) { return s.listClients(ctx) }

func (s Server) listClients(ctx context.Context, scope ...string) ([]Client, error) {
	const format = "#{client_activity} #{session_id} #{client_flags}, #{P:#{pane_id}#,} #{client_tty}"
	reply, err := s.Run(ctx, append(Command{"list-clients", "-F", format}, scope...))
	var clients []Client
	for line := range strings.Lines(reply) {
		if words := strings.Fields(line); len(words) == 5 {
			lastKey, _ := strconv.ParseInt(words[0], 10, 64)
			clients = append(clients, Client{lastKey: lastKey, SessionID: words[1], flags: words[2], panes: words[3], TTY: words[4]})
		}
	}
	slices.SortStableFunc(clients, func(a, b Client) int { return cmp.Compare(b.lastKey, a.lastKey) })
	return clients, err
}

// ShowMessage shows one line in the status line of every attached client, until
// a key is pressed or the time is over. It returns how many clients show it.
func (s Server) ShowMessage(ctx context.Context, text string, lasts time.Duration) (shown int, err error) {
	clients, err := s.Clients(ctx)
	clients = slices.DeleteFunc(clients, func(c Client) bool { return c.has("control-mode") })
	if IsGone(err) || err == nil && len(clients) == 0 {
		return 0, nil
	} else if err != nil {
		return 0, err
	}
	usage, err := s.Run(ctx, Command{"display-message", "-p", "#{version}"}, Command{"list-commands", "display-message"})
	if err != nil {
		return 0, err
	}
	display := Command{"display-message", "-d", strconv.FormatInt(lasts.Milliseconds(), 10)}
	if strings.Contains(usage, "[-aC") { // from 3.6 on, panes can go on drawing meanwhile
		display = append(display, "-C")
	}
	// tmux expands the text as a time and as a format, and then reads styles in it.
	message := []string{"--", Literal(strings.NewReplacer("%", "%%", "#", "##").Replace(text))}
	if strings.HasPrefix(usage, "3.2") { // its -c is broken, so only the latest client can be reached
		_, err = s.Run(ctx, append(display, message...))
		return 1, err
	}
	for _, client := range clients {
		if _, failure := s.Run(ctx, slices.Concat(display, Command{"-c", client.TTY}, message)); failure != nil {
			err = errors.Join(err, failure)
		} else {
			shown++
		}
	}
	return shown, err
}
