// Package review serves the page on which a person looks at events, labels them, and updates the model.
package review

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/ood-monitor/ood_monitor/internal/desk/events"
	"github.com/ood-monitor/ood_monitor/internal/desk/fleet"
	"github.com/ood-monitor/ood_monitor/internal/desk/labels"
	"github.com/ood-monitor/ood_monitor/internal/desk/logs"
	"github.com/ood-monitor/ood_monitor/internal/desk/replay"
	"github.com/ood-monitor/ood_monitor/ood"
	"github.com/ood-monitor/ood_monitor/ood/modelfile"
)

// Config says what to review.
type Config struct {
	// Paths are logs, journals or fleets' folders.
	Paths     []string
	ModelPath string
	Model     modelfile.File
	Labels    labels.File
	Options   logs.Options
	Monitor   ood.Options
	// Scratch is a folder for the readings that the charts draw.
	Scratch string
	// Hosts lists the names, beside localhost, under which the page may be asked for.
	Hosts []string
	// Save writes a model that was taught from the one at a path.
	Save func(path string, taught modelfile.File, parent string) error
}

// pollPeriod is the time between looks for logs that are new or have grown.
const pollPeriod = 2 * time.Second

// log is one, as it was last read.
type log struct {
	path, robot string
	// stamp changes whenever the log does.
	stamp string

	runs    []*events.Run
	finder  *events.Finder
	columns *events.Columns
	totals  fleet.Log
	err     error
}

// Library holds the logs under review. Run keeps it up to date.
type Library struct {
	config  Config
	updates chan struct{}

	// Only Run changes the model and the logs, so it may read those without the lock.
	lock      sync.RWMutex
	model     modelfile.File
	modelPath string
	columns   *events.Columns
	logs      []*log
	// unread counts the logs that are still to be read, and version the changes of all this.
	unread, version int
	update          update
}

// New returns a library that has read nothing yet. It fails if a path or the labels cannot be read.
func New(c Config) (*Library, error) {
	for _, path := range c.Paths {
		if _, err := os.Stat(path); err != nil {
			return nil, err
		}
	}
	_, err := c.Labels.Read()
	return &Library{
		config: c, updates: make(chan struct{}, 1), model: c.Model, modelPath: c.ModelPath,
		columns: events.NewColumns(c.Model.Model, c.Monitor), unread: len(c.Paths),
	}, err
}

// Run reads the logs, follows them, and updates the model when the page asks for that.
func (l *Library) Run(ctx context.Context) {
	for ctx.Err() == nil {
		l.Scan(ctx)
		select {
		case <-ctx.Done():
		case <-time.After(pollPeriod):
		case <-l.updates:
			l.updateModel(ctx)
		}
	}
}

func (l *Library) change(do func()) {
	l.lock.Lock()
	defer l.lock.Unlock()
	do()
	l.version++
}

// Scan reads every log that is new or has changed, and forgets those that are gone.
func (l *Library) Scan(ctx context.Context) {
	var found, due []*log
	for _, path := range l.config.Paths {
		found = l.find(found, filepath.Clean(path), "", 0)
	}
	known, present := map[string]*log{}, map[string]bool{}
	for _, old := range l.logs {
		known[old.path] = old
	}
	for _, fresh := range found {
		if old := known[fresh.path]; !present[fresh.path] && (old == nil || old.stamp != fresh.stamp) {
			due = append(due, fresh)
		}
		present[fresh.path] = true
	}
	gone := func(old *log) bool { return !present[old.path] }
	if l.unread != len(due) || slices.ContainsFunc(l.logs, gone) {
		l.change(func() { l.forget(gone); l.unread = len(due) })
	}
	for _, fresh := range due {
		if ctx.Err() != nil {
			return
		}
		l.read(fresh)
		l.change(func() {
			l.forget(func(old *log) bool { return old.path == fresh.path })
			place, _ := slices.BinarySearchFunc(l.logs, fresh, func(a, b *log) int { return cmp.Compare(a.path, b.path) })
			l.logs, l.unread = slices.Insert(l.logs, place, fresh), l.unread-1
		})
	}
}

func (l *Library) forget(gone func(*log) bool) {
	l.logs = slices.DeleteFunc(l.logs, func(old *log) bool {
		if gone(old) && old.runs != nil {
			_ = old.finder.Discard() // the scratch folder goes as a whole in the end
		}
		return gone(old)
	})
}

// find appends the logs at a path. A robot is a folder inside the path that was given, or else the folder of its logs.
func (l *Library) find(found []*log, path, robot string, depth int) []*log {
	absolute, _ := filepath.Abs(path) // without a working folder, the path cannot be read either
	inside, isFolder, err := logs.Inside(path, l.model.Layout, l.config.Options)
	switch {
	case absolute == l.config.Labels.Kept() || depth > 0 && errors.Is(err, fs.ErrNotExist):
		return found
	case !isFolder || err != nil:
		robot = cmp.Or(robot, filepath.Base(filepath.Dir(absolute)))
		return append(found, &log{path: path, robot: robot, stamp: l.model.Hash + stampOf(path), err: err})
	case depth == 1:
		robot = filepath.Base(path)
	}
	for _, child := range inside {
		found = l.find(found, child, robot, depth+1)
	}
	return found
}

// stampOf words the size and the date of a file, or of all in a folder.
func stampOf(path string) (stamp string) {
	paths := []string{path}
	children, _ := os.ReadDir(path) // a file has none
	for _, child := range children {
		paths = append(paths, filepath.Join(path, child.Name()))
	}
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil {
			stamp += fmt.Sprint(info.Size(), info.ModTime().UnixNano())
		}
	}
	return stamp
}

// read scores a log. One that fails keeps its error, and nothing else.
func (l *Library) read(g *log) {
	robot := fleet.Robot{Logs: []fleet.Log{{Path: g.path}}}
	robot.Read(l.model.Model.Info(), func(_ string, meter replay.Sink) error {
		if g.err == nil {
			g.err = l.play(g, meter)
		}
		return g.err
	})
	g.totals = robot.Logs[0]
}

func (l *Library) play(g *log, meter replay.Sink) (err error) {
	c := &l.config
	if g.finder, err = events.NewRecorder(l.columns, c.Scratch); err != nil {
		return err
	}
	unreadable := replay.New(l.model.Model, c.Monitor, g.finder, meter).Logs([]string{g.path}, l.model.Layout, c.Options)
	runs, err := g.finder.Finish()
	if err != nil {
		return err
	} else if unreadable != nil {
		return errors.Join(unreadable, g.finder.Discard())
	}
	g.runs, g.columns = runs, l.columns
	_ = logs.Positions(g.path, l.model.Layout, c.Options, events.NewPlaces(runs).Add) // the rest shows without them
	return nil
}

// run returns the one of a name and its log, or nil. The caller holds the lock.
func (l *Library) run(name string) (*events.Run, *log) {
	for _, g := range l.logs {
		for _, run := range g.runs {
			if run.Name == name {
				return run, g
			}
		}
	}
	return nil, nil
}
