package review

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/ood-monitor/ood_monitor/internal/core/stats"
	"github.com/ood-monitor/ood_monitor/internal/desk/advice"
	"github.com/ood-monitor/ood_monitor/internal/desk/events"
	"github.com/ood-monitor/ood_monitor/internal/desk/labels"
	"github.com/ood-monitor/ood_monitor/ood/modelfile"
)

// The steps of an update.
const (
	gathering = "Gathering the driving that you called normal"
	teaching  = "Teaching the model"
	retesting = "Retesting every saved fault"
	rescoring = "Scoring the logs with the new model"
)

// update is the latest one of the model.
type update struct {
	// Step is under way, or "". Done is the share of all steps that is over.
	Step string  `json:"step"`
	Done float64 `json:"done"`
	// Error says why it wrote nothing. Otherwise it wrote New beside Old.
	Error string `json:"error"`
	Old   string `json:"old"`
	New   string `json:"new"`
	// Before and After count the events, by kind.
	Before map[string]int `json:"before"`
	After  map[string]int `json:"after"`
	// Caught counts the saved faults that the new model flags.
	Caught      int           `json:"caught"`
	Sensitivity []sensitivity `json:"sensitivity"`
	Notices     []string      `json:"notices"`
}

// sensitivity is the least lasting offset of a signal that raises the flag.
type sensitivity struct {
	Signal string  `json:"signal"`
	Unit   string  `json:"unit"`
	Before float64 `json:"before"`
	After  float64 `json:"after"`
}

// askForUpdate reports false if one is under way.
func (l *Library) askForUpdate() (begun bool) {
	l.change(func() {
		if begun = l.update.Step == ""; begun {
			l.update = update{Step: gathering}
			l.updates <- struct{}{}
		}
	})
	return begun
}

func (l *Library) countEvents() map[string]int {
	counts := map[string]int{}
	for _, g := range l.logs {
		for _, run := range g.runs {
			for _, e := range run.Events {
				counts[e.Kind]++
			}
		}
	}
	return counts
}

func (l *Library) updateModel(ctx context.Context) {
	u, before := update{Old: l.modelPath, Before: l.countEvents()}, l.columns
	step := func(name string, done float64) { l.change(func() { l.update.Step, l.update.Done = name, done }) }
	taught, err := l.teach(&u, step)
	if err != nil {
		l.change(func() { l.update = update{Error: err.Error()} })
		return
	}
	after := events.NewColumns(taught.Model, l.config.Monitor)
	l.change(func() { l.model, l.modelPath, l.columns = taught, u.New, after })
	step(rescoring, 0.7)
	l.Scan(ctx)
	for i, signal := range l.columns.Signals {
		if stats.Positive(signal.Lasting) {
			u.Sensitivity = append(u.Sensitivity,
				sensitivity{signal.Name, signal.Unit, before.Signals[i].Lasting, signal.Lasting})
		}
	}
	u.After, u.Done = l.countEvents(), 1
	l.change(func() { l.update = u })
}

// teach writes a new model, unless that would lose a fault or much of its sensitivity.
func (l *Library) teach(u *update, step func(string, float64)) (modelfile.File, error) {
	taught := modelfile.File{Layout: l.model.Layout, Fitted: time.Now(), Parent: l.model.Hash}
	course, err := l.config.Labels.Course(l.config.Options)
	if err != nil {
		return taught, err
	}
	lesson := l.model.Layout.Log()
	if lesson.Streams, err = course.Lesson(l.model); err != nil {
		return taught, err
	} else if lesson.Streams == nil {
		return taught, labels.ErrNothingToTeach
	}
	step(teaching, 0.2)
	if taught.Model, u.Notices, err = l.model.Model.Teach(lesson); err != nil {
		return taught, err
	}
	step(retesting, 0.5)
	if u.Caught, err = course.Retest(l.model, taught); err != nil {
		return taught, err
	}
	if err := advice.CheckLosses(l.model.Model, taught.Model); err != nil {
		return taught, err
	}
	if u.New, err = nextName(l.modelPath); err != nil {
		return taught, err
	}
	if err := l.config.Save(u.New, taught, l.modelPath); err != nil {
		return taught, err
	}
	return modelfile.Read(u.New)
}

// nextName returns the first of model-v2.yaml, model-v3.yaml and so on that is free.
func nextName(path string) (string, error) {
	extension := filepath.Ext(path)
	stem := regexp.MustCompile(`-v\d+$`).ReplaceAllString(strings.TrimSuffix(path, extension), "")
	for version := 2; ; version++ {
		name := fmt.Sprintf("%s-v%d%s", stem, version, extension)
		if _, err := os.Lstat(name); errors.Is(err, fs.ErrNotExist) {
			return name, nil
		} else if err != nil {
			return "", err
		}
	}
}
