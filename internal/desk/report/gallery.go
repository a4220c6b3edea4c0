package report

import (
	"cmp"
	"slices"

	"github.com/ood-monitor/ood_monitor/internal/desk/events"
)

// These keep the page light. A close-up has fewer points where there are many, and an overview holds the
// leading signals.
const (
	pagePoints, mostPoints, leastPoints = 40_000, 600, 60
	mostOverviews, leadingSignals       = 8, 4
)

// gallery is what the page's script draws.
type gallery struct {
	Columns *events.Columns `json:"columns"`
	// Exhibits holds every event, the worst first, and then the whole of some runs.
	Exhibits []exhibit `json:"exhibits"`
}

// exhibit is one entry of the page's list.
type exhibit struct {
	Run *events.Run `json:"-"`
	// Name and Start are the run's. Start is in milliseconds since 1970, or zero.
	Name  string `json:"name"`
	Start int64  `json:"start"`
	// Event is nil for a whole run, and Marks lists the events to shade.
	Event  *events.Event  `json:"event"`
	Marks  []events.Event `json:"marks"`
	From   float64        `json:"from"`
	To     float64        `json:"to"`
	Window *events.Window `json:"window"`
}

func newExhibit(run *events.Run, e *events.Event) exhibit {
	x := exhibit{Run: run, Name: run.Name, Event: e, Marks: run.Events, To: run.Seconds}
	if !run.Start.IsZero() {
		x.Start = run.Start.UnixMilli()
	}
	if e != nil {
		x.Marks, x.From, x.To = []events.Event{*e}, e.CloseUp[0], e.CloseUp[1]
	}
	return x
}

// gallery finishes the recording. Ranked orders the signals by interest.
func (r *Recorder) gallery(ranked []int) (gallery, error) {
	runs, err := r.finder.Finish()
	g := gallery{Columns: r.columns, Exhibits: []exhibit{}}
	for _, run := range runs {
		for k := range run.Events {
			g.Exhibits = append(g.Exhibits, newExhibit(run, &run.Events[k]))
		}
	}
	slices.SortStableFunc(g.Exhibits, func(a, b exhibit) int { return events.WorstFirst(a.Event, b.Event) })
	points := min(mostPoints, max(leastPoints, pagePoints/4/max(1, len(g.Exhibits))))
	for k := 0; k < len(g.Exhibits) && k < pagePoints/leastPoints && err == nil; k++ {
		signal := r.info.Index(g.Exhibits[k].Event.Signal)
		if signal < 0 {
			signal = ranked[0]
		}
		err = r.draw(&g.Exhibits[k], points, signal)
	}
	slices.SortStableFunc(runs, func(a, b *events.Run) int { return cmp.Compare(len(b.Events), len(a.Events)) })
	for k := 0; k < min(len(runs), mostOverviews) && err == nil; k++ {
		g.Exhibits = append(g.Exhibits, newExhibit(runs[k], nil))
		err = r.draw(&g.Exhibits[len(g.Exhibits)-1], mostPoints, ranked[:min(len(ranked), leadingSignals)]...)
	}
	return g, err
}

func (r *Recorder) draw(x *exhibit, points int, signals ...int) error {
	window, err := r.columns.Window(x.Run, x.From, x.To, points, signals)
	x.Window = &window
	return err
}
