package logs

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ood-monitor/ood_monitor/internal/core/cli"
	"github.com/ood-monitor/ood_monitor/internal/core/signal"
	"github.com/ood-monitor/ood_monitor/internal/desk/logs/bag"
)

// logFile is one open log: a plain CSV file, or a recording of topics.
type logFile interface {
	name() string
	list() topicList
	// field checks that a topic has a number at a path. It returns the unit and
	// the topic's definition, where they are known.
	field(topic int, path string) (unit, definition string, err error)
	// fields lists the paths of some topics' numbers, by topic, from the start of
	// the log or from all of it.
	fields(topics topicList, whole bool) ([][]string, error)
	// problem says why a topic's first malformed message was so, or why it has no fields.
	problem(topic int) error
	// each visits the wanted messages in order of time, and stream the readings that they make.
	each(wanted selection, visit func(*event) error) error
	stream(layout signal.Layout, visit func(*Reading) error) error
	// quiet returns the same log for a survey, which leaves warnings to the pass that counts.
	quiet() logFile
	close() error
}

// entry is a log that has been recognised, and is opened when its turn comes.
type entry struct {
	path  string
	isBag bool
	mode  string
	// vague marks a plain CSV file with no velocity or command to show that it is a log.
	vague   bool
	exports []*export // none for a bag or a plain CSV file
}

// eachLog opens the logs one at a time.
func eachLog(paths []string, model *signal.Layout, o *Options, use func(logFile) error) error {
	entries, err := recogniseAll(paths, model, o)
	for _, e := range entries {
		if err := e.use(o, use); err != nil {
			return err
		}
	}
	return err
}

func recogniseAll(paths []string, model *signal.Layout, o *Options) ([]entry, error) {
	if model != nil {
		o.model = *model
	}
	if err := o.validate(); err != nil {
		return nil, cli.Usage(err)
	}
	if len(paths) == 0 {
		return nil, errors.New("no log was named")
	}
	o.warnOfUnknown(model)
	var entries []entry
	for _, path := range paths {
		found, err := recognise(path, o)
		if err != nil {
			return nil, err
		}
		for _, e := range found {
			e.mode = o.Modes[path]
			entries = append(entries, e)
		}
	}
	return joinCompanions(entries, o), nil
}

// use opens the log for the length of a call.
func (e entry) use(o *Options, use func(logFile) error) error {
	log, err := e.open(o)
	if err != nil {
		return err
	}
	if err = errors.Join(use(log), log.close()); err != nil {
		o.progress(log.name(), 1) // so that no bar is left in the error's line
	}
	return err
}

func (e entry) open(o *Options) (logFile, error) {
	switch {
	case e.isBag:
		return openBag(e.path, o)
	case e.exports != nil:
		return openExports(e.path, e.exports, o), nil
	}
	return openPlain(e.path, o)
}

func recognise(path string, o *Options) ([]entry, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, err
	case !info.IsDir() && !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s is not a file or a folder: save it to a file first", path)
	case bag.Is(path):
		return []entry{{path: path, isBag: true}}, nil
	case info.IsDir():
		return recogniseFolder(path, o)
	}
	e, err := recogniseCSV(path, o)
	return []entry{e}, err
}

// recogniseFolder takes a folder of CSV files. Exports make one log together,
// as bagpy leaves them; each plain file is a log of its own.
func recogniseFolder(folder string, o *Options) ([]entry, error) {
	files, err := os.ReadDir(folder)
	if err != nil {
		return nil, err
	}
	var entries []entry
	var bags []string
	together := entry{path: folder}
	for _, file := range files {
		path := filepath.Join(folder, file.Name())
		if file.IsDir() && bag.Is(path) {
			bags = append(bags, path)
		}
		if !file.Type().IsRegular() || !strings.EqualFold(filepath.Ext(path), ".csv") {
			continue
		}
		switch e, err := recogniseCSV(path, o); {
		case err != nil:
			o.Log.Warn().Msgf("left out: %v", err)
		case e.exports == nil:
			entries = append(entries, e)
		default:
			together.exports = append(together.exports, e.exports...)
		}
	}
	if together.exports != nil {
		entries = append(entries, together)
	}
	if sure := slices.DeleteFunc(slices.Clone(entries), func(e entry) bool { return e.vague }); len(sure) > 0 {
		for _, e := range entries {
			if e.vague {
				o.Log.Warn().Msgf("left out: %s has no velocities or commands, and other files in its folder have", e.path)
			}
		}
		entries = sure
	}
	if len(entries) == 0 && len(bags) > 0 {
		return nil, fmt.Errorf("%s is not a bag, but holds some: name %s", folder, strings.Join(bags, " or "))
	}
	if len(entries) == 0 {
		return nil, fmt.Errorf("%s holds no .mcap, .db3, .bag or readable .csv file", folder)
	}
	return entries, nil
}

// joinCompanions gives an export of commands, or of some other second topic, to
// the exports in its folder that were recorded at the same time.
func joinCompanions(entries []entry, o *Options) []entry {
	companion := func(e entry) bool { return len(e.exports) == 1 && e.exports[0].accompanies(o) }
	joined := slices.Clone(entries)
	taken := make([]bool, len(entries))
	for i, main := range entries {
		if len(main.exports) != 1 || companion(main) {
			continue
		}
		for j, other := range entries {
			if companion(other) && other.exports[0].simultaneous(main.exports[0]) {
				joined[i].exports, taken[j] = append(joined[i].exports, other.exports[0]), true
			}
		}
	}
	var logs []entry
	for i, e := range joined {
		if !taken[i] {
			logs = append(logs, e)
		}
	}
	return logs
}
