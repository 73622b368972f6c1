package iterm

import lru "github.com/hashicorp/golang-lru/v2"

// address is the tab in which a session was last seen. iTerm2 looks up a session's
// id only within a tab, so with it the script need not list every session. A stale
// one finds nothing, and the script then lists them.
type address struct {
	// Window is an id, and Tab a position from 0.
	Window int `json:"window"`
	Tab    int `json:"tab"`
}

// addresses is keyed by session id, which is unique across runs of iTerm2.
var addresses, _ = lru.New[string, address](1024) // fails only for a size below 1

func knownAddresses(ids []string) map[string]address {
	known := map[string]address{}
	for _, id := range ids {
		if a, ok := addresses.Get(id); ok {
			known[id] = a
		}
	}
	return known
}

func rememberAddresses(seen map[string]address) {
	for id, a := range seen {
		addresses.Add(id, a)
	}
}
