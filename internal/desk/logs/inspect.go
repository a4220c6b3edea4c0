package logs

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/ood-monitor/ood_monitor/internal/core/signal"
	"github.com/ood-monitor/ood_monitor/internal/core/stats"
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

// Inspect summarises every topic of a log, in order of name. A plain CSV file
// shows as the topics "readings" and "commands".
func Inspect(path string, o Options) ([]TopicSummary, error) {
	summaries := []TopicSummary{}
	var files []string
	err := eachLog([]string{path}, nil, &o, func(log logFile) error {
		found, err := inspect(log, &o)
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
	// velocities come first in each message, and then the fields.
	velocities []string
	fields     []string
	profiles   []profile
	intervals  int64
	last       time.Duration
}

func (t *tally) add(e *event) {
	if t.Count > 0 && !e.first {
		seconds := (e.time - t.last).Seconds()
		t.intervals++
		t.Duration, t.LongestGap = t.Duration+seconds, max(t.LongestGap, seconds)
		if seconds > signal.DefaultTimeout.Seconds() {
			t.Gaps++
		}
	}
	t.Count, t.last = t.Count+1, e.time
	if e.malformed {
		t.Malformed++
		return
	}
	t.Frame = cmp.Or(t.Frame, e.message.Frame)
	if !stats.AllFinite(e.message.Values[:len(t.velocities)]) {
		t.NotFinite++
	}
	for k, value := range e.message.Values {
		t.profiles[k].add(e, value)
	}
}

func inspect(log logFile, o *Options) (summaries []TopicSummary, err error) {
	topics := log.list()
	tallies, fields := make([]tally, len(topics)), make([][]string, len(topics))
	if o.Fields {
		if fields, err = log.fields(topics.filled(), true); err != nil {
			return nil, err
		}
	}
	wanted := selection{}
	for i, t := range topics {
		wanted[i], tallies[i].fields = nil, fields[i]
		for _, part := range t.parts {
			if name := signal.Commanded(part.Name); signal.Standard(name).Motion &&
				!strings.HasPrefix(part.Path, signal.FromPose) {
				wanted[i], tallies[i].velocities = append(wanted[i], part.Path), append(tallies[i].velocities, name)
			}
		}
		wanted[i] = append(wanted[i], fields[i]...)
		tallies[i].profiles = make([]profile, len(wanted[i]))
	}
	err = log.each(wanted, func(e *event) error {
		tallies[e.topic].add(e)
		return nil
	})
	for i, t := range topics {
		if t.Topic != "" || t.count > 0 {
			summaries = append(summaries, tallies[i].summary(log, t, o))
		}
	}
	return summaries, err
}

func (t *tally) summary(log logFile, of topic, o *Options) TopicSummary {
	s := t.TopicSummary
	s.Name, s.Type, s.Mean = cmp.Or(of.Topic, of.label), of.recorded, map[string]float64{}
	if s.Duration >= time.Nanosecond.Seconds() {
		s.Rate = float64(t.intervals) / s.Duration
	}
	for k, name := range t.velocities {
		if p := &t.profiles[k]; p.count > 0 {
			s.Mean[name] = p.mean
		}
	}
	if !o.Fields {
		return s
	}
	if problem := log.problem(of.index); problem != nil && len(t.fields) == 0 {
		o.Log.Warn().Msgf("%s: the fields of %s are not listed: %v", log.name(), of.Topic, problem)
	}
	s.Fields = []FieldSummary{}
	for k, path := range t.fields {
		f := FieldSummary{Path: path, Source: strings.TrimPrefix(of.Topic+":"+path, ":")}
		f.Unit, _, _ = log.field(of.index, path)
		if p := &t.profiles[len(t.velocities)+k]; p.count > 0 {
			f.Mean = &p.mean
		}
		if of.Topic == "" {
			f.Unit = cmp.Or(f.Unit, signal.Standard(columnSignal(path).Name).Unit)
		}
		if of.Topic != "" || f.Mean != nil { // a column of text is no field
			s.Fields = append(s.Fields, f)
		}
	}
	return s
}
