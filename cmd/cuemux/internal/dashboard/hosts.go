package dashboard

import (
	"context"
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"cuemux/cmd/cuemux/internal/display"
	"cuemux/orchestrator/api"
	"cuemux/orchestrator/hosts"
	"cuemux/panes/tmux"
)

// hostsInterval is the time between polls of the hosts, and how long each may take.
const hostsInterval = 2 * time.Second

// hostRows is a message: the tasks and agents on hosts have changed.
type hostRows []row

// machines returns this machine and the hosts.
func (f *feed) machines() *hosts.Set { return f.hostSet.Load() }

// closeLinks ends the links to hosts. They are made again when next needed.
func (f *feed) closeLinks() {
	if old := f.hostSet.Swap(hosts.NewSet(f.Local, hosts.Options{Version: f.Version})); old != nil {
		old.Close()
	}
}

// pollHosts lists every host's tasks and agents. While nobody sees the dashboard, it closes the links instead.
func (f *feed) pollHosts() (tea.Msg, time.Duration) {
	if f.hidden.Load() {
		f.closeLinks()
		return hostRows(nil), hiddenTabsInterval
	}
	var rows hostRows
	for _, answer := range hosts.Each(f.ctx, f.machines(), hostsInterval, rowsOfHost) {
		rows = append(rows, answer.Value...)
		if answer.Err != nil {
			rows = append(rows, unreachableRow(answer.Host, answer.Err))
		}
	}
	return rows, hostsInterval
}

func rowsOfHost(ctx context.Context, host *hosts.Host) (rows []row, err error) {
	list, _, err := api.Do(ctx, host, personsCall, &api.ListTasks{Scope: api.Recent})
	if err != nil {
		return nil, err
	}
	for _, task := range slices.Backward(list.Tasks) {
		rows = append(rows, taskRow(task, 0, false))
	}
	tabs, _, _ := api.Do(ctx, host, personsCall, &api.ListTabs{Gone: true, Details: true}) // a host without tmux has none
	rows = merged(rows, agentRows(tabs, time.Now()))
	for i := range rows {
		rows[i].host, rows[i].detail = host.Name, joined("@"+host.Name, rows[i].detail)
	}
	return rows, nil
}

func unreachableRow(name string, err error) row {
	return row{
		id: "@" + name, section: unreachable, state: display.State{Mark: tmux.FailedMark, Word: "no link", Style: display.Warning},
		title: name, explanation: display.Text(err.Error()),
	}
}
