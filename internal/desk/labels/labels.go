// Package labels keeps what a person has said of events, and teaches that to a model.
package labels

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/google/renameio/v2"
	"go.yaml.in/yaml/v3"
)

// format is the newest that this release reads, and the one that it writes.
const format = 1

const heading = "# Labels of events, written by oodctl review.\n"

// The verdicts.
const (
	Normal = "normal"
	Fault  = "fault"
)

// ErrChanged says that a label was changed by someone else since it was last read.
var ErrChanged = errors.New("someone else has changed this label meanwhile")

// Label is a verdict on a stretch of a run.
type Label struct {
	// Log is a path, which in the file counts from the file's own folder. Episode is "" if it has none.
	Log     string `yaml:"log" json:"-"`
	Episode string `yaml:"episode,omitempty" json:"-"`
	// Start and End are seconds from the run's first reading.
	Start   float64 `yaml:"start" json:"start"`
	End     float64 `yaml:"end" json:"end"`
	Verdict string  `yaml:"verdict" json:"verdict"`
	Note    string  `yaml:"note,omitempty" json:"note"`
	// Cause is what the monitor said, for whoever reads the file.
	Cause string `yaml:"cause,omitempty" json:"-"`
}

// Run is the name of the label's run.
func (l *Label) Run() string {
	if l.Episode == "" {
		return l.Log
	}
	return l.Log + "#" + l.Episode
}

func (l *Label) check() error {
	if l.Verdict != Normal && l.Verdict != Fault || l.Log == "" || !(l.Start >= 0 && l.End >= l.Start && l.End < 1e12) {
		return fmt.Errorf("it needs a log, a start and an end in order, and the verdict %s or %s", Normal, Fault)
	}
	return nil
}

type contents struct {
	Format int     `yaml:"format"`
	Labels []Label `yaml:"labels"`
}

// File is the path of a file of labels. It need not exist yet.
type File string

func (f File) folder() string {
	folder, _ := filepath.Abs(filepath.Dir(string(f))) // without a working folder, nothing can be opened anyway
	return folder
}

// Read returns the labels, with absolute paths.
func (f File) Read() ([]Label, error) {
	text, err := os.ReadFile(string(f))
	if errors.Is(err, fs.ErrNotExist) || err == nil && len(text) == 0 {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	var c contents
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	decoder.KnownFields(true)
	switch err := decoder.Decode(&c); {
	case c.Format > format:
		return nil, fmt.Errorf("%s has format %d, and this release reads up to %d: upgrade ood_monitor", f, c.Format, format)
	case err != nil:
		return nil, fmt.Errorf("%s is no file of labels, or is damaged: %w", f, err)
	case c.Format < 1:
		return nil, fmt.Errorf("%s is no file of labels, since it has no format", f)
	}
	for k := range c.Labels {
		l := &c.Labels[k]
		if err := l.check(); err != nil {
			return nil, fmt.Errorf("%s, label %d: %w", f, k+1, err)
		}
		if !filepath.IsAbs(l.Log) {
			l.Log = filepath.Join(f.folder(), l.Log)
		}
	}
	return c.Labels, nil
}

// Find returns the place of the first label that overlaps a stretch of a run, or -1.
func Find(labels []Label, run string, start, end float64) int {
	return slices.IndexFunc(labels, func(l Label) bool { return l.Run() == run && l.Start <= end && l.End >= start })
}

// Set replaces the label of a stretch, or removes it if the new one has no verdict. Was is the one that its author
// last saw, and it fails with ErrChanged if that no longer stands. The label is on the disk when it returns.
func (f File) Set(label, was Label) error {
	if err := label.check(); err != nil && label.Verdict != "" {
		return fmt.Errorf("the label cannot be saved: %w", err)
	}
	lock, err := os.Open(f.folder()) // the file itself is replaced, and a lock on it with it
	if err != nil {
		return err
	}
	defer lock.Close()
	if err := syscall.Flock(int(lock.Fd()), syscall.LOCK_EX); err != nil {
		return err
	}
	labels, err := f.Read()
	if err != nil {
		return err
	}
	var stands Label
	if k := Find(labels, label.Run(), label.Start, label.End); k >= 0 {
		stands = labels[k]
		labels = slices.Delete(labels, k, k+1)
	}
	if stands.Verdict != was.Verdict || stands.Note != was.Note {
		return ErrChanged
	}
	if label.Verdict != "" {
		labels = append(labels, label)
		if err := f.keep(label.Log); err != nil {
			return err
		}
	}
	return errors.Join(f.write(labels), lock.Sync())
}

func (f File) write(labels []Label) error {
	for k, l := range labels {
		if relative, err := filepath.Rel(f.folder(), l.Log); err == nil {
			labels[k].Log = relative
		}
	}
	text, err := yaml.Marshal(contents{format, labels})
	if err != nil {
		return err
	}
	return renameio.WriteFile(string(f), append([]byte(heading), text...), 0o644)
}

// Kept is the folder that holds the labelled files of journals, since a journal deletes its oldest.
func (f File) Kept() string { return filepath.Join(f.folder(), filepath.Base(string(f))+".logs") }

// keptAs is where a log is kept, or "" if it is no part of a journal.
func (f File) keptAs(log string) string {
	if isJournal, _ := filepath.Match("journal-*.csv", filepath.Base(log)); !isJournal { // the pattern is well formed
		return ""
	}
	return filepath.Join(f.Kept(), filepath.Base(filepath.Dir(log))+"-"+filepath.Base(log))
}

func (f File) keep(log string) error {
	kept := f.keptAs(log)
	if kept == "" {
		return nil
	}
	if err := os.MkdirAll(f.Kept(), 0o755); err != nil {
		return err
	}
	original, err := os.Open(log)
	if err != nil {
		return err
	}
	defer original.Close()
	copied, err := renameio.NewPendingFile(kept, renameio.WithPermissions(0o644))
	if err != nil {
		return err
	}
	defer copied.Cleanup() //nolint:errcheck // it only removes what a failure leaves
	if _, err := io.Copy(copied, original); err != nil {
		return err
	}
	return copied.CloseAtomicallyReplace()
}

// locate points the labels of logs that are gone to the kept copies.
func (f File) locate(labels []Label) error {
	for k := range labels {
		l := &labels[k]
		_, err := os.Stat(l.Log)
		if _, missing := os.Stat(f.keptAs(l.Log)); err != nil && missing != nil {
			return fmt.Errorf("a labelled log cannot be read: %w. Put it back, or take its labels out of %s", err, f)
		} else if err != nil {
			l.Log = f.keptAs(l.Log)
		}
	}
	return nil
}
