package runner

import "time"

// A process that runs one command can borrow a ready runner from a standby process. The runner
// connects to the borrower itself, so the lender cannot lose a command or its acceptance on the
// way.

// Borrow asks the lender at a socket to send a runner to the borrower's.
func Borrow(lender, borrower string) error {
	conn, err := Dial(lender)
	if err != nil {
		return err
	}
	defer conn.Close()
	_ = conn.SetWriteDeadline(time.Now().Add(time.Second))
	return newWire(conn).send(message{Borrower: borrower})
}

// TakeBorrowers passes on each borrower's socket, until the listener is closed.
func (l Listener) TakeBorrowers(asked func(borrower string)) {
	l.serve(func(w *wire) {
		m, err := w.receive()
		if w.Close(); err == nil && m.Borrower != "" {
			asked(m.Borrower)
		}
	})
}

// Lend sends an idle runner to a borrower, for one command. Follow must be called
// after it, and returns when the runner is back.
func (c *Control) Lend(borrower string) error {
	if c.wire.send(message{Borrower: borrower}) != nil || !c.accepted() {
		c.Close()
		return ErrNotTaken
	}
	return nil
}

// workFor runs one command of a borrower's, and then reports back to the lender.
func (r *runner) workFor(lender *wire, borrower string) error {
	if err := lender.send(message{Accepted: true}); err != nil {
		return err
	}
	_ = r.work(borrower, true) // A borrower that has gone leaves the runner as good as it was.
	if err := r.dismissed.Err(); err != nil {
		return err
	}
	return lender.send(message{Status: &Status{}})
}
