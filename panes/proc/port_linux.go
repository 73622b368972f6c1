package proc

import (
	"bufio"
	"errors"
	"io/fs"
	"os"
)

func listensOn(port int) (bool, error) {
	if found, err := listedIn("/proc/net/tcp", port); found || err != nil {
		return found, err
	}
	found, err := listedIn("/proc/net/tcp6", port)
	if errors.Is(err, fs.ErrNotExist) { // IPv6 is off
		return false, nil
	}
	return found, err
}

func listedIn(table string, port int) (bool, error) {
	file, err := os.Open(table)
	if err != nil {
		return false, err
	}
	defer file.Close()
	rows := bufio.NewScanner(file)
	for rows.Scan() {
		if local, listening := parseSocketRow(rows.Text()); listening && local == port {
			return true, nil
		}
	}
	return false, rows.Err()
}
