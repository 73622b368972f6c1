package store

// MarkUnread puts the task back on its project's list of unread results.
func (t Task) MarkUnread(project string) error { return t.enter(Unread(project)) }
