package settings

import "cuemux/store/checkpoint"

// Undo says whether commands get checkpoints, and what those may cost.
type Undo struct {
	Enabled bool
	Limits  checkpoint.Limits
}

func readUndo(t *table, undo *Undo) {
	limit := func(key string, into *int64, unit int64) {
		const most = 1 << 30
		number := *into / unit
		if typed(t, key, &number, "a whole number, without quotes"); number < 1 || number > most {
			t.mistake(key, "give a number from 1 to 1073741824; enabled = false turns checkpoints off")
		}
		*into = number * unit
	}
	t.flag("enabled", &undo.Enabled)
	limit("max_file_mb", &undo.Limits.FileBytes, 1<<20)
	limit("max_files", &undo.Limits.Files, 1)
	limit("max_total_mb", &undo.Limits.TotalBytes, 1<<20)
}
