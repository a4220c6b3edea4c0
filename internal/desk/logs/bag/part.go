package bag

import (
	"database/sql"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"unique"

	"github.com/klauspost/compress/zstd"

	"github.com/ood-monitor/ood_monitor/internal/desk/scratch"
)

const (
	// maxOpenParts bounds the files, memory and temporary copies of a split bag.
	// Parts follow each other in time, so few are needed at once.
	maxOpenParts = 16
	// maxUnpacked bounds the temporary copy of a file that was compressed whole.
	maxUnpacked = 256 << 30
	// unpackStep is how much of it is written between reports of progress.
	unpackStep = 4 << 20
)

// part is one file of a bag. It is opened, and unpacked if need be, whenever it
// is read, and closed when others need its place.
type part struct {
	bag    *Bag
	path   string
	format container
	size   int64 // unpacked, when it was first opened
	// channels holds the topics by the file's own numbers for them.
	channels map[int64]channel
	surveyed int64 // messages

	// While it is open:
	file     *os.File
	database *sql.Conn
	closers  []io.Closer
}

type channel struct {
	topic    int // an index into bag.Topics
	declared unique.Handle[Topic]
}

// add takes in one file of the bag.
func (b *Bag) add(path string) error {
	p := &part{bag: b, path: path, channels: map[int64]channel{}}
	if err := p.open(); err != nil {
		return err
	}
	info, err := p.file.Stat()
	if err != nil {
		return err
	}
	p.size = info.Size()
	return p.format.add(p)
}

// declare gives a number its topic. Files repeat that, and must agree with themselves.
func (p *part) declare(id int64, t Topic) {
	if earlier, known := p.channels[id]; !known {
		p.channels[id] = channel{p.bag.topic(t), unique.Make(t)}
	} else if was := earlier.declared.Value(); was != t {
		p.warn("damaged: it declares the topic %q in two ways", was.Name)
	}
}

// countAll adds numbers of messages by channel, if all of those are declared.
func (p *part) countAll(counts map[int64]int64) bool {
	for id := range counts {
		if _, known := p.channels[id]; !known {
			return false
		}
	}
	for id, count := range counts {
		p.bag.Topics[p.channels[id].topic].Count += count
	}
	return true
}

func (p *part) warn(format string, args ...any) { p.bag.warn(p.path, format, args...) }

// ReadAt reads the unpacked file.
func (p *part) ReadAt(into []byte, at int64) (int, error) {
	if err := p.reopen(); err != nil {
		return 0, err
	}
	return p.file.ReadAt(into, at)
}

// reopen is open for a part that was read before, so that a failure is the
// disk's and no damage.
func (p *part) reopen() error {
	if err := p.open(); err != nil {
		return &fs.PathError{Op: "reopen", Path: p.path, Err: errors.New(err.Error())}
	}
	return nil
}

func (p *part) open() error {
	if p.file != nil {
		return nil
	}
	if err := p.bag.closeParts(maxOpenParts - 1); err != nil {
		return err
	}
	if err := p.openFile(); err != nil {
		return errors.Join(err, p.close())
	}
	p.bag.open = append(p.bag.open, p)
	return nil
}

func (p *part) openFile() (err error) {
	if p.file, err = os.Open(p.path); err != nil {
		return err
	}
	p.closers = append(p.closers, p.file)
	if packed := p.file; startsWith(packed, zstdMagic) {
		// Blocks are read out of order, which takes an unpacked copy. Once it is
		// open its name can go, so that not even a kill leaves it behind.
		folder, err := scratch.Folder()
		if err != nil {
			return err
		}
		defer scratch.Remove(folder)
		if p.file, err = os.Create(filepath.Join(folder, "part")); err != nil {
			return err
		}
		p.closers = append(p.closers, p.file)
		if err := p.unpack(packed); err != nil {
			return err
		}
	}
	if p.format, err = containerOf(p.file); err != nil || p.format.attach == nil {
		return err
	}
	return p.format.attach(p, p.file.Name())
}

func (p *part) unpack(packed *os.File) error {
	info, err := packed.Stat()
	if err != nil {
		return err
	}
	unpacked, err := zstd.NewReader(packed, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxWindow))
	if err != nil {
		return err
	}
	defer unpacked.Close()
	for size := int64(0); err == nil; size += unpackStep {
		if _, err = io.CopyN(p.file, unpacked, unpackStep); isFileError(err) {
			return fmt.Errorf("unpacking it (TMPDIR chooses where): %w", err)
		}
		if _, err := containerOf(p.file); err != nil {
			return err
		}
		if size >= maxUnpacked {
			return fmt.Errorf("%w: it unpacks to more than %d bytes", ErrTooLarge, size)
		}
		if at, err := packed.Seek(0, io.SeekCurrent); err == nil {
			p.bag.progress(float64(at) / float64(info.Size()))
		}
	}
	if !errors.Is(err, io.EOF) {
		p.warn("its compression is truncated or damaged (%v); reading the intact part", err)
	}
	return nil
}

func (p *part) close() (err error) {
	for _, c := range slices.Backward(p.closers) {
		err = errors.Join(err, c.Close())
	}
	p.file, p.database, p.closers = nil, nil, nil
	return err
}

// closeParts closes the parts that have been open longest, until so many are left.
func (b *Bag) closeParts(leave int) (err error) {
	for ; len(b.open) > leave; b.open = b.open[1:] {
		err = errors.Join(err, b.open[0].close())
	}
	return err
}

// survey adds a block that no index describes, reading it to find its start, and
// to count its messages unless they have been. Damage is left for the block's
// next reader to report.
func (p *part) survey(block Block, counted bool) error {
	first := true
	err := block.Read(nil, func(m Message) {
		if p.surveyed++; !counted {
			p.bag.Topics[m.Topic].Count++
		}
		if first || m.Time < block.Start {
			block.Start, first = m.Time, false
		}
	})
	p.bag.Blocks = append(p.bag.Blocks, block)
	if errors.Is(err, ErrDamaged) {
		return nil
	}
	return err
}

// expect compares the survey with the number of messages that the file states.
func (p *part) expect(messages int64) {
	if p.surveyed != messages {
		p.warn("damaged: it should hold %d messages, and %d were found", messages, p.surveyed)
	}
}

// forgiveCut turns the error that ended a walk through a file into a warning,
// if what came before it can be read: so many chunks.
func (p *part) forgiveCut(at int64, chunks int, err error) error {
	switch {
	case errors.Is(err, ErrTooLarge) && chunks > 0:
		p.warn("damaged at byte %d (%v); reading the intact part", at, err)
	case errors.Is(err, ErrDamaged) || errors.Is(err, io.ErrUnexpectedEOF):
		p.warn("truncated or damaged at byte %d, as after a power loss; reading the intact part", at)
	case err != nil:
		return fmt.Errorf("at byte %d: %w", at, err)
	}
	return nil
}

// isFileError tells a failing or full disk from damaged content.
func isFileError(err error) bool {
	_, is := errors.AsType[*fs.PathError](err)
	return is
}
