package safety_test

import (
	"testing"

	"cuemux/cmd/dev/rig"
)

func TestAQuestionAboutTypingShowsWhatIsAnswered(t *testing.T) {
	t.Parallel()
	box := newBox(t, someRules)
	client, person := withPerson(box)
	id := client.Zsh(`read -p "Drop $((6*7)) tables? [y/N] "`).ID
	client.Fails("zsh_send", rig.Args{"task_id": id, "input": "ship stage 1"})
	wantIn(t, person.wasAsked(t), "In answer to:", "Drop 42 tables? [y/N]")
}
