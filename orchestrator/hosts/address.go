package hosts

import (
	"fmt"
	"slices"
	"strings"

	"cuemux/orchestrator/api"
	"cuemux/prompts"
	"cuemux/prompts/lazy"
)

// locate returns an address as its machine knows it, and that machine, which is ""
// for this one. named is the host that the call names, if any.
func (s *Set) locate(address string, isTask bool, named string) (id, host string, err error) {
	if id, host = s.splitTarget(address); isTask && !strings.HasPrefix(address, "@") {
		id, host = api.Ref(address).Split()
	}
	switch {
	case host != "" && named != "" && host != named:
		return "", "", fmt.Errorf("%.80q is not on host %s; leave out host", address, named)
	case host == "" && named != "":
		host = named
	case host == "":
		host, _ = s.taskHosts.Get(id)
	}
	if host != "" {
		_, err = s.Get(host)
	}
	return id, host, err
}

// certainID matches what cannot be a label or a title: a task's id or a pane's.
var certainID = lazy.Regexp(`^(%\d+|[0-9a-fA-F]{8})$`)

// splitTarget takes a terminal's address apart. A tab's label may hold an "@" of its
// own, as in "me@laptop", so only a host that is set up counts, except after an id.
func (s *Set) splitTarget(address string) (local, host string) {
	if local, host = api.Ref(address).Split(); host == "" {
		return address, ""
	}
	settings, _ := s.local.Config.Settings() // Get reports a mistake
	_, known := settings.Hosts[host]
	tmuxWindow := local == "" || strings.HasSuffix(local, ":") // @3, or work:@3
	if known && !tmuxWindow || certainID().MatchString(local) {
		return local, host
	}
	return address, ""
}

// addressesOf returns the tasks and terminals that a request names.
func addressesOf(request api.Request) (addresses []string) {
	switch r := request.(type) {
	case *api.PollMany:
		return r.Tasks
	case *api.WaitTabs:
		for _, tab := range r.Tabs {
			addresses = append(addresses, tab.Target)
		}
	case api.Addressed:
		address, _ := r.Named()
		addresses = []string{*address}
	}
	return slices.DeleteFunc(addresses, func(address string) bool { return address == "" })
}

// namesTasks reports whether each of a request's addresses must be a task's.
func namesTasks(request api.Request) (isTask bool) {
	if one, names := request.(api.Addressed); names {
		_, isTask = one.Named()
	}
	_, pollsMany := request.(*api.PollMany)
	return isTask || pollsMany
}

func refsTo(addresses []string, host string) (refs []api.Ref) {
	for _, address := range addresses {
		refs = append(refs, api.RefTo(prompts.Printable(address, 80), host))
	}
	return refs
}
