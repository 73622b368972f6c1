package clients

import "cuemux/prompts/lazy"

// ReplyBytes returns how much output a reply can hold without the client cutting it
// again, or 0 if that is not known. It leaves room for the status, the notes and the
// quoting of JSON. meta is the call's _meta.
func (c *Client) ReplyBytes(meta map[string]any) int {
	switch c {
	case Claude: // It cuts at 50,000 characters.
		return 44_000
	case Gemini: // 40,000 characters
		return 34_000
	case Codex: // 40 KB, but 12 KB for a model that it does not know
		turn, _ := meta["x-codex-turn-metadata"].(map[string]any)
		if model, _ := turn["model"].(string); codexKnows().MatchString(model) {
			return 32_000
		}
		return 9_000
	}
	return 0
}

var codexKnows = lazy.Regexp(`^gpt-([5-9]|\d\d)\b`)
