package journal

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

// A file's name holds the time of its first reading, so that names sort by age. A file under
// any other name is the user's.
const nameLayout = "journal-20060102T150405.000Z.csv"

// files is the least number that share the quota, so that making room loses little.
const files = 8

// file is the part of an os.File that a folder uses.
type file interface {
	io.WriteCloser
	Truncate(size int64) error
}

func create(path string) (file, error) {
	return os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
}

// folder keeps a journal's files within their quota.
type folder struct {
	directory string
	quota     int64
	create    func(path string) (file, error)

	open file
	path string
	size int64
	// older lists the other files, oldest first, and held is their size.
	older []fs.FileInfo
	held  int64
}

func (f *folder) isFull() bool { return f.size >= f.quota/files }

// append adds whole rows to the open file, or to a new one that begins at a time. It leaves no part of a row.
func (f *folder) append(begins time.Time, rows []byte) error {
	if f.open == nil {
		if err := f.begin(begins); err != nil {
			return err
		}
	}
	if err := f.makeRoom(int64(len(rows))); err != nil {
		return err
	}
	if _, err := f.open.Write(rows); err != nil {
		return errors.Join(err, f.open.Truncate(f.size))
	}
	f.size += int64(len(rows))
	return nil
}

// begin names the new file after every older one, even where the clock was set back, or it would be the next to go.
func (f *folder) begin(at time.Time) error {
	if err := os.MkdirAll(f.directory, 0o755); err != nil {
		return err
	}
	entries, err := os.ReadDir(f.directory)
	if err != nil {
		return err
	}
	f.older, f.held = nil, 0
	for _, entry := range entries {
		began, foreign := time.Parse(nameLayout, entry.Name())
		if info, gone := entry.Info(); foreign == nil && gone == nil && info.Mode().IsRegular() {
			f.older, f.held = append(f.older, info), f.held+info.Size()
			if next := began.Add(time.Millisecond); at.Before(next) {
				at = next
			}
		}
	}
	f.path = filepath.Join(f.directory, at.UTC().Format(nameLayout))
	created, err := f.create(f.path)
	if err == nil {
		f.open = created
	}
	return err
}

// makeRoom deletes the oldest files until so many more bytes fit in the quota.
func (f *folder) makeRoom(bytes int64) error {
	if f.size+bytes > f.quota {
		return fmt.Errorf("a quota of %d bytes is too small", f.quota)
	}
	for f.held+f.size+bytes > f.quota {
		err := os.Remove(filepath.Join(f.directory, f.older[0].Name()))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		f.older, f.held = f.older[1:], f.held-f.older[0].Size()
	}
	return nil
}

// close ends the open file, if there is one, and removes it if it is empty.
func (f *folder) close() error {
	if f.open == nil {
		return nil
	}
	err := f.open.Close()
	if f.size == 0 {
		err = errors.Join(err, os.Remove(f.path))
	}
	f.open, f.size = nil, 0
	return err
}
