package orchestrator

import (
	"fmt"

	"cuemux/orchestrator/api"
	"cuemux/orchestrator/internal/texts"
	"cuemux/prompts/mask"
)

// maskNotes guards against a client's own edit tool, which cuemux cannot stop from writing a mask
// over a secret. It warns with the first mask that the agent sees, and reports a file that has one.
func (l *Local) maskNotes(result api.Result) []string {
	notes := l.rescueEnvFiles()
	if !l.masksExplained.Load() && holdsMask(result.Value) && !l.masksExplained.Swap(true) {
		notes = append(notes, "a mask stands for a secret that is still in place: never write one to a file, with any tool; edit only the other lines")
	}
	return notes
}

func holdsMask(value any) (holds bool) {
	texts.Map(value, func(text string) string {
		holds = holds || mask.Occurs(text)
		return text
	})
	return holds
}

// rescueEnvFiles saves the earlier text of each .env file that has gained a mask, and returns a
// note for each. The file itself is the person's, and is left alone.
func (l *Local) rescueEnvFiles() (notes []string) {
	for _, file := range l.user.Overwritten() {
		var err error
		if file.Earlier != nil {
			err = l.Config.Home.Rescue(file.Path, file.Modified, file.Earlier)
		}
		remedy := "cuemux has no earlier copy, so ask the person for the value"
		if err != nil {
			remedy = fmt.Sprintf("its earlier text could not be saved (%v), so ask the person for the value", err)
		} else if saved := l.Config.Home.Rescued(file.Path); saved != "" {
			remedy = fmt.Sprintf("its earlier text is saved as %s: tell the person, and bring the real lines back from there with cp or grep", saved)
		}
		notes = append(notes, fmt.Sprintf("%s holds the mask of %s in place of the secret; %s", file.Path, file.Source, remedy))
	}
	return notes
}

// reachesAgent reports whether a request's notes go into a reply. The server also makes requests for
// itself, and drops the notes of a listing that it gathers from hosts.
func (l *Local) reachesAgent(call api.Call, request api.Request) bool {
	switch request.(type) {
	case *api.ReadHeadline, *api.Interrupt:
		return false
	}
	return call.Caller.OverMCP && (l.Config.Host == "" || request.Effect() == api.Runs)
}
