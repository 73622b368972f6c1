package orchestrator

import (
	"cuemux/orchestrator/api"
	"cuemux/orchestrator/clients"
	"cuemux/orchestrator/clients/claudecwd"
)

// locate gives a call the folder in which the client's own shell would start a command. On a host a
// cd never carries over to the next command, because a dropped link would silently forget it.
func (l *Local) locate(call api.Call, request api.Request) api.Call {
	call.Folder = l.Tasks.ProjectFolder()
	call.Root = call.Folder
	if client := clients.Calling(call.Caller.Client); client == nil || !client.CarriesFolder || l.Config.Host != "" {
		return call
	}
	_, runs := request.(*api.Run)
	_, spawns := request.(*api.Spawn)
	place := l.folders.Locate(claudecwd.Call{
		ID: call.Caller.CallID, Starts: runs || spawns, Roots: call.Caller.Roots, Project: call.Root, Pinned: l.Config.ProjectNamed,
	})
	call.Folder, call.Root, call.Mover = place.Dir, place.Root, place
	return call
}
