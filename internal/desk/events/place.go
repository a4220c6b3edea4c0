package events

import "slices"

// Places takes a log's poses, and gives each run its Track and each event its Place.
type Places struct {
	runs   []*Run
	run    *Run
	clock  Clock
	placed int // the run's events
}

// trackPoints is the most that a track has.
const trackPoints = 400

// NewPlaces returns those of some runs.
func NewPlaces(runs []*Run) *Places { return &Places{runs: runs} }

// Add takes the next pose of the named run.
func (p *Places) Add(name string, time, x, y float64) {
	if p.run == nil || p.run.Name != name {
		k := slices.IndexFunc(p.runs, func(run *Run) bool { return run.Name == name })
		if k < 0 {
			return
		}
		p.run, p.clock, p.placed = p.runs[k], Clock{}, 0
	}
	now, run := p.clock.Advance(time), p.run
	if now >= run.Seconds*float64(len(run.Track))/trackPoints && len(run.Track) < trackPoints {
		run.Track = append(run.Track, [2]float64{x, y})
	}
	for ; p.placed < len(run.Events) && run.Events[p.placed].Start <= now; p.placed++ {
		run.Events[p.placed].Place = &[2]float64{x, y}
	}
}
