package tasks

import (
	"context"
	"strings"

	"cuemux/orchestrator/api"
	"cuemux/prompts"
)

// Headline carries out [api.ReadHeadline].
func (t *Task) Headline(ctx context.Context) (api.Headline, error) {
	const searched, longestCommand, longestLine = 2 << 10, 80, 120
	status, err := t.Status(ctx, noWait)
	if err != nil {
		return api.Headline{}, err
	}
	log := t.Log(status)
	tail := strings.TrimSpace(string(log.Bytes(max(0, log.Size()-searched), log.Size())))
	line := strings.ToValidUTF8(tail[strings.LastIndexByte(tail, '\n')+1:], "")
	return api.Headline{ID: t.Ref(), Command: prompts.Printable(t.shown(), longestCommand), Line: prompts.Printable(line, longestLine)}, nil
}
