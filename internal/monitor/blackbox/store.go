package blackbox

import (
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"github.com/google/renameio/v2"
)

// A log's name holds the alarm's time, so that names sort by age, and the log's
// checksum, by which it is known to be ours: a copy under another name, or a file
// that was edited, is the user's.
const timeLayout = "20060102T150405.000Z"

var namePattern = regexp.MustCompile(`^alarm-\d{8}T\d{6}\.\d{3}Z-([0-9a-f]{8})\.(csv|mcap)$`)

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

// store writes an alarm's logs in order, as far as they fit in the quota. After
// each it deletes the oldest others that exceed it.
func store(directory string, quota int64, alarm time.Time, logs ...content) (paths []string, err error) {
	room := quota
	for _, log := range logs {
		var d digest
		if err := log.write(&d); err != nil {
			return paths, err
		}
		if room -= d.size; room < 0 {
			return paths, fmt.Errorf("with a %s log of %d bytes, one alarm exceeds the whole quota of %d", log.extension, d.size, quota)
		}
		path := filepath.Join(directory, fmt.Sprintf("alarm-%s-%s%s", alarm.UTC().Format(timeLayout), d.checksum(), log.extension))
		if err := writeFile(path, log.write); err != nil {
			return paths, err
		}
		paths = append(paths, path)
		if err := prune(directory, paths, room); err != nil {
			return paths, err
		}
	}
	return paths, nil
}

func writeFile(path string, write func(io.Writer) error) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	file, err := renameio.NewPendingFile(path, renameio.WithPermissions(0o644))
	if err != nil {
		return err
	}
	defer file.Cleanup() //nolint:errcheck // At worst a temporary file is left.
	if err := write(file); err != nil {
		return err
	}
	return file.CloseAtomicallyReplace()
}

// prune keeps the newest of our logs that fit in room, besides those in keep.
func prune(directory string, keep []string, room int64) error {
	entries, err := os.ReadDir(directory)
	if err != nil {
		return err
	}
	for _, entry := range slices.Backward(entries) {
		path := filepath.Join(directory, entry.Name())
		if slices.Contains(keep, path) || !entry.Type().IsRegular() {
			continue
		}
		size, ours := measure(path)
		if room -= size; ours && room < 0 {
			if err := os.Remove(path); err != nil {
				return err
			}
		}
	}
	return nil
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
	if _, err := io.Copy(&d, file); err != nil || d.checksum() != match[1] {
		return 0, false
	}
	return d.size, true
}
