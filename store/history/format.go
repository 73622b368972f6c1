package history

import (
	"encoding/binary"
	"errors"
	"strconv"
	"time"

	"go.etcd.io/bbolt"
)

// The layout of format 1. Numbers are big-endian, and times Unix nanoseconds.
//
//	cuemux  format → "1", circuits → JSON, imported → see [Tx.Imported]
//	runs    pattern, task → ended, duration, project, command, exit code, ending, background
//	ages    ended, pattern, task → nothing; the bucket's sequence counts its keys
const (
	format = 1

	metaBucket, runsBucket, agesBucket  = "cuemux", "runs", "ages"
	formatKey, circuitsKey, importedKey = "format", "circuits", "imported"
)

var (
	errNewer   = errors.New("a newer cuemux wrote it, so it is left untouched; upgrade this one")
	errForeign = errors.New("it is another program's file, so it is left untouched; set ALAN_DB_PATH to a path of its own")
)

// Tx is a transaction. Its methods panic on damage, as bbolt's do, and
// [DB.View] and [DB.Update] recover.
type Tx struct{ meta, runs, ages *bbolt.Bucket }

// begin checks the format, and lays out a new file. It returns nil for a new
// file that is only being read.
func begin(bolt *bbolt.Tx) (*Tx, error) {
	meta := bolt.Bucket([]byte(metaBucket))
	if meta == nil {
		if name, _ := bolt.Cursor().First(); name != nil {
			return nil, errForeign
		}
		if !bolt.Writable() {
			return nil, nil
		}
		for _, name := range []string{metaBucket, runsBucket, agesBucket} {
			if _, err := bolt.CreateBucket([]byte(name)); err != nil {
				return nil, err
			}
		}
		meta = bolt.Bucket([]byte(metaBucket))
		if err := meta.Put([]byte(formatKey), []byte(strconv.Itoa(format))); err != nil {
			return nil, err
		}
	}
	version, _ := strconv.Atoi(string(meta.Get([]byte(formatKey))))
	if version > format {
		return nil, errNewer
	}
	tx := &Tx{meta, bolt.Bucket([]byte(runsBucket)), bolt.Bucket([]byte(agesBucket))}
	if version != format || tx.runs == nil || tx.ages == nil {
		panic("its format number or a bucket is missing")
	}
	return tx, nil
}

const runSize = 4*8 + 4 + 2

func (r Run) key() []byte { return append(r.Pattern.bytes(), r.Task...) }

func (r Run) value() []byte {
	value := make([]byte, 0, runSize)
	for _, number := range []uint64{uint64(r.Ended.UnixNano()), uint64(r.Duration), uint64(r.Project), uint64(r.Command)} {
		value = binary.BigEndian.AppendUint64(value, number)
	}
	value = append(binary.BigEndian.AppendUint32(value, uint32(r.ExitCode)), byte(r.Ending), 0)
	if r.Background {
		value[runSize-1] = 1
	}
	return value
}

func decodeRun(key, value []byte) Run {
	if len(key) < 8 || len(value) != runSize || Ending(value[36]) > Killed || value[37] > 1 {
		panic("a run is malformed")
	}
	number := binary.BigEndian.Uint64
	return Run{
		Pattern:    Digest(number(key)),
		Task:       string(key[8:]),
		Ended:      decodeTime(value),
		Duration:   time.Duration(number(value[8:])),
		Project:    Digest(number(value[16:])),
		Command:    Digest(number(value[24:])),
		ExitCode:   int(int32(binary.BigEndian.Uint32(value[32:]))),
		Ending:     Ending(value[36]),
		Background: value[37] == 1,
	}
}

func decodeTime(data []byte) time.Time { return time.Unix(0, int64(binary.BigEndian.Uint64(data))) }
