// Package memory learns from finished commands. NEVERHANG refuses a pattern
// that keeps timing out, and A.L.A.N. keeps statistics that fade with age.
//
// A task's life, as this package sees it:
//
//	Admit ─┬─ Running … ── Observe ── Remarks ── Record
//	       └─ Withdraw (it never started)
//
// All but Record are on a command's reply path, and never wait for the database.
// Admit reads a small copy of the circuits, and starts loading the pattern's
// latest runs for the notes that come later. Observe makes an outcome count in
// this process at once. Record makes it count for all, once for each task
// however often it is called.
//
// With an unusable database, commands run, this process's own circuits and
// notes still work, and [Memory.Health] gives the reason.
package memory
