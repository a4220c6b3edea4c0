package main

import (
	"flag"
	"math"
	"path/filepath"
	"slices"
	"testing"

	"github.com/ood-monitor/ood_monitor/internal/core/evidence"
	"github.com/ood-monitor/ood_monitor/internal/core/fitted"
	"github.com/ood-monitor/ood_monitor/ood/modelfile"
)

var ablation = flag.Bool("ablation", false, "measure the ablation of docs/detectors.md, in about a minute")

// withoutTests puts some tests' limits out of reach.
func withoutTests(tests ...int) func(*evidence.Model) {
	return func(m *evidence.Model) {
		for _, test := range tests {
			m.Limits[test] = evidence.Limit{Caution: math.MaxFloat32, Alarm: 2 * math.MaxFloat32}
		}
	}
}

// withoutScores leaves one of the four kinds of score out of the slow tests.
func withoutScores(kinds ...int) func(*evidence.Model) {
	return func(m *evidence.Model) {
		for _, kind := range kinds {
			clear(m.Slow.Sigma[kind*len(m.Signals):][:len(m.Signals)])
		}
	}
}

// Each part is taken out of the fitted models, whose limits stay as they were.
func TestTheDocumentedAblationIsCurrent(t *testing.T) {
	if !*ablation {
		t.Skip("needs -ablation")
	}
	models := fitRealRobots(t)
	for _, part := range []struct {
		name   string
		remove func(*evidence.Model)
	}{
		{"nothing", func(*evidence.Model) {}},
		{"the CUSUMs", withoutTests(0, 1)},
		{"the slow tests", withoutTests(2, 3)},
		{"the gross test", func(m *evidence.Model) { m.Gross = 0 }},
		{"level and gain", withoutScores(0, 1)},
		{"vibration", withoutScores(2)},
		{"misfit", withoutScores(3)},
		{"the allowance for unfamiliar driving", func(m *evidence.Model) { m.Correction.Familiar.Spacing = math.MaxFloat32 }},
		{"the regression", func(m *evidence.Model) {
			for i := range m.Signals {
				clear(m.Correction.Regression.Row(i))
			}
		}},
	} {
		ablated := slices.Clone(models)
		for k, path := range models {
			file, err := modelfile.Read(path)
			if err != nil {
				t.Fatal(err)
			}
			part.remove(&fitted.Open(file.Model).Normals[0].Model)
			ablated[k] = filepath.Join(t.TempDir(), "model.yaml")
			if err := modelfile.Write(ablated[k], file); err != nil {
				t.Fatal(err)
			}
		}
		expectOnPage(t, "docs/detectors.md", "| "+part.name+" | "+scoreRealRobots(t, ablated).row())
	}
}
