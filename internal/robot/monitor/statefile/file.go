// Package statefile keeps the monitor's latch and drift trend on disk, so that
// they survive a kill, a restart and a power cut. A missing file means clear, and
// an unreadable one means tripped.
package statefile

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/google/renameio/v2"
	"golang.org/x/sys/unix"
)

const (
	// retryPeriod spaces the attempts to write to a full or missing disk.
	retryPeriod = time.Second
	// closeTimeout bounds the wait for a hung disk at shutdown, within the 5 s
	// that ros2 launch allows before it kills a node.
	closeTimeout = 3 * time.Second
	// damagedSuffix marks an unreadable file that was moved aside, not overwritten:
	// the path might have named some other file by mistake.
	damagedSuffix = ".damaged"
)

// ErrInUse is returned when another monitor holds the file.
var ErrInUse = errors.New("another monitor is using it")

// File is an open state file. A goroutine of its own does all the writing.
type File struct {
	path    string
	loaded  State
	damage  error
	pending chan State
	done    chan struct{}

	// Only the writing goroutine touches these after Open.
	handle  *os.File
	damaged bool

	mutex sync.Mutex
	err   error
}

// Open reads the file, or creates it at full size so that a disk that fills up
// later still takes a trip. It fails if the file is in use, or cannot be written. A
// damaged one is no failure: it shows in Load, and stands for a trip.
func Open(path string) (*File, error) {
	f := &File{path: path, pending: make(chan State, 1), done: make(chan struct{})}
	f.loaded, f.damage = read(path)
	f.damaged = f.damage != nil
	if !f.damaged {
		f.err = f.write(f.loaded)
	} else if checkRegular(path) == nil && errors.Is(f.lock(os.O_RDONLY), ErrInUse) {
		f.err = ErrInUse
	}
	if f.err != nil {
		f.handle.Close()
		return nil, fmt.Errorf("cannot keep the latch in the state file %s: %w", path, f.err)
	}
	go f.run()
	return f, nil
}

// Load returns the state that Open found. An error says why the file was
// unreadable, and the caller must then count itself tripped.
func (f *File) Load() (State, error) { return f.loaded, f.damage }

// Save hands a state to the writer, in place of one still waiting, and never
// blocks. It must not be called concurrently, nor after Close.
func (f *File) Save(state State) {
	select {
	case <-f.pending:
	default:
	}
	f.pending <- state
}

// Err returns the failure of the latest write, which is being retried, or nil.
func (f *File) Err() error {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	return f.err
}

// Close waits for the last state to be written.
func (f *File) Close() error {
	close(f.pending)
	select {
	case <-f.done:
		return f.Err()
	case <-time.After(closeTimeout):
		return fmt.Errorf("%s was not written within %v", f.path, closeTimeout)
	}
}

func (f *File) run() {
	defer close(f.done)
	defer func() { f.handle.Close() }()
	state := f.loaded
	for open := true; open; {
		var retry <-chan time.Time
		if f.Err() != nil {
			retry = time.After(retryPeriod)
		}
		select {
		case <-retry:
		case next, ok := <-f.pending:
			if open = ok; ok {
				state = next
			} else if retry == nil {
				return
			}
		}
		err := f.write(state)
		f.mutex.Lock()
		f.err = err
		f.mutex.Unlock()
	}
}

// write overwrites the record in place, which needs no new block. If power fails
// half-way, the checksum fails too, and the file reads as tripped.
func (f *File) write(state State) error {
	if f.damaged {
		if state.Latch.Tripped {
			return nil // the file says so already
		}
		if err := f.moveAside(); err != nil {
			return err
		}
	}
	record, err := encode(state)
	if err != nil {
		return err
	}
	if err := f.attach(state); err != nil {
		return err
	}
	if _, err := f.handle.WriteAt(record, 0); err != nil {
		return err
	}
	return f.handle.Sync()
}

func (f *File) moveAside() error {
	err := checkRegular(f.path)
	if err == nil {
		err = os.Rename(f.path, f.path+damagedSuffix)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	f.damaged = false
	return nil
}

// attach makes handle the file that is now at path, which someone may have
// deleted, and locks it. Two writers would clear each other's latch.
func (f *File) attach(state State) error {
	current, err := os.Stat(f.path)
	if errors.Is(err, fs.ErrNotExist) {
		err = create(f.path, state)
	} else if held, heldErr := f.handle.Stat(); heldErr == nil && os.SameFile(current, held) {
		return nil
	}
	if err != nil {
		return err
	}
	return f.lock(os.O_RDWR)
}

func (f *File) lock(access int) error {
	handle, err := os.OpenFile(f.path, access, 0)
	if err != nil {
		return err
	}
	// A file system that has no locks is used without.
	if err := unix.Flock(int(handle.Fd()), unix.LOCK_EX|unix.LOCK_NB); errors.Is(err, unix.EWOULDBLOCK) {
		handle.Close()
		return ErrInUse
	}
	f.handle.Close()
	f.handle = handle
	return nil
}

func create(path string, state State) error {
	record, err := encode(state)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	if err := renameio.WriteFile(path, record, 0o644); err != nil {
		return err
	}
	// Until its directory is on disk too, a power cut would lose the file.
	directory, err := os.Open(filepath.Dir(path))
	if err != nil {
		return err
	}
	defer directory.Close()
	return directory.Sync()
}

func read(path string) (State, error) {
	if err := checkRegular(path); errors.Is(err, fs.ErrNotExist) {
		return State{}, nil
	} else if err != nil {
		return State{}, err
	}
	file, err := os.Open(path)
	if err != nil {
		return State{}, err
	}
	defer file.Close()
	record, err := io.ReadAll(io.LimitReader(file, recordSize+1))
	if err != nil {
		return State{}, err
	}
	return decode(record)
}

// checkRegular keeps a pipe from blocking the start, and a directory or a device
// from being moved aside.
func checkRegular(path string) error {
	info, err := os.Stat(path)
	if err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("%s is not a regular file", path)
	}
	return err
}
