// Package transfer measures how well each training strategy's policies do on the
// floor, as its delay grows.
package transfer

import (
	"gonum.org/v1/gonum/stat"

	"github.com/ood-monitor/ood_monitor/internal/core/cli"
	"github.com/ood-monitor/ood_monitor/internal/core/stats"
	"github.com/ood-monitor/ood_monitor/internal/lab/calibrate"
	"github.com/ood-monitor/ood_monitor/internal/lab/sim"
	"github.com/ood-monitor/ood_monitor/internal/lab/toy"
	"github.com/ood-monitor/ood_monitor/internal/lab/train"
)

// The FixTheRobot course's experiment: this many episodes at each delay from 1.
const (
	Episodes = 200
	MaxDelay = 4
)

// Row is one strategy's results.
type Row struct {
	Strategy train.Strategy `json:"strategy"`
	// Cells are for the delays from 1.
	Cells []Cell `json:"delays"`
	// Course is the goals that the FixTheRobot course reports, where it does.
	Course []int `json:"course,omitempty"`
}

// Cell is one strategy's goals, out of Episodes, at one delay.
type Cell struct {
	Delay int `json:"delay"`
	// Goals has an entry for each seed.
	Goals []int   `json:"goals"`
	Mean  float64 `json:"mean"`
	// Interval is that of the mean, in goals.
	Interval stats.Interval `json:"interval"`
}

// Measure trains with the seeds from 1, and drives each policy on the floor at
// each delay. A calibrated strategy identifies the floor anew at each delay. It
// calls progress after each seed.
func Measure(strategy train.Strategy, seeds int, progress func()) (Row, error) {
	if seeds < 1 {
		return Row{}, cli.Usagef("the number of seeds must be at least 1, not %d", seeds)
	}
	row := Row{Strategy: strategy, Cells: make([]Cell, MaxDelay), Course: course(strategy)}
	for seed := range uint64(seeds) {
		goals, err := measureSeed(strategy, seed+1)
		if err != nil {
			return Row{}, err
		}
		for i := range row.Cells {
			row.Cells[i].Goals = append(row.Cells[i].Goals, goals[i])
		}
		progress()
	}
	for i, cell := range row.Cells {
		row.Cells[i] = newCell(i+1, cell.Goals)
	}
	return row, nil
}

func measureSeed(strategy train.Strategy, seed uint64) (goals []int, err error) {
	world := toy.Floor()
	var policy toy.Policy
	for delay := 1; delay <= MaxDelay; delay++ {
		world.Delay = delay
		if delay == 1 || strategy.Calibrated() {
			if policy, err = trainFor(world, strategy, seed); err != nil {
				return nil, err
			}
		}
		episodes, err := toy.NewRobot(world, seed).Trial(policy, nil).Run(Episodes)
		if err != nil {
			return nil, err
		}
		goals = append(goals, sim.Summarize(episodes).Goals)
	}
	return goals, nil
}

// trainFor lets a strategy know of the floor only what a log of it shows.
func trainFor(floor toy.World, strategy train.Strategy, seed uint64) (toy.Policy, error) {
	identified, err := calibrate.Probe(floor, seed)
	if err != nil {
		return toy.Policy{}, err
	}
	options := train.DefaultOptions()
	options.Strategy, options.Seed = strategy, seed
	result, err := train.Train(strategy.Worlds(identified, train.DefaultRanges()), options)
	return result.Policy, err
}

// newCell spans two intervals: Wilson's of the pooled episodes, and Student's of
// the seeds, which is the wider where training is what varies.
func newCell(delay int, goals []int) Cell {
	var total int
	var each []float64
	for _, g := range goals {
		total += g
		each = append(each, float64(g))
	}
	pooled := stats.Wilson(total, Episodes*len(goals))
	span := stats.Interval{Low: Episodes * pooled.Low, High: Episodes * pooled.High}
	if len(goals) > 1 {
		seeds := stats.Student(each)
		span = span.Hull(stats.Interval{Low: max(0, seeds.Low), High: min(Episodes, seeds.High)})
	}
	return Cell{Delay: delay, Goals: goals, Mean: stat.Mean(each, nil), Interval: span}
}

// Leaders lists the strategies that only noise separates from the best at a
// delay: those whose intervals overlap its interval.
func Leaders(rows []Row, delay int) []train.Strategy {
	var best Cell
	for _, row := range rows {
		if cell := row.Cells[delay-1]; cell.Mean >= best.Mean {
			best = cell
		}
	}
	var leaders []train.Strategy
	for _, row := range rows {
		if row.Cells[delay-1].Interval.Overlaps(best.Interval) {
			leaders = append(leaders, row.Strategy)
		}
	}
	return leaders
}

// course gives the published figures of FixTheRobot, module M10. They are shown
// beside ours and enter no calculation.
func course(strategy train.Strategy) []int {
	return map[train.Strategy][]int{
		train.Nominal:   {139, 92, 71, 69},
		train.Calibrate: {200, 200, 198, 149},
		train.Randomize: {200, 200, 190, 141},
		train.Both:      {200, 200, 197, 149},
	}[strategy]
}
