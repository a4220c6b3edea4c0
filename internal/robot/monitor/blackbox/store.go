package blackbox

import (
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"syscall"
	"time"

	"github.com/google/renameio/v2"
)

// A log's name holds the alarm's time, so that names sort by age, and the log's
// checksum, by which it is known to be ours: a copy under another name, or a file
// that was edited, is the user's.
const timeLayout = "20060102T150405.000Z"

const nameSyntax = `alarm-(\d{8}T\d{6}\.\d{3}Z)-([0-9a-f]{8})\.(csv|mcap)`

var (
	namePattern = regexp.MustCompile(`^` + nameSyntax + `$`)
	// unfinishedPattern matches the name under which renameio writes a log.
	unfinishedPattern = regexp.MustCompile(`^\.` + nameSyntax + `\d+$`)
)

// content is one log of an alarm. write gives the same bytes every time, so that
// they need never be held.
type content struct {
	extension string
	write     func(io.Writer) error
}

// digest takes the size and the checksum of what is written to it.
type digest struct {
	size int64
	sum  uint32
}

func (d *digest) Write(data []byte) (int, error) {
	d.size, d.sum = d.size+int64(len(data)), crc32.Update(d.sum, crc32.IEEETable, data)
	return len(data), nil
}

func (d *digest) checksum() string { return fmt.Sprintf("%08x", d.sum) }

// store writes an alarm's logs in order, as far as they fit in the quota. The oldest
// others make room for them, in the quota and on the disk.
func store(directory string, quota int64, alarm time.Time, logs ...content) (paths []string, err error) {
	if err := os.MkdirAll(directory, 0o755); err != nil {
		return nil, err
	}
	old, err := survey(directory)
	if err != nil {
		return nil, err
	}
	stamp := old.following(alarm)
	for _, log := range logs {
		var d digest
		if err := log.write(&d); err != nil {
			return paths, err
		}
		if d.size > quota {
			return paths, fmt.Errorf("the %s log needs %d bytes, and the whole quota leaves %d", log.extension, d.size, quota)
		}
		quota -= d.size
		path := filepath.Join(directory, fmt.Sprintf("alarm-%s-%s%s", stamp, d.checksum(), log.extension))
		if err := old.makeRoom(quota, d.size, func() error { return writeFile(path, log.write) }); err != nil {
			return paths, err
		}
		paths = append(paths, path)
	}
	return paths, nil
}

func writeFile(path string, write func(io.Writer) error) error {
	file, err := renameio.NewPendingFile(path, renameio.WithPermissions(0o644), renameio.WithTempDir(filepath.Dir(path)))
	if err != nil {
		return err
	}
	defer file.Cleanup() //nolint:errcheck // At worst a temporary file is left, for survey to find.
	if err := write(file); err != nil {
		return err
	}
	return file.CloseAtomicallyReplace()
}

// shelf lists our logs in a directory, oldest first.
type shelf []shelved

type shelved struct {
	path string
	size int64
}

// survey finds our logs, and deletes the unfinished ones that a kill has left.
func survey(directory string) (s shelf, err error) {
	entries, err := os.ReadDir(directory)
	for _, entry := range entries {
		path := filepath.Join(directory, entry.Name())
		if !entry.Type().IsRegular() {
			continue
		}
		if unfinishedPattern.MatchString(entry.Name()) {
			_ = os.Remove(path) // it is no reason to lose the next log
		} else if size, ours := measure(path); ours {
			s = append(s, shelved{path, size})
		}
	}
	return s, err
}

// following returns the time for a new log's name. It follows every older log's even where
// the clock was set back, or the new log would be the next to go.
func (s shelf) following(alarm time.Time) string {
	if len(s) > 0 {
		newest, _ := time.Parse(timeLayout, namePattern.FindStringSubmatch(filepath.Base(s[len(s)-1].path))[1])
		if next := newest.Add(time.Millisecond); alarm.Before(next) {
			alarm = next
		}
	}
	return alarm.UTC().Format(timeLayout)
}

// makeRoom deletes the oldest logs until the others fit in the quota, and write finds space. If the
// disk is still full when as much has been freed as is needed, something else fills it, and the rest stay.
func (s *shelf) makeRoom(quota, needed int64, write func() error) error {
	for {
		var size int64
		for _, log := range *s {
			size += log.size
		}
		if size <= quota {
			err := write()
			full := errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT)
			if !full || len(*s) == 0 || needed <= 0 {
				return err
			}
			needed -= (*s)[0].size
		}
		if err := os.Remove((*s)[0].path); err != nil {
			return err
		}
		*s = (*s)[1:]
	}
}

// measure returns the size of a file, if it is a log just as store wrote it.
func measure(path string) (size int64, ours bool) {
	match := namePattern.FindStringSubmatch(filepath.Base(path))
	if match == nil {
		return 0, false
	}
	file, err := os.Open(path)
	if err != nil {
		return 0, false
	}
	defer file.Close()
	var d digest
	if _, err := io.Copy(&d, file); err != nil || d.checksum() != match[2] {
		return 0, false
	}
	return d.size, true
}
