package tmux

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"
)

// Client is a terminal that shows a session.
type Client struct {
	TTY, SessionID string
	activity       int
}

// Clients lists the attached clients, the one used last first.
func (s Server) Clients(ctx context.Context) ([]Client, error) { return s.listClients(ctx) }

func (s Server) listClients(ctx context.Context, scope ...string) ([]Client, error) {
	reply, err := s.Run(ctx, append(Command{"list-clients", "-F", "#{client_activity} #{session_id} #{client_tty}"}, scope...))
	var clients []Client
	for line := range strings.Lines(reply) {
		if words := strings.Fields(line); len(words) == 3 {
			activity, _ := strconv.Atoi(words[0])
			clients = append(clients, Client{TTY: words[2], SessionID: words[1], activity: activity})
		}
	}
	slices.SortStableFunc(clients, func(a, b Client) int { return cmp.Compare(b.activity, a.activity) })
	return clients, err
}
