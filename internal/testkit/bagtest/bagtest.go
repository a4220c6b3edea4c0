// Package bagtest writes small bags for tests, laid out in the ways that
// recorders and converters lay them out.
package bagtest

import (
	"bytes"
	"database/sql"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	_ "modernc.org/sqlite" // the driver

	"github.com/ood-monitor/ood_monitor/internal/core/msgs"
)

// Message is one recorded message. With no payload it only declares its topic.
type Message struct {
	Topic, Type string
	Time        time.Duration
	Payload     []byte
	// Definition is in the encoding ros2msg. The topic's first message gives it.
	Definition string
}

// Record encodes a message.
func Record(topic string, at time.Duration, m msgs.Message) Message {
	return Message{Topic: topic, Type: m.TypeName(), Time: at, Payload: bytes.Clone(new(msgs.Codec).Encode(m))}
}

// Odometry is a reading in the frame base_link, stamped as it was recorded.
func Odometry(topic string, at time.Duration, vx, wz float64) Message {
	m := msgs.Odometry{Header: msgs.Header{Stamp: msgs.TimeAt(at), FrameID: "odom"}, ChildFrameID: "base_link"}
	m.Pose.Pose.Orientation.W = 1
	m.Twist.Twist.Linear.X, m.Twist.Twist.Angular.Z = vx, wz
	return Record(topic, at, &m)
}

// Twist is a command, or a reading with no stamp.
func Twist(topic string, at time.Duration, vx, wz float64) Message {
	return Record(topic, at, &msgs.Twist{Linear: msgs.Vector3{X: vx}, Angular: msgs.Vector3{Z: wz}})
}

// Drive is n readings on /odom at 10 Hz from 100 s on, with vx = k/100. Each is
// followed after 50 ms by a command on /cmd_vel, with vx = k/50.
func Drive(n int) []Message {
	var messages []Message
	for k := range n {
		at := 100*time.Second + time.Duration(k)*100*time.Millisecond
		messages = append(messages,
			Odometry("/odom", at, float64(k)/100, 0), Twist("/cmd_vel", at+50*time.Millisecond, float64(k)/50, 0))
	}
	return messages
}

// topics numbers the distinct pairs of name and type, from 1.
type topics [][2]string

func (t *topics) id(m Message) (id int, isNew bool) {
	key := [2]string{m.Topic, m.Type}
	if i := slices.Index(*t, key); i >= 0 {
		return i + 1, false
	}
	*t = append(*t, key)
	return len(*t), true
}

// Save writes a file in a new temporary folder, and returns its path.
func Save(tb testing.TB, name string, content []byte) string {
	tb.Helper()
	return SaveIn(tb, tb.TempDir(), name, content)
}

// SaveIn writes a file, and returns its path.
func SaveIn(tb testing.TB, folder, name string, content []byte) string {
	tb.Helper()
	path := filepath.Join(folder, name)
	must(tb, os.WriteFile(path, content, 0o600))
	return path
}

// SQLite returns a rosbag2 database.
func SQLite(tb testing.TB, messages []Message) []byte {
	tb.Helper()
	database, _ := writeSQLite(tb, "delete", messages)
	return database
}

// UnclosedSQLite returns the files that a killed recorder leaves in WAL mode.
func UnclosedSQLite(tb testing.TB, messages []Message) (database, wal []byte) {
	tb.Helper()
	return writeSQLite(tb, "wal", messages)
}

func writeSQLite(tb testing.TB, journal string, messages []Message) (database, wal []byte) {
	tb.Helper()
	path := filepath.Join(tb.TempDir(), "bag.db3")
	db, err := sql.Open("sqlite", path+"?_pragma=synchronous(off)&_pragma=journal_mode("+journal+")")
	must(tb, err)
	defer db.Close()
	tx, err := db.Begin()
	must(tb, err)
	_, err = tx.Exec(`
		CREATE TABLE topics(id INTEGER PRIMARY KEY, name TEXT, type TEXT, serialization_format TEXT);
		CREATE TABLE messages(id INTEGER PRIMARY KEY, topic_id INTEGER, timestamp INTEGER, data BLOB);
		CREATE INDEX timestamp_idx ON messages (timestamp ASC)`)
	must(tb, err)
	var known topics
	for _, m := range messages {
		id, isNew := known.id(m)
		if isNew {
			_, err = tx.Exec("INSERT INTO topics VALUES (?, ?, ?, 'cdr')", id, m.Topic, m.Type)
			must(tb, err)
		}
		if isNew && m.Definition != "" {
			_, err = tx.Exec(`CREATE TABLE IF NOT EXISTS message_definitions(topic_type TEXT, encoding TEXT, encoded_message_definition TEXT);
				INSERT INTO message_definitions VALUES (?, 'ros2msg', ?)`, m.Type, m.Definition)
			must(tb, err)
		}
		if m.Payload != nil {
			_, err = tx.Exec("INSERT INTO messages VALUES (NULL, ?, ?, ?)", id, int64(m.Time), m.Payload)
			must(tb, err)
		}
	}
	must(tb, tx.Commit())
	database, err = os.ReadFile(path)
	must(tb, err)
	if journal == "wal" {
		wal, err = os.ReadFile(path + "-wal")
		must(tb, err)
	}
	return database, wal
}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}
