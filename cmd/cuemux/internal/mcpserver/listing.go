package mcpserver

import (
	"context"
	"strings"

	"github.com/mark3labs/mcp-go/server"

	"cuemux/orchestrator/guard"
)

// listing is what the tools' definitions depend on.
type listing struct {
	// text fills placeholders.
	text *strings.Replacer
	// enabled says, for each value of the "listed" tag, whether such arguments are shown.
	enabled map[string]bool
}

func (s *services) listing(ctx context.Context) listing {
	const mostNamed = 8
	client := server.ClientSessionFromContext(ctx).(server.SessionWithClientInfo).GetClientInfo().Name
	names, _ := s.hostNames()
	enabled := map[string]bool{"": true, "sandbox": guard.MayConfine(s.config, client), "hosts": len(names) > 0}
	if len(names) > mostNamed {
		names = append(names[:mostNamed], "more in zsh_health")
	}
	folder := "Each call starts in the project: a cd does not carry."
	if carriesFolder(ctx) {
		folder = "It starts in your Bash's folder. A cd carries to later zsh calls (not to Bash), unless the reply has next_cwd=."
	}
	return listing{text: placeholders(s.config, "{hosts}", strings.Join(names, ", "), "{folder}", folder), enabled: enabled}
}
