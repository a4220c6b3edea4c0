// Package bag reads the containers that ROS records into: rosbag2 in MCAP or
// SQLite, and ROS 1 bags. It knows nothing of what the messages mean. It needs
// no index and no metadata, and never writes to a bag or beside it.
package bag

import (
	"errors"
	"fmt"
	"slices"
	"time"
)

const (
	// MaxRecord bounds a record or a chunk, packed or not. It is far above an
	// uncompressed camera image or a point cloud, so more is a corrupt length.
	MaxRecord = 2 << 30
	// MaxPayload bounds what is held in memory of one record. An Odometry takes
	// under a kilobyte.
	MaxPayload = 1 << 20
)

var (
	// ErrDamaged marks a block whose messages cannot be trusted. The others can.
	ErrDamaged = errors.New("damaged")
	// ErrTooLarge marks a length beyond MaxRecord.
	ErrTooLarge = errors.New("too large")
)

// Topic is one name with one type.
type Topic struct {
	Name string
	// Type is spelled as recorded, so it lacks "/msg" in a ROS 1 bag.
	Type string
	// Encoding is "cdr" for ROS 2 and "ros1" for ROS 1. MCAP allows others.
	Encoding string
	// Definition is the first that the bag gives for the topic, if it gives one.
	Definition Definition
	// Count is what the bag's index states, or else what was found.
	Count int64
}

// Definition describes a message type. rosbag2's SQLite files hold none before Iron.
type Definition struct {
	// Encoding is "ros2msg", "ros2idl" or "ros1msg". MCAP allows others.
	Encoding string
	// Text is the type's source, followed by that of each type it uses, under a
	// line of "=" and a line such as "MSG: std_msgs/Header".
	Text string
}

// Want says how much of a topic's messages to read.
type Want uint8

// What is not wanted is skipped without being held in memory.
const (
	WantNothing Want = iota
	WantTime
	WantPayload
)

// Message is one recorded message.
type Message struct {
	// Topic is an index into Bag.Topics.
	Topic int
	// Time is the recorder's, since the epoch of its clock.
	Time time.Duration
	// Payload is valid during the visit only. It is nil unless it was wanted and
	// fits MaxPayload.
	Payload []byte
}

// Block is a part of a bag that can be read alone. Its messages may be in any
// order, and blocks may overlap in time.
type Block struct {
	// Start is the time of its earliest message.
	Start time.Duration
	// Read visits its messages, given one Want for each of Bag.Topics.
	Read func(want []Want, visit func(Message)) error
}

// Bag is an open recording of one or more files. It is not safe for concurrent use.
type Bag struct {
	Topics []Topic
	// Blocks are in the order of recording.
	Blocks []Block
	// Metadata holds an MCAP file's named sets of facts.
	Metadata map[string]map[string]string
	// Warnings say what was lost, as after a power cut. Reading the blocks can
	// add more, so look again afterwards.
	Warnings []string

	indexes  map[Topic]int // by name, type and encoding alone
	progress func(ofFile float64)
	unpacker unpacker
	open     []*part // oldest first
}

// Open lists the topics and blocks of a bag's folder, or of one of its files.
// Without an index that means reading it all, so it reports its progress, from 0
// to below 1.
func Open(path string, progress func(done float64)) (*Bag, error) {
	b := &Bag{Metadata: map[string]map[string]string{}, indexes: map[Topic]int{}}
	files, stated, err := b.list(path)
	if err != nil {
		return nil, err
	}
	for i, file := range files {
		b.progress = func(ofFile float64) { progress((float64(i) + min(ofFile, 0.99)) / float64(len(files))) }
		err := b.add(file)
		if errors.Is(err, ErrDamaged) && len(files) > 1 {
			b.warn(file, "%v; the file is left out", err)
		} else if err != nil {
			return nil, errors.Join(fmt.Errorf("%s: %w", file, err), b.Close())
		}
	}
	b.progress = func(float64) {}
	b.compare(path, stated)
	b.audit(path)
	return b, nil
}

// Close releases the bag's files.
func (b *Bag) Close() error {
	b.unpacker.close()
	return b.closeParts(0)
}

// topic returns the index of a topic, which is added if it is new. Split files
// and ROS 1 connections declare the same topic many times.
func (b *Bag) topic(t Topic) int {
	key := Topic{Name: t.Name, Type: t.Type, Encoding: t.Encoding}
	i, known := b.indexes[key]
	if !known {
		i = len(b.Topics)
		b.Topics, b.indexes[key] = append(b.Topics, key), i
	}
	if b.Topics[i].Definition.Text == "" && t.Definition.Text != "" {
		b.Topics[i].Definition = t.Definition
	}
	return i
}

// wanted looks a topic up in want. A survey passes nil, as it has yet to learn
// the topics.
func wanted(want []Want, topic int) Want {
	if topic >= len(want) {
		return WantTime
	}
	return want[topic]
}

// warn adds a warning, once however often a file is read.
func (b *Bag) warn(file, format string, args ...any) {
	if warning := file + ": " + fmt.Sprintf(format, args...); !slices.Contains(b.Warnings, warning) {
		b.Warnings = append(b.Warnings, warning)
	}
}

func damaged(format string, args ...any) error {
	return fmt.Errorf("%w: %w", ErrDamaged, fmt.Errorf(format, args...))
}

// checkSize refuses a length that no real recording has.
func checkSize(what string, size uint64) error {
	if size > MaxRecord {
		return fmt.Errorf("%w: a %s claims %d bytes, and the limit is %d", ErrTooLarge, what, size, uint64(MaxRecord))
	}
	return nil
}
