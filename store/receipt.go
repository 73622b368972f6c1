package store

// Receipt says how to turn a client's file, as `cuemux install` left it, back into what it was.
type Receipt struct {
	// Sum is that of the text to which the edits apply.
	Sum     string     `json:"sum"`
	Existed bool       `json:"existed"`
	Edits   []TextEdit `json:"edits"`
}

// TextEdit replaces the bytes from Start up to End.
type TextEdit struct {
	Start int    `json:"start"`
	End   int    `json:"end"`
	New   string `json:"new"`
}

func (h Home) receiptPath(file string) string { return h.Path("installs", fileName(file)+".json") }

// Receipt returns a file's receipt.
func (h Home) Receipt(file string) (r Receipt, err error) {
	err = readJSON(h.receiptPath(file), &r)
	return r, err
}

// KeepReceipt replaces a file's receipt, unless a newer cuemux has written that.
func (h Home) KeepReceipt(file string, r Receipt) error {
	return replaceUnlessNewer(h.receiptPath(file), r)
}

// DropReceipt removes a file's receipt, if it has one.
func (h Home) DropReceipt(file string) { removeUnlessNewer(h.receiptPath(file)) }
