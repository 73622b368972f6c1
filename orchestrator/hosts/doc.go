// Package hosts gives each request to the machine that it names, and carries it there.
//
// The near side, where the agent is, starts `sh` on a host through the system's
// ssh or a prefix, copies cuemux there if need be, and keeps one link to it. The
// far side is an ordinary cuemux with its own runners, state folder and tmux, so
// tasks outlive the link.
//
//	near: Set ─ Host ─ link ─ ssh ═══ sh (bootstrap.sh) ─ Serve ─ Local :far
//
// The package promises:
//   - a call that runs or types something is carried out at most once, however
//     often the link drops;
//   - output in a reply that was lost is returned by the next poll;
//   - hosts share no lock, so a dead one delays no other;
//   - all that a host sends is bounded in size.
//
// Start with router.go and remote.go for the near side, and journal.go for what survives a drop.
package hosts
