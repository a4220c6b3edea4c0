package modelfile

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/ood-monitor/ood_monitor/internal/core/infer"

	"github.com/ood-monitor/ood_monitor/internal/core/fitted"
	"github.com/ood-monitor/ood_monitor/internal/core/predict"
	"github.com/ood-monitor/ood_monitor/internal/core/signal"
	"github.com/ood-monitor/ood_monitor/internal/ros/param"
	"github.com/ood-monitor/ood_monitor/ood"
)

// unnamed stands for the mode "", which a list of parameters cannot hold alone.
const unnamed = "-"

// record is a File in the shape of its parameters. The table binds each of them to a field.
type record struct {
	format int
	method string
	fitted.Numbers
	modes []string
	// layout holds the parts that are parameters as they are. The others follow it.
	layout                                Layout
	signals, controls, commands, policies []entry
	definitions, columns                  [][2]string
	timeouts                              [3]float64
	parent, fitted                        string

	// spread copies each list that the table has read to the fields behind it.
	spread []func() error
}

// entry is one signal's share of the lists.
type entry struct {
	Source
	role, stillness string
	period          float64
}

// The words of entry.role, and those of entry.stillness in the order of fitted.Stillness.
const motionRole, measuredRole = "velocity", "measured"

func stillnessWords() []string { return []string{"anywhere", "at_zero", "nowhere"} }

func timeoutsOf(l *Layout) [3]*time.Duration {
	return [...]*time.Duration{&l.Timeouts.Command, &l.Timeouts.Signal, &l.Timeouts.Inhibit}
}

func newRecord(file File) *record {
	info, model := file.Model.Info(), fitted.Open(file.Model)
	r := &record{
		format: Version, method: info.Method, Numbers: model.Numbers, layout: file.Layout.For(info),
		parent: file.Parent, fitted: file.Fitted.UTC().Format(time.RFC3339),
	}
	r.signals, r.commands = entriesOf(r.layout.Signals), entriesOf(r.layout.Commands)
	r.controls = entriesOf(r.layout.Controls())
	for i, stillness := range model.Stillness {
		r.signals[i].stillness = stillnessWords()[stillness]
	}
	for _, policy := range r.layout.Policies {
		r.policies = append(r.policies, entry{Source: Source{From: policy}})
	}
	for _, normal := range model.Normals {
		r.modes = append(r.modes, cmp.Or(normal.Mode, unnamed))
	}
	for i, timeout := range timeoutsOf(&r.layout) {
		r.timeouts[i] = timeout.Seconds()
		if *timeout >= signal.Never {
			r.timeouts[i] = math.Inf(1)
		}
	}
	r.definitions, r.columns = pairsOf(r.layout.Definitions), pairsOf(r.layout.Columns)
	return r
}

func entriesOf(sources []Source) (entries []entry) {
	for _, s := range sources {
		e := entry{Source: s, role: measuredRole, period: s.Period.Seconds()}
		if s.Motion {
			e.role = motionRole
		}
		entries = append(entries, e)
	}
	return entries
}

func pairsOf(m map[string]string) (pairs [][2]string) {
	for _, key := range slices.Sorted(maps.Keys(m)) {
		pairs = append(pairs, [2]string{key, m[key]})
	}
	return pairs
}

func mapOf(pairs [][2]string) map[string]string {
	m := map[string]string{}
	for _, pair := range pairs {
		m[pair[0]] = pair[1]
	}
	return m
}

// expect makes room for what some parameters hold. The table names any that is missing or of the wrong type.
func (r *record) expect(values param.Values) error {
	words := func(name string) []string {
		list, _ := param.As[[]string](values[prefix+name])
		return list
	}
	for name, entries := range map[string]*[]entry{"features": &r.signals, "controls": &r.controls,
		"command_names": &r.commands} {
		for _, word := range words(name) {
			if err := signal.CheckName(word); err != nil {
				return fmt.Errorf("%s%s: %w", prefix, name, err)
			}
			*entries = append(*entries, entry{Source: Source{Signal: ood.Signal{Name: word}}})
		}
	}
	r.policies = make([]entry, len(words("policy_types")))
	r.definitions = make([][2]string, len(words("definition_types")))
	r.columns = make([][2]string, len(words("column_names")))
	if r.method == ood.MethodGaussian {
		r.Gaussian = new(fitted.Gaussian)
		return nil
	}
	if _, grouped := values[prefix+"group"]; grouped {
		r.Group = 1
	}
	if names := words("parameters.names"); len(names) > 0 {
		r.Estimator = &infer.Model{Parameters: make([]infer.Parameter, len(names))}
	}
	// Each signal of each normal takes several values, so longer lists are no model's.
	normals := max(1, len(words("modes")))
	if normals > 1 && normals*len(r.signals) > len(values) {
		return fmt.Errorf("the model is incomplete or damaged: it lists %d normals of %d signals", normals, len(r.signals))
	}
	r.Normals = make([]fitted.Normal, normals)
	for k := range r.Normals {
		r.Normals[k].Signals = make([]predict.Signal, len(r.signals))
	}
	return nil
}

// file checks the record, and returns what it holds.
func (r *record) file() (file File, err error) {
	layout := r.layout
	var controls []Source
	for list, entries := range map[*[]Source][]entry{&layout.Signals: r.signals, &layout.Commands: r.commands,
		&controls: r.controls} {
		if *list, err = sourcesOf(entries); err != nil {
			return File{}, err
		}
	}
	for _, e := range r.signals {
		if e.stillness != "" {
			r.Stillness = append(r.Stillness, fitted.Stillness(slices.Index(stillnessWords(), e.stillness)))
		}
	}
	for _, policy := range r.policies {
		layout.Policies = append(layout.Policies, policy.From)
	}
	for i, timeout := range timeoutsOf(&layout) {
		if r.timeouts[i] > 0 {
			*timeout = signal.Timeout(r.timeouts[i])
		}
	}
	layout.Definitions, layout.Columns = mapOf(r.definitions), mapOf(r.columns)
	for k := range r.Normals {
		if k < len(r.modes) && r.modes[k] != unnamed {
			r.Normals[k].Mode = r.modes[k]
		}
	}
	file.Model = ood.Model(fitted.Seal(fitted.Model[ood.Signal]{
		Signals: signal.Describe(layout.Signals), Controls: signal.Describe(controls), Numbers: r.Numbers,
	}))
	if err := file.Model.Validate(); err != nil {
		return File{}, err
	}
	file.Layout, file.Parent = layout.For(file.Model.Info()), r.parent
	if file.Fitted, err = time.Parse(time.RFC3339, r.fitted); err != nil {
		return File{}, fmt.Errorf("model.fitted: %w", err)
	}
	return file, nil
}

func sourcesOf(entries []entry) (sources []Source, err error) {
	for _, e := range entries {
		e.Motion = e.role == motionRole
		if e.Period, err = param.As[time.Duration](param.Of(e.period)); err != nil {
			return nil, fmt.Errorf("the period of %s: %w", e.Name, err)
		}
		sources = append(sources, e.Source)
	}
	return sources, nil
}
