// Package store keeps everything that cuemux has on disk, in the state folder:
//
//	tasks/ID/task.json      what was run; written once, by the runner
//	tasks/ID/command        the whole command, when it is long
//	tasks/ID/log.OFF.LINE   clean output from that offset and line on
//	tasks/ID/result.json    how it ended; written once, and then the truth
//	tasks/ID/result.draft   empty, until it is renamed to that
//	tasks/ID/position       how far it has been returned by polls
//	tasks/ID/skipped-edits  the files for which git got no editor
//	tasks/ID/changes.json   the files that it changed; their copies are in
//	checkpoints/            package checkpoint
//	live/, unread/, unrecorded/   an entry for each such task, so that nothing
//	                        has to walk the finished ones
//	latest/                 an entry for each of a project's last finished tasks
//	sessions/               what shell sessions carry from command to command
//	tabs/                   what the conductor knows of each tab and worker, and answers
//	approvals/              the questions that wait for a person in a window
//	folders/                what Claude Code's hooks tell of an agent's folder
//	shells/, installs/      links to servers for Claude's Bash; what uninstall needs
//	rescued/                .env files as they were before a mask was written there
//	notices.json            the latest notices, so that none is sent twice
//	links/, ssh/, wake/     a host's journals, ssh's sockets, and links to servers
//	awaited/                the tasks that a client waits to be woken for
//	alan.db*                the database of past commands: package history
//	last-run                where `cuemux run` last opened a window
//	run/, locks/            sockets, scratch files and locks of live processes
//
// A session's secrets are kept elsewhere: see volatile.go.
//
// Any number of processes may use it at once. Folders are 0700 and files 0600.
// Nothing is synced: what was written survives the death of any process, and
// after a power cut a damaged file reads as a missing one. Every JSON file
// carries its format's version, and one of a newer format is never changed.
//
// Start with task.go.
package store
