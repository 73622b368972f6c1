package soak

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"cuemux/cmd/dev/rig"
	"cuemux/cmd/internal/mcpclient"
)

// repliesOf splits the reply to a poll of several tasks, none of whose output has a "[".
func repliesOf(text string) (replies []rig.Reply) {
	var part string
	for line := range strings.Lines(text) {
		if part += line; strings.HasPrefix(line, "[") {
			if reply := mcpclient.ParseReply(part); reply.State != "" {
				replies = append(replies, reply)
			}
			part = ""
		}
	}
	return replies
}

// Each round starts tasks that end at random moments, some after a question, and
// collects them through every kind of wait, each call on another server.
func TestEveryKindOfWaitReturnsEachByteOnce(t *testing.T) {
	rounds, width := sized(2, 60), sized(8, 30)
	box := rig.New(t)
	servers := []*rig.Client{box.Serve(), box.Serve()}
	before := takeStock(box, servers...)
	random := rand.New(rand.NewPCG(*seed, 0))
	server := func() *rig.Client { return servers[random.IntN(len(servers))] }
	for round := range rounds {
		var open []string
		want, got := map[string]string{}, map[string]string{}
		for i := range width {
			first := 1000*round + 20*i
			command := fmt.Sprintf("seq %d %d; sleep 0.%02d; %s seq %d %d; exit 3",
				first, first+4, random.IntN(40), []string{"", "read -rs _;"}[random.IntN(2)], first+5, first+9)
			started := server().Zsh(command, rig.Args{"settle": 0.01})
			want[started.ID], got[started.ID] = count(first, first+9), started.Output
			open = append(open, started.ID)
		}
		for len(open) > 0 {
			if random.IntN(3) == 0 { // this wait takes no output
				server().Text("tabs_wait", rig.Args{"targets": open, "timeout": 5})
			}
			text := server().Text("zsh_poll", rig.Args{"task_ids": open, "all": random.IntN(2) == 0, "wait": 0.5})
			for _, r := range repliesOf(text) {
				got[r.ID] += r.Output
				if r.Fields["waiting"] != "" {
					server().Text("zsh_send", rig.Args{"task_id": r.ID, "input": "", "wait": 0})
				} else if r.State != "RUNNING" {
					last := server().Poll(r.ID)
					if got[r.ID] += last.Output; got[r.ID] != want[r.ID] || last.Fields["exit"] != "3" {
						t.Fatalf("seed %d, round %d: got %q and %+v, want %q", *seed, round, got[r.ID], last, want[r.ID])
					}
					open = slices.DeleteFunc(open, func(id string) bool { return id == r.ID })
				}
			}
		}
	}
	t.Logf("%d tasks, %d at once", rounds*width, width)
	before.nothingIsLeft(t)
}
