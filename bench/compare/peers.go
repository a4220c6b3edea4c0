package main

import (
	"cmp"
	_ "embed"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/ood-monitor/ood_monitor/ood"
)

//go:embed peers.py
var script string

// view is what a peer is shown of each reading.
type view struct {
	name string
	// horizon is in readings. Zero shows the signals alone.
	horizon int
}

// views gives the peers the signals alone, and with what a model of the dynamics
// knows: where they were a while ago, and what has been commanded since.
func views(rate float64) []view {
	return []view{{"the signals alone", 0}, {"one reading of history", 1}, {"0.5 s of history", int(math.Round(rate / 2))}}
}

func (v view) rows(runs [][]ood.Sample) [][]float64 {
	var rows [][]float64
	for _, run := range runs {
		for k, sample := range run {
			if v.horizon == 0 {
				rows = append(rows, sample.Values)
				continue
			}
			then := max(k-v.horizon, 0)
			since := run[min(then+1, k) : k+1]
			command := make([]float64, len(sample.Command))
			for _, s := range since {
				floats.AddScaled(command, 1/float64(len(since)), s.Command)
			}
			rows = append(rows, slices.Concat(sample.Values, run[then].Values, command))
		}
	}
	return rows
}

// answer is what peers.py writes.
type answer struct {
	Version string
	Results []struct {
		Detector, Setting string
		Train, Test       []float64
	}
}

func askPeers(python string, train, test [][]float64) (answer, error) {
	question, err := json.Marshal(map[string][][]float64{"train": train, "test": test})
	if err != nil {
		return answer{}, err
	}
	printed, err := output("", question, python, "-c", script)
	if err != nil {
		return answer{}, err
	}
	var a answer
	err = json.Unmarshal(printed, &a)
	return a, err
}

// peers holds, by detector and then by the way to use it, an outcome for each robot.
type peers struct {
	version  string
	outcomes map[string]map[string][]outcome
}

func (p *peers) add(python string, r robot) error {
	train, err := r.load(r.path(trainLog))
	if err != nil {
		return err
	}
	tests := make([][][]ood.Sample, len(r.tests()))
	for i, path := range r.tests() {
		if tests[i], err = r.load(path); err != nil {
			return err
		}
	}
	for _, view := range views(r.Rate) {
		a, err := askPeers(python, view.rows(train), view.rows(slices.Concat(tests...)))
		if err != nil {
			return err
		}
		p.version = a.Version
		for _, result := range a.Results {
			for name, rule := range rules(r.Rate, result.Train) {
				t := byClip(rule, result.Test, tests)
				p.keep(result.Detector, strings.Join([]string{result.Setting, view.name, name}, ", "), t.at(t.matched(), r.Onset))
			}
		}
	}
	return nil
}

func (p *peers) keep(detector, way string, o outcome) {
	if p.outcomes == nil {
		p.outcomes = map[string]map[string][]outcome{}
	}
	if p.outcomes[detector] == nil {
		p.outcomes[detector] = map[string][]outcome{}
	}
	p.outcomes[detector][way] = append(p.outcomes[detector][way], o)
}

// byClip applies a rule to each run's part of the scores.
func byClip(rule rule, scores []float64, tests [][][]ood.Sample) tested {
	t := make(tested, len(tests))
	for i, runs := range tests {
		for _, run := range runs {
			c := clip{Values: rule(scores[:len(run)])}
			for _, sample := range run {
				c.Times = append(c.Times, sample.Time-run[0].Time)
			}
			t[i], scores = append(t[i], c), scores[len(run):]
		}
	}
	return t
}

// best returns each peer as used in the one way that catches most on the real
// robots, and says which ways those are. Hindsight favours the peer.
func (p *peers) best(robots []robot) (detectors []detector, settings string) {
	for _, name := range slices.Sorted(maps.Keys(p.outcomes)) {
		ways := p.outcomes[name]
		way := slices.MaxFunc(slices.Sorted(maps.Keys(ways)), func(a, b string) int {
			return cmp.Compare(pool(headline(robots, ways[a])...).caught, pool(headline(robots, ways[b])...).caught)
		})
		detectors = append(detectors, detector{name: name, matched: ways[way]})
		settings += fmt.Sprintf("- %s of scikit-learn %s, the best of %d ways: %s.\n", name, p.version, len(ways), way)
	}
	return detectors, settings
}
