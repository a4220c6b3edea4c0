// Package batch watches many simulated robots at once. Each is read as a plain CSV log is: a step
// holds a reading, and the command that was issued after it.
package batch

import (
	"fmt"
	"runtime"
	"sync"

	"github.com/ood-monitor/ood_monitor/internal/core/signal"
	"github.com/ood-monitor/ood_monitor/internal/core/stats"
	"github.com/ood-monitor/ood_monitor/ood"
	"github.com/ood-monitor/ood_monitor/ood/modelfile"
)

// The first numbers of a robot's row of results. Each parameter's value, low and high follow.
const (
	Score = iota
	Evidence
	State
	Fallback
	Alarm
	Unfamiliar
	fixedResults
)

// leastShare is the number of robots that is worth a goroutine.
const leastShare = 16

// Batch is not safe for concurrent use.
type Batch struct {
	rate float64
	// entries describes each of a sample's commands. Those with a name are the ones that a step gives.
	entries                    []signal.Source
	signals, commands, results int
	robots                     []robot
}

type robot struct {
	monitor *ood.Monitor
	command []float64
	steps   int
}

// New returns a batch of so many robots that step at a rate, in Hz.
func New(file modelfile.File, count int, rate float64) (*Batch, error) {
	if count < 1 || !stats.Positive(rate) {
		return nil, fmt.Errorf("a batch needs a positive number of robots and a positive rate, not %d and %g", count, rate)
	}
	monitor, err := ood.NewMonitor(file.Model, ood.DefaultOptions())
	if err != nil {
		return nil, err
	}
	info := file.Model.Info()
	b := &Batch{
		rate: rate, entries: file.Layout.CommandEntries(), robots: make([]robot, count),
		signals: len(info.Signals), commands: len(Commands(file)), results: fixedResults + 3*len(info.Parameters),
	}
	for k := range b.robots {
		b.robots[k].monitor = monitor
		b.Reset(k)
	}
	return b, nil
}

// Commands names those that a step gives, in their order.
func Commands(file modelfile.File) []string {
	names := []string{}
	for _, entry := range file.Layout.CommandEntries() {
		if entry.Name != "" {
			names = append(names, signal.CommandPrefix+signal.Commanded(entry.Name))
		}
	}
	return names
}

// Shape returns the number of robots, and of the values, commands and results of each.
func (b *Batch) Shape() (robots, signals, commands, results int) {
	return len(b.robots), b.signals, b.commands, b.results
}

// Reset gives a robot a fresh monitor, for a new episode.
func (b *Batch) Reset(k int) {
	r := &b.robots[k]
	*r = robot{monitor: r.monitor.Fresh()}
	if b.entries != nil {
		r.command = make([]float64, len(b.entries))
	}
}

// Cause says why a robot's flag is up, or is "".
func (b *Batch) Cause(k int) string { return b.robots[k].monitor.Status().Cause.Text }

// Step takes a row of values and of commands for each robot, and writes its row of results.
func (b *Batch) Step(values, commands, results []float64) {
	share := max(leastShare, (len(b.robots)+runtime.GOMAXPROCS(0)-1)/runtime.GOMAXPROCS(0))
	step := func(first int) {
		for k := first; k < min(first+share, len(b.robots)); k++ {
			b.step(&b.robots[k], values[k*b.signals:][:b.signals], commands[k*b.commands:][:b.commands],
				results[k*b.results:][:b.results])
		}
	}
	var others sync.WaitGroup
	for first := share; first < len(b.robots); first += share {
		others.Go(func() { step(first) })
	}
	step(0)
	others.Wait()
}

func (b *Batch) step(r *robot, values, commands, results []float64) {
	if r.steps == 0 {
		b.issue(r, commands, true)
	}
	status := r.monitor.Step(ood.Sample{Time: float64(r.steps) / b.rate, Values: values, Command: r.command})
	b.issue(r, commands, false)
	r.steps++
	results[Score], results[Evidence], results[State] = status.Score, status.Evidence, float64(status.State)
	results[Fallback], results[Alarm] = number(status.Fallback), number(r.monitor.Latch().Tripped)
	results[Unfamiliar] = number(status.Unfamiliar)
	for k, e := range status.Estimates {
		copy(results[fixedResults+3*k:], []float64{e.Value, e.Low, e.High})
	}
}

// issue puts commands in force. Before an episode, only its first positions are.
func (b *Batch) issue(r *robot, commands []float64, before bool) {
	for i := range b.entries {
		entry := &b.entries[i]
		if entry.Name == "" {
			continue
		}
		if !before || entry.Kind == ood.KindPosition && stats.Finite(commands[0]) {
			r.command[i] = entry.Issue(commands[0], r.command[i])
		}
		commands = commands[1:]
	}
}

func number(truth bool) float64 {
	if truth {
		return 1
	}
	return 0
}
