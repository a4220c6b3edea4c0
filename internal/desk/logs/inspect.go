package logs

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/ood-monitor/ood_monitor/internal/core/signal"
)

// TopicSummary describes one topic. Its times are the recorder's, in seconds.
type TopicSummary struct {
	Name  string `json:"name"`
	Type  string `json:"type"`
	Count int64  `json:"count"`
	// Duration runs from the first message to the last, summed over episodes.
	Duration float64 `json:"duration"`
	// Rate is the mean, in Hz, or zero where no time passed.
	Rate float64 `json:"rate"`
	// Gaps counts the silences longer than signal.DefaultTimeout.
	Gaps       int64   `json:"gaps"`
	LongestGap float64 `json:"longest_gap"`
	// Mean holds the mean of each velocity, over its finite values.
	Mean map[string]float64 `json:"mean"`
	// NotFinite counts the messages with a NaN or an infinite velocity.
	NotFinite int64  `json:"not_finite"`
	Malformed int64  `json:"malformed"`
	Frame     string `json:"frame"`
	// Fields is nil unless Options.Fields is set.
	Fields []FieldSummary `json:"fields,omitzero"`
}

// FieldSummary describes one number of a topic, or one column of a plain CSV file.
type FieldSummary struct {
	Path string `json:"path"`
	// Mean is over the finite values, and nil where there are none.
	Mean *float64 `json:"mean"`
	Unit string   `json:"unit"`
	// Source is the field as --signal takes it.
	Source string `json:"source"`
}

func summarizeField(path, unit, source string, p *profile) FieldSummary {
	f := FieldSummary{Path: path, Unit: unit, Source: source}
	if p.count > 0 {
		f.Mean = &p.mean
	}
	return f
}

// Inspect summarises every topic of a log, in order of name. A plain CSV file
// shows as the topics "readings" and "commands".
func Inspect(path string, o Options) ([]TopicSummary, error) {
	summaries := []TopicSummary{}
	var files []string
	err := eachLog([]string{path}, nil, &o, func(log logFile) error {
		found, err := log.inspect()
		for _, s := range found {
			summaries, files = append(summaries, s), append(files, log.name())
		}
		return err
	})
	if len(slices.Compact(slices.Clone(files))) > 1 { // a folder of plain files
		for i := range summaries {
			summaries[i].Name = files[i] + ": " + summaries[i].Name
		}
	}
	slices.SortStableFunc(summaries, func(a, b TopicSummary) int { return cmp.Compare(a.Name, b.Name) })
	return summaries, err
}

// tally gathers a TopicSummary, message by message.
type tally struct {
	TopicSummary
	axes       []string
	intervals  int64
	velocities [6]profile // in the order of axes
}

// after counts a message that came some seconds after the one before.
func (t *tally) after(seconds float64) {
	t.intervals++
	t.Duration += seconds
	t.LongestGap = max(t.LongestGap, seconds)
	if seconds > signal.DefaultTimeout.Seconds() {
		t.Gaps++
	}
}

func (t *tally) measure(velocities []float64) {
	for i, value := range velocities {
		t.velocities[i].add(0, value)
	}
	if !allFinite(velocities) {
		t.NotFinite++
	}
}

func (t *tally) summary() TopicSummary {
	s := t.TopicSummary
	if s.Duration >= time.Nanosecond.Seconds() {
		s.Rate = float64(t.intervals) / s.Duration
	}
	s.Mean = map[string]float64{}
	for i, name := range t.axes {
		if p := &t.velocities[i]; p.count > 0 {
			s.Mean[name] = p.mean
		}
	}
	return s
}

func (r *recording) inspect() (summaries []TopicSummary, err error) {
	n := len(r.topics)
	tallies, last, profiles, fields := make([]tally, n), make([]time.Duration, n), make([][]profile, n), make([][]string, n)
	if r.options.Fields {
		if fields, err = r.fields(r.topics.filled(), true); err != nil {
			return nil, err
		}
	}
	wanted := selection{}
	for i, t := range r.topics {
		var paths []string
		for _, axis := range t.axes {
			if path := signal.UsualPath(t.Type, axis); path != "" {
				paths, tallies[i].axes = append(paths, path), append(tallies[i].axes, axis)
			}
		}
		wanted[i], profiles[i] = append(paths, fields[i]...), make([]profile, len(fields[i]))
	}
	err = r.merge(wanted, make([]int, n), func(e *event) error {
		t := &tallies[e.topic]
		if t.Count++; t.Count > 1 {
			t.after((e.time - last[e.topic]).Seconds())
		}
		if last[e.topic] = e.time; e.malformed {
			t.Malformed++
			return nil
		}
		t.measure(e.message.Values[:len(t.axes)])
		t.Frame = cmp.Or(t.Frame, e.message.Frame)
		for k, value := range e.message.Values[len(t.axes):] {
			profiles[e.topic][k].add(0, value)
		}
		return nil
	})
	for i, t := range r.topics {
		tallies[i].Name, tallies[i].Type = t.Topic, t.recorded
		if r.options.Fields {
			tallies[i].Fields = r.summarizeFields(t, fields[i], profiles[i])
		}
		summaries = append(summaries, tallies[i].summary())
	}
	return summaries, err
}

func (r *recording) summarizeFields(t topic, paths []string, profiles []profile) []FieldSummary {
	if problem := r.problem(t.index); problem != nil && len(paths) == 0 {
		r.options.Log.Warn().Msgf("%s: the fields of %s are not listed: %v", r.path, t.Topic, problem)
	}
	fields := []FieldSummary{}
	for k, path := range paths {
		unit, _, _ := r.field(t.index, path)
		fields = append(fields, summarizeField(path, unit, t.Topic+":"+path, &profiles[k]))
	}
	return fields
}

func (p *plainLog) inspect() ([]TopicSummary, error) {
	tallies := [2]tally{{TopicSummary: TopicSummary{Name: "readings"}}, {TopicSummary: TopicSummary{Name: "commands"}}}
	var velocities, columns [2][]int
	for i, prefix := range []string{"", signal.CommandPrefix} {
		tallies[i].axes = p.present(prefix, signal.Axes())
		velocities[i] = p.columns(prefix, tallies[i].axes)
	}
	for _, column := range p.spare(signal.Layout{}) {
		var i int
		if slices.Contains(velocities[1], column) || strings.HasPrefix(columnSignal(p.header.names[column]).Name, signal.CommandPrefix) {
			i = 1
		}
		columns[i] = append(columns[i], column)
	}
	counted := velocities
	for i := range counted {
		if len(counted[i]) == 0 {
			counted[i] = columns[i]
		}
	}
	profiles := make([]profile, len(p.header.names))
	var last [2]float64
	var inRun [2]bool
	err := p.eachRow(func(seconds float64, _ string, first bool) error {
		if p.options.Fields {
			p.addRow(profiles, seconds, first)
		}
		for i := range tallies {
			if inRun[i] = inRun[i] && !first; !p.filled(counted[i]) {
				continue
			}
			if tallies[i].Count++; inRun[i] {
				tallies[i].after(seconds - last[i])
			}
			last[i], inRun[i] = seconds, true
			var values [6]float64
			if err := p.numbers(values[:], velocities[i]); err != nil {
				return err
			}
			tallies[i].measure(values[:len(velocities[i])])
		}
		return nil
	})
	var summaries []TopicSummary
	for i, t := range tallies {
		for _, column := range columns[i] {
			if title := p.header.names[column]; profiles[column].count > 0 {
				f := columnSignal(title)
				t.Fields = append(t.Fields, summarizeField(title, cmp.Or(f.Unit, signal.UsualUnit(f.Name)), title, &profiles[column]))
			}
		}
		if t.Type = "csv"; len(columns[i]) > 0 {
			summaries = append(summaries, t.summary())
		}
	}
	return summaries, err
}
