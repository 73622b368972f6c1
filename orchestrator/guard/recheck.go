package guard

import (
	"encoding/json"
	"errors"
	"io"
	"os"

	"cuemux/orchestrator/api"
	"cuemux/orchestrator/config"
	"cuemux/orchestrator/internal/rules"
	"cuemux/panes/runner"
)

// RecheckMode is the argument that makes the binary [Recheck] a command.
const RecheckMode = "__recheck"

const recheckVersion = 1

// recheckInput is a command that has waited for approval, with what its rules depend on.
type recheckInput struct {
	Version                     int
	Project, Root, SettingsPath string
	Call                        api.Call
	Script                      rules.Script
}

// recheck returns what a runner starts once the person has said yes. That may be
// minutes later, with no server left, and a rule may have been added meanwhile.
// Its environment is this process's and not the task's, which the agent chooses.
func (g *Guard) recheck(call api.Call, script rules.Script) *runner.Recheck {
	input, _ := json.Marshal(recheckInput{recheckVersion, g.config.Project, call.Root, g.config.SettingsPath, call, script}) // it is plain data
	return &runner.Recheck{Command: []string{config.Program(), RecheckMode}, Env: os.Environ(), Input: input}
}

// Recheck applies the rules as they are now to a command that a person has
// approved. It returns an error if the command must not start.
func Recheck(in io.Reader) error {
	var input recheckInput
	if err := json.NewDecoder(in).Decode(&input); err != nil || input.Version != recheckVersion {
		return errors.New("cuemux was replaced while the command waited, so its rules cannot be checked again")
	}
	input.Call.Root = input.Root
	p, err := Resolve(config.Config{Project: input.Project, SettingsPath: input.SettingsPath}, input.Call)
	if err != nil {
		return err
	}
	return new(question).add(rules.Check(input.Script, p.Rules...))
}
