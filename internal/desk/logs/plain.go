package logs

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/ood-monitor/ood_monitor/internal/core/plaincsv"
	"github.com/ood-monitor/ood_monitor/internal/core/signal"
	"github.com/ood-monitor/ood_monitor/internal/desk/logs/table"
)

// plainLog is a CSV file with a reading in each row, followed by the command
// that was issued then.
type plainLog struct {
	path    string
	options *Options
	header  header

	time, episode, inhibit, clock int
	unaligned, mode, checkpoint   int
	unit                          time.Duration
	// rows is the reader of eachRow, while that runs.
	rows *table.Reader
}

func openPlain(path string, o *Options) (logFile, error) {
	rows, h, err := openTable(path, o)
	if err != nil {
		return nil, err
	}
	p := &plainLog{path: path, options: o, header: h, episode: h.index(plaincsv.Episode), inhibit: h.index(plaincsv.Inhibit), clock: h.index(plaincsv.Clock)}
	p.unaligned, p.mode, p.checkpoint = h.index(plaincsv.Unaligned), h.index(plaincsv.Mode), h.index(plaincsv.Checkpoint)
	p.time, p.unit = h.time(o)
	return p, rows.Close()
}

func (p *plainLog) name() string { return p.path }
func (p *plainLog) close() error { return nil }

func (p *plainLog) warn(format string, args ...any) {
	p.options.Log.Warn().Msg(p.path + ": " + fmt.Sprintf(format, args...))
}

// present keeps the names that, behind a prefix, have a column.
func (p *plainLog) present(prefix string, names []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return p.header.index(prefix+name) < 0 })
}

// columns finds each name behind a prefix, or gives -1 for it.
func (p *plainLog) columns(prefix string, names []string) []int {
	columns := make([]int, len(names))
	for i, name := range names {
		columns[i] = p.header.index(prefix + name)
	}
	return columns
}

func (p *plainLog) layout(model *signal.Layout) (layout signal.Layout, err error) {
	o := p.options
	if o.Readings != "" || len(o.namedTopics()) > 0 {
		o.Log.Warn().Msgf("%s has columns and no topics, so the flags that name topics do not apply to it", p.path)
	}
	if model == nil {
		layout, err = p.choose()
	} else {
		layout, err = p.follow(*model)
	}
	if err != nil {
		return layout, err
	}
	for _, f := range layout.Features {
		if p.header.index(f.Name) < 0 {
			return layout, fmt.Errorf("%s has no column %s, and the features are %s: name it with --column %s=NAME",
				p.path, cmp.Or(p.header.remembered[f.Name], f.Name), strings.Join(layout.Names(), ", "), f.Name)
		}
	}
	if o.NeedCommands && !layout.HasCommands() {
		return layout, fmt.Errorf("%s has no commands, which are needed: add columns such as cmd_vx, or name them with --command", p.path)
	}
	if err := p.header.checkDistinct(slices.Concat(layout.Names(), commandColumns(layout))); err != nil {
		return layout, fmt.Errorf("%s: %w", p.path, err)
	}
	return layout, p.checkTimeUnit(model)
}

// commandColumn is the plain format's name for a command.
func commandColumn(name string) string { return signal.CommandPrefix + signal.Commanded(name) }

func commandColumns(layout signal.Layout) (names []string) {
	for _, c := range layout.Commands {
		names = append(names, commandColumn(c.Name))
	}
	return names
}

// spare lists the columns that a layout does not read.
func (p *plainLog) spare(layout signal.Layout) (columns []int) {
	used := append(p.columns("", slices.Concat(layout.Names(), commandColumns(layout))), p.time, p.episode, p.inhibit, p.clock)
	used = append(used, p.unaligned, p.mode, p.checkpoint, p.header.index(plaincsv.Simulated))
	for i, name := range p.header.names {
		if name != "" && !slices.Contains(used, i) {
			columns = append(columns, i)
		}
	}
	return columns
}

// choose takes the velocities, every command, and the signals that were asked for.
func (p *plainLog) choose() (signal.Layout, error) {
	o := p.options
	layout := signal.Layout{TimeUnit: o.TimeUnit, Columns: map[string]string{}}
	for _, name := range plainFeatures() {
		if len(o.Axes) == 0 && p.header.index(name) >= 0 || slices.Contains(o.Axes, name) {
			layout.Features = append(layout.Features, signal.Feature{Name: name})
		}
	}
	for _, r := range o.requests() {
		f, column := p.header.resolve(r)
		if i := p.header.find(column); i >= 0 {
			f.Unit = cmp.Or(f.Unit, newSignal(p.header.names[i]).Unit)
		}
		if err := place(&layout, r, f, true); err != nil {
			return layout, err
		}
	}
	profiles, err := p.profile()
	if err != nil {
		return layout, err
	}
	p.chooseSignals(&layout, profiles)
	if err := p.chooseCommands(&layout); err != nil {
		return layout, err
	}
	for i, f := range layout.Features {
		if column := p.header.index(f.Name); column >= 0 && signal.Axis(f.Name) < 0 {
			layout.Features[i].Period = profiles[column].period()
		}
	}
	for _, name := range slices.Concat(layout.Names(), commandColumns(layout), []string{plaincsv.Time, plaincsv.Episode, plaincsv.Inhibit}) {
		if column := p.header.index(name); column >= 0 && plainName(p.header.names[column]) != plainName(name) {
			layout.Columns[name] = p.header.names[column]
		}
	}
	if len(layout.Features) == 0 {
		return layout, fmt.Errorf("%s has no column of readings such as vx among %.400s: name one with --column vx=NAME, or any signals with --signal COLUMN or --signal %s",
			p.path, strings.Join(p.header.names, ", "), Auto)
	}
	return layout, nil
}

// chooseSignals adds the suitable columns for --signal auto, or else lists them.
func (p *plainLog) chooseSignals(layout *signal.Layout, profiles []profile) {
	var choice autoChoice
	commands := p.columns(signal.CommandPrefix, signal.Axes())
	for _, column := range p.spare(*layout) {
		title := p.header.names[column]
		f := columnSignal(title)
		leftOut := signal.Axis(f.Name) >= 0 && len(p.options.Axes) > 0
		if leftOut || strings.HasPrefix(f.Name, signal.CommandPrefix) || slices.Contains(commands, column) {
			continue
		}
		if f.Name = freeName(layout, f.Name); choice.consider(title, f.Name, f.Name, &profiles[column]) && p.options.auto() {
			layout.Features, p.header.mapping[f.Name] = append(layout.Features, f), title
		}
	}
	choice.announce(p.path, p.options)
}

// chooseCommands adds every cmd_ column. With --axes and no named signal, that of
// a velocity which is left out goes with it.
func (p *plainLog) chooseCommands(layout *signal.Layout) error {
	o := p.options
	if o.Command == NoCommands {
		return nil
	}
	var found []signal.Feature
	for _, name := range p.present(signal.CommandPrefix, slices.Concat(signal.Axes(), layout.Names())) {
		found = append(found, signal.Feature{Name: signal.CommandPrefix + name})
	}
	for _, title := range p.header.names {
		if f := columnSignal(title); strings.HasPrefix(f.Name, signal.CommandPrefix) && signal.CheckName(f.Name) == nil {
			found = append(found, f)
		}
	}
	for _, f := range found {
		name, column := signal.Commanded(f.Name), p.header.index(f.Name)
		leftOut := len(o.Axes) > 0 && len(o.Signals) == 0 && signal.Axis(name) >= 0 && !slices.Contains(o.Axes, name)
		if leftOut || signal.Find(layout.Commands, name) >= 0 || !slices.Contains(p.spare(*layout), column) {
			continue
		}
		switch first, err := p.firstCell(column); {
		case err != nil:
			return err
		case first == "":
			p.warn("the column %s is empty, so that command counts as zero", p.header.names[column])
		case signal.Axis(name) < 0 && !numeric(first):
			p.warn("the column %s holds text, so it is no command", p.header.names[column])
		default:
			layout.Commands = append(layout.Commands, f)
		}
	}
	return nil
}

// follow finds a model's signals among the columns.
func (p *plainLog) follow(model signal.Layout) (signal.Layout, error) {
	layout := signal.Layout{Rate: model.Rate, Features: model.Features, Timeouts: model.Timeouts}
	for _, name := range slices.Concat(model.Names(), commandColumns(model)) {
		if column, ok := model.Columns[name]; ok && p.header.mapping[name] == "" && p.header.find(column) < 0 && p.header.index(name) >= 0 {
			p.warn("the model takes %s from the column %s, which is not here; reading the column %[1]s in its place", name, column)
		}
	}
	if p.options.Command == NoCommands && len(p.options.Commands) == 0 {
		return layout, nil
	}
	wanted := slices.Clone(model.Commands)
	for _, name := range model.Names() {
		if signal.Axis(name) >= 0 && signal.Find(wanted, name) < 0 && p.options.Command != NoCommands {
			wanted = append(wanted, signal.Feature{Name: commandColumn(name)})
		}
	}
	var problems []error
	for i, c := range wanted {
		// A model that lists its commands, as one from CSV does, needs no others.
		needed := p.options.NeedCommands && (i < len(model.Commands) || len(model.Commands) == 0 || model.Command.Topic != "")
		column := p.header.index(commandColumn(c.Name))
		first, err := p.firstCell(column)
		switch {
		case err != nil:
			return layout, err
		case first != "":
			layout.Commands = append(layout.Commands, c)
		case needed && column >= 0:
			problems = append(problems, fmt.Errorf("%s: the column %s is empty, and the model needs that command: fill it, with 0 if it was never given", p.path, p.header.names[column]))
		case signal.Find(model.Features, c.Name) < 0 && (needed || p.options.fitting):
			problems = append(problems, fmt.Errorf("%s has no column %s, a command that is needed: name it with --command %s=COLUMN",
				p.path, cmp.Or(model.Columns[commandColumn(c.Name)], commandColumn(c.Name)), c.Name))
		case needed:
			p.options.Log.Warn().Msgf("%s has no column %s, so that command counts as zero", p.path, commandColumn(c.Name))
		}
	}
	if len(layout.Controls()) != len(model.Controls()) { // a model that needs none gets all or none
		layout.Commands = nil
	}
	return layout, errors.Join(problems...)
}
