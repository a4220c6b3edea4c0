package logs

import (
	"cmp"
	"slices"
	"time"

	"github.com/ood-monitor/ood_monitor/internal/signal"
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
	axes      []string
	intervals int64
	means     [6]float64
	finite    [6]int64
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

func (t *tally) measure(velocity [6]float64) {
	for i, value := range velocity {
		if !notFinite(value) {
			t.finite[i]++
			n := float64(t.finite[i])
			t.means[i] += value/n - t.means[i]/n // in this form it cannot overflow
		}
	}
	if slices.ContainsFunc(velocity[:], notFinite) {
		t.NotFinite++
	}
}

func (t *tally) summary() TopicSummary {
	s := t.TopicSummary
	if s.Duration >= time.Nanosecond.Seconds() {
		s.Rate = float64(t.intervals) / s.Duration
	}
	s.Mean = map[string]float64{}
	for _, name := range t.axes {
		if i := signal.Axis(name); t.finite[i] > 0 {
			s.Mean[name] = t.means[i]
		}
	}
	return s
}

func (r *recording) inspect() ([]TopicSummary, error) {
	n := len(r.topics)
	tallies, last := make([]tally, n), make([]time.Duration, n)
	err := r.merge(slices.Repeat([]bool{true}, n), make([]int, n), func(e *event) error {
		t := &tallies[e.topic]
		if t.Count++; t.Count > 1 {
			t.after((e.time - last[e.topic]).Seconds())
		}
		last[e.topic] = e.time
		if e.malformed {
			t.Malformed++
		} else {
			t.measure(e.message.Velocity)
			t.Frame = cmp.Or(t.Frame, e.message.Frame)
		}
		return nil
	})
	summaries := make([]TopicSummary, n)
	for i, t := range r.topics {
		tallies[i].Name, tallies[i].Type, tallies[i].axes = t.Topic, t.recorded, t.axes
		summaries[i] = tallies[i].summary()
	}
	return summaries, err
}

func (p *plainLog) inspect() ([]TopicSummary, error) {
	var summaries []TopicSummary
	tallies := [2]tally{{TopicSummary: TopicSummary{Name: "readings"}}, {TopicSummary: TopicSummary{Name: "commands"}}}
	prefixes := [2]string{"", signal.CommandPrefix}
	columns := [2][]int{p.columns("", signal.Axes()), p.columns(signal.CommandPrefix, signal.Axes())}
	var last [2]float64
	var inRun [2]bool
	err := p.eachRow(func(seconds float64, _ string, first bool) error {
		for i := range tallies {
			if inRun[i] = inRun[i] && !first; !p.filled(columns[i]) {
				continue
			}
			if tallies[i].Count++; inRun[i] {
				tallies[i].after(seconds - last[i])
			}
			last[i], inRun[i] = seconds, true
			var velocity [6]float64
			if err := p.numbers(velocity[:], columns[i]); err != nil {
				return err
			}
			tallies[i].measure(velocity)
		}
		return nil
	})
	for i, t := range tallies {
		if t.Type, t.axes = "csv", p.present(prefixes[i], signal.Axes()); len(t.axes) > 0 {
			summaries = append(summaries, t.summary())
		}
	}
	return summaries, err
}
