package early

import (
	"os"

	"cuemux/panes/keeper"
)

func init() {
	if len(os.Args) > 1 && os.Args[1] == keeper.Mode {
		os.Exit(keeper.Main(os.Args[2:]))
	}
}
