package bag

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"github.com/ood-monitor/ood_monitor/internal/desk/scratch"
)

// blockRows is the number of messages in a block of a database.
const blockRows = 4096

// sqliteFile reads one rosbag2 database.
type sqliteFile struct{ *part }

// attachSQLite connects to the database at file, which is the part or its
// unpacked copy.
func attachSQLite(p *part, file string) error {
	if journal := journalOf(file); journal != "" {
		folder, err := scratch.Folder()
		if err != nil {
			return err
		}
		defer scratch.Remove(folder)
		p.warn("the recorder did not close it; recovering a copy with its %s file", journal)
		if file, err = recoverCopy(file, journal, folder); err != nil {
			return err
		}
		if p.file, err = os.Open(file); err != nil {
			return err
		}
		p.closers = append(p.closers, p.file)
	}
	// Immutable makes SQLite take no lock and make no file, even in WAL mode.
	db, err := openDatabase(file, "mode=ro&immutable=1")
	if err != nil {
		return err
	}
	p.closers = append(p.closers, db)
	if p.database, err = db.Conn(context.Background()); err != nil {
		return err
	}
	p.closers = append(p.closers, p.database)
	// The first lets SQLite open a file that is shorter than its header says.
	// The second keeps memory small: no page is needed twice.
	if _, err := p.database.ExecContext(context.Background(), "PRAGMA writable_schema=ON; PRAGMA cache_size=32"); err != nil {
		return damaged("it is not a readable database: %w", err)
	}
	return nil
}

func addSQLite(p *part) error {
	f := sqliteFile{p}
	if err := f.readTopics(); err != nil {
		return damaged("it is not a rosbag2 database, or its table of topics is lost: %w", err)
	}
	pages, err := f.pages()
	if err != nil {
		return err
	}
	// The recorder's index of times has an entry for each row.
	indexed := int64(-1)
	if !pages.cut {
		_ = f.row("SELECT count(timestamp) FROM messages INDEXED BY timestamp_idx", &indexed) // it may be absent
		if err := f.surveyTable(indexed); !isCorrupt(err) {
			return err
		}
	}
	f.warn("truncated or damaged, as after a power loss; reading the intact pages")
	if err = f.salvage(pages); indexed >= 0 {
		f.expect(indexed)
	}
	return err
}

// isCorrupt reports whether SQLite, or a check of its answers, found damage.
func isCorrupt(err error) bool {
	failure, ok := errors.AsType[*sqlite.Error](err)
	return errors.Is(err, ErrDamaged) || ok && (failure.Code()&0xff == sqlite3.SQLITE_CORRUPT || failure.Code() == sqlite3.SQLITE_NOTADB)
}

// journalOf returns the suffix of a journal that holds part of the database.
func journalOf(file string) string {
	for _, suffix := range []string{"-wal", "-journal"} {
		if info, err := os.Stat(file + suffix); err == nil && info.Size() > 0 {
			return suffix
		}
	}
	return ""
}

// recoverCopy lets SQLite apply a journal, which it can only do by writing.
func recoverCopy(file, journal, folder string) (string, error) {
	copied := filepath.Join(folder, "bag.db3")
	if err := errors.Join(copyFile(copied, file), copyFile(copied+journal, file+journal)); err != nil {
		return "", err
	}
	db, err := openDatabase(copied, "_pragma=synchronous(off)")
	if err != nil {
		return "", err
	}
	if _, err = db.Exec("PRAGMA journal_mode=DELETE"); isCorrupt(err) {
		err = nil // what is left is for the salvage
	}
	return copied, errors.Join(err, db.Close())
}

func copyFile(to, from string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	target, err := os.Create(to)
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	return errors.Join(err, target.Close())
}

func openDatabase(file, query string) (*sql.DB, error) {
	absolute, err := filepath.Abs(file)
	if err != nil {
		return nil, err
	}
	return sql.Open("sqlite", (&url.URL{Scheme: "file", Path: absolute, RawQuery: query}).String())
}

func (f *sqliteFile) readTopics() error {
	definitions := f.readDefinitions()
	var id int64
	var t Topic
	return f.query("SELECT id, name, type, serialization_format FROM topics", func(rows *sql.Rows) error {
		err := rows.Scan(&id, &t.Name, &t.Type, &t.Encoding)
		if err == nil {
			t.Definition = definitions[t.Type]
			f.declare(id, t)
		}
		return err
	})
}

// readDefinitions returns the definitions by type. The table may be absent or
// damaged, and the messages can be read without it.
func (f *sqliteFile) readDefinitions() map[string]Definition {
	definitions := map[string]Definition{}
	_ = f.query("SELECT topic_type, encoding, encoded_message_definition FROM message_definitions", func(rows *sql.Rows) error {
		var name string
		var d Definition
		err := rows.Scan(&name, &d.Encoding, &d.Text)
		definitions[name] = d
		return err
	})
	return definitions
}

// surveyTable divides the messages into blocks, and counts them. It changes the
// bag only if the whole table is readable, with as many rows as are indexed, or -1.
func (f *sqliteFile) surveyTable(indexed int64) error {
	var lowest, highest sql.NullInt64
	if err := f.row("SELECT (SELECT min(id) FROM messages), (SELECT max(id) FROM messages)", &lowest, &highest); err != nil {
		return err
	}
	var blocks []Block
	counts := map[int64]int64{}
	for from := int64(math.MinInt64); from < math.MaxInt64; {
		var first sql.NullInt64 // rows may have been deleted
		if err := f.row(fmt.Sprint("SELECT min(id) FROM messages WHERE id >= ", from), &first); err != nil {
			return err
		}
		if !first.Valid {
			break
		}
		if first.Int64 < from {
			return damaged("its rows are out of order")
		}
		f.bag.progress(float64(first.Int64) / float64(max(highest.Int64, 1)))
		from = min(first.Int64, math.MaxInt64-blockRows) + blockRows
		block, err := f.surveyBlock(first.Int64, from-1, counts)
		if err != nil {
			return err
		}
		blocks = append(blocks, block)
	}
	maps.DeleteFunc(counts, func(id, _ int64) bool { return f.channels[id] == channel{} })
	var found int64
	for _, count := range counts {
		found += count
	}
	if indexed >= 0 && found != indexed {
		return damaged("the table and its index differ")
	}
	f.countAll(counts)
	f.surveyed, f.bag.Blocks = found, append(f.bag.Blocks, blocks...)
	if indexed < 0 && highest.Valid { // then a deleted row cannot be told from a lost one
		f.expect(highest.Int64 - lowest.Int64 + 1)
	}
	return nil
}

// surveyBlock counts a range of rows by topic. It does so from a list of the
// ids, because GROUP BY sorts and takes twice as long.
func (f *sqliteFile) surveyBlock(first, last int64, counts map[int64]int64) (Block, error) {
	var start sql.NullInt64
	var ids sql.NullString
	err := f.row(fmt.Sprintf("SELECT CAST(min(timestamp) AS INTEGER), group_concat(topic_id) FROM messages WHERE id BETWEEN %d AND %d", first, last), &start, &ids)
	for text := range strings.SplitSeq(ids.String, ",") {
		if id, err := strconv.ParseInt(text, 10, 64); err == nil {
			counts[id]++
		}
	}
	return Block{Start: time.Duration(start.Int64), Read: func(want []Want, visit func(Message)) error {
		return f.read(first, last, want, f.bag.unpacker.expanding(visit))
	}}, err
}

func (f *sqliteFile) read(first, last int64, want []Want, visit func(Message)) error {
	// Neither the CASE nor length() loads a blob, so an image is never read.
	query := fmt.Sprintf(`SELECT topic_id, timestamp, CASE WHEN %s AND length(data) <= %d THEN data END
		FROM messages WHERE id BETWEEN %d AND %d AND %s ORDER BY id`,
		f.filter(want, WantPayload), MaxPayload, first, last, f.filter(want, WantTime))
	var id, timestamp int64
	var payload sql.RawBytes
	into := []any{&id, &timestamp, &payload}
	err := f.query(query, func(rows *sql.Rows) error {
		err := rows.Scan(into...) // a row that is no message is left for the audit to miss
		if channel, known := f.channels[id]; known && err == nil {
			visit(Message{Topic: channel.topic, Time: time.Duration(timestamp), Payload: payload})
		}
		return nil
	})
	if isCorrupt(err) {
		return damaged("the messages up to row %d: %w", last, err)
	}
	return err
}

// filter is SQL that picks the topics of which at least so much is wanted.
func (f *sqliteFile) filter(want []Want, least Want) string {
	var ids []string
	for id, channel := range f.channels {
		if wanted(want, channel.topic) >= least {
			ids = append(ids, strconv.FormatInt(id, 10))
		}
	}
	if len(ids) == len(f.channels) {
		return "TRUE"
	}
	return "topic_id IN (" + strings.Join(ids, ",") + ")"
}

// row runs a query that gives one row.
func (f *sqliteFile) row(query string, into ...any) error {
	return f.query(query, func(rows *sql.Rows) error { return rows.Scan(into...) })
}

func (f *sqliteFile) query(query string, row func(*sql.Rows) error) error {
	if err := f.reopen(); err != nil {
		return err
	}
	rows, err := f.database.QueryContext(context.Background(), query)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := row(rows); err != nil {
			return err
		}
	}
	return rows.Err()
}
