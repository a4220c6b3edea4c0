package mux

import (
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/google/renameio/v2"
	"github.com/rs/zerolog"
	"golang.org/x/sys/unix"
)

// heldFile keeps the governor's last limit across a restart, since a governor that has
// lost its evidence does not repeat it. The file is one number, in m/s, and exists only
// during a governed fallback. An infinite speed stands for no file.
type heldFile struct {
	path  string
	log   zerolog.Logger
	speed float64 // the latest that was read or kept

	// pending holds the next speed to write, so that no command waits for the disk.
	pending chan float64
	done    chan struct{}
}

// openHeld reads the file, and makes sure that it could be written.
func openHeld(path string, log zerolog.Logger) (*heldFile, error) {
	f := &heldFile{path: path, log: log, speed: math.Inf(1)}
	folder := filepath.Dir(path)
	if err := errors.Join(os.MkdirAll(folder, 0o755), unix.Access(folder, unix.W_OK)); err != nil {
		return nil, fmt.Errorf("cannot write in %s: %w", folder, err)
	}
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return f, nil
	}
	if err != nil {
		return nil, err
	}
	f.speed, err = strconv.ParseFloat(strings.TrimSpace(string(text)), 64)
	if err != nil || !(f.speed >= 0 && f.speed < math.Inf(1)) {
		return nil, fmt.Errorf("%s holds no speed: delete it to forget the governor's last limit", path)
	}
	return f, nil
}

// keep has the speed written, in place of any that still waits.
func (f *heldFile) keep(speed float64) {
	if speed == f.speed {
		return
	}
	f.speed = speed
	if f.pending == nil {
		f.pending, f.done = make(chan float64, 1), make(chan struct{})
		go f.write()
	}
	select {
	case <-f.pending:
	default:
	}
	f.pending <- speed
}

func (f *heldFile) write() {
	defer close(f.done)
	for speed := range f.pending {
		if err := f.store(speed); err != nil {
			f.log.Error().Err(err).Msg("cannot save the governor's last limit, so a restart would lose it")
		}
	}
}

func (f *heldFile) store(speed float64) error {
	if !math.IsInf(speed, 1) {
		return renameio.WriteFile(f.path, fmt.Appendln(nil, speed), 0o644)
	}
	if err := os.Remove(f.path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// close waits for the last write.
func (f *heldFile) close() {
	if f.pending != nil {
		close(f.pending)
		<-f.done
	}
}
