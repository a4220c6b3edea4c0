package bag

import (
	"bytes"
	"io"
	"regexp"
	"strings"

	"github.com/ood-monitor/ood_monitor/internal/core/mcap"
)

// The first bytes of the other kinds of file.
const (
	sqliteMagic = "SQLite format 3\x00"
	ros1Magic   = "#ROSBAG V2.0\n"
	zstdMagic   = "\x28\xb5\x2f\xfd"
)

// container is one format of file.
type container struct {
	name      string
	extension string // a regular expression
	magic     string
	// add declares the part's topics, counts their messages and adds its blocks.
	add func(*part) error
	// attach, if set, runs whenever the part is opened. It is for a library that
	// wants the file by name, which may be gone once attach returns.
	attach func(p *part, file string) error
}

// containers lists the formats. A new one needs a row here, and nothing outside
// this package: folders, splits, compression and the audit come with it.
func containers() []container {
	return []container{
		{name: "an MCAP file", extension: `mcap`, magic: mcap.Magic, add: addMCAP},
		{name: "an SQLite database", extension: `db3`, magic: sqliteMagic, add: addSQLite, attach: attachSQLite},
		// ROS 1 adds .active while it records.
		{name: "a ROS 1 bag of version 2.0", extension: `bag(\.active)?`, magic: ros1Magic, add: addROS1},
	}
}

// storageName matches the names of a bag's files.
var storageName = regexp.MustCompile(`(?i)\.(` + describe(func(c container) string { return c.extension }, "|") + `)(\.zstd?)?$`)

func describe(text func(container) string, separator string) string {
	var texts []string
	for _, c := range containers() {
		texts = append(texts, text(c))
	}
	return strings.Join(texts, separator)
}

// containerOf tells a file's format by its first bytes.
func containerOf(file io.ReaderAt) (container, error) {
	for _, c := range containers() {
		if startsWith(file, c.magic) {
			return c, nil
		}
	}
	if n, _ := file.ReadAt(make([]byte, 1), 0); n == 0 {
		return container{}, damaged("the file is empty")
	}
	return container{}, damaged("it does not start as %s", describe(func(c container) string { return c.name }, " or "))
}

func startsWith(file io.ReaderAt, magic string) bool {
	head := make([]byte, len(magic))
	n, _ := file.ReadAt(head, 0) // a short file does not match
	return bytes.Equal(head[:n], []byte(magic))
}
