package review

import (
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/ood-monitor/ood_monitor/internal/core/fitted"
	"github.com/ood-monitor/ood_monitor/internal/desk/advice"
	"github.com/ood-monitor/ood_monitor/internal/desk/events"
	"github.com/ood-monitor/ood_monitor/internal/desk/fleet"
	"github.com/ood-monitor/ood_monitor/internal/desk/labels"
)

// mostPlaces of a robot's tracks are drawn.
const mostPlaces = 3000

// State is all that the page shows, but for the readings.
type State struct {
	Model   string          `json:"model"`
	Labels  string          `json:"labels"`
	Columns *events.Columns `json:"columns"`
	// Unread counts the logs that are still being read.
	Unread int   `json:"unread"`
	Runs   []Run `json:"runs"`
	// Events are listed worst first.
	Events     []Event         `json:"events"`
	Robots     []Robot         `json:"robots"`
	Unreadable []fleet.Failure `json:"unreadable"`
	Update     update          `json:"update"`
	// Saved counts the labels in the file, by verdict.
	Saved map[string]int `json:"saved"`
}

// Run is one of a robot's.
type Run struct {
	Name    string    `json:"name"`
	Robot   string    `json:"robot"`
	Start   time.Time `json:"start,omitzero"`
	Seconds float64   `json:"seconds"`
}

// Event is one of a run's, and what a person has said of it.
type Event struct {
	events.Event
	Run     string `json:"run"`
	Robot   string `json:"robot"`
	Heading string `json:"heading"`
	Verdict string `json:"verdict"`
	Note    string `json:"note"`
}

// Robot is one's place in the fleet.
type Robot struct {
	fleet.Standing
	// Needs lists what its logs leave to be shown before it is armed.
	Needs []string     `json:"needs"`
	Track [][2]float64 `json:"track"`
}

// labelOf returns a label with no verdict for a stretch of a run.
func labelOf(g *log, run *events.Run, start, end float64) labels.Label {
	path, episode, _ := strings.Cut(strings.TrimPrefix(run.Name, g.path), "#")
	absolute, _ := filepath.Abs(g.path + path) // the log has been read
	return labels.Label{Log: absolute, Episode: episode, Start: start, End: end}
}

// State returns the present one.
func (l *Library) State() (State, error) {
	saved, err := l.config.Labels.Read()
	if err != nil {
		return State{}, err
	}
	l.lock.RLock()
	defer l.lock.RUnlock()
	s := State{
		Model: l.modelPath, Labels: string(l.config.Labels), Columns: l.columns, Unread: l.unread, Update: l.update,
		Runs: []Run{}, Events: []Event{}, Robots: []Robot{}, Unreadable: []fleet.Failure{}, Saved: map[string]int{},
	}
	for _, label := range saved {
		s.Saved[label.Verdict]++
	}
	for _, g := range l.logs {
		s.add(g, saved)
	}
	slices.SortStableFunc(s.Events, func(a, b Event) int { return events.WorstFirst(&a.Event, &b.Event) })
	for _, standing := range l.rank() {
		s.Robots = append(s.Robots, l.robot(standing, s.Events))
	}
	return s, nil
}

func (s *State) add(g *log, saved []labels.Label) {
	if g.err != nil {
		s.Unreadable = append(s.Unreadable, fleet.Failure{Log: g.path, Error: g.err.Error()})
	}
	for _, run := range g.runs {
		s.Runs = append(s.Runs, Run{run.Name, g.robot, run.Start, run.Seconds})
		own := labelOf(g, run, 0, 0)
		for _, e := range run.Events {
			shown := Event{Event: e, Run: run.Name, Robot: g.robot, Heading: e.Heading()}
			if k := labels.Find(saved, own.Run(), e.Start, e.End); k >= 0 {
				shown.Verdict, shown.Note = saved[k].Verdict, saved[k].Note
			}
			s.Events = append(s.Events, shown)
		}
	}
}

// rank returns the robots, worst first.
func (l *Library) rank() []fleet.Standing {
	var robots []fleet.Robot
	for _, g := range l.logs {
		k := slices.IndexFunc(robots, func(r fleet.Robot) bool { return r.Name == g.robot })
		if k < 0 {
			k, robots = len(robots), append(robots, fleet.Robot{Name: g.robot})
		}
		robots[k].Logs = append(robots[k].Logs, g.totals)
	}
	for k := range robots {
		robots[k].Sort()
	}
	ranked, _ := fleet.Rank(l.model.Model.Info(), robots) // it fails only if there is nothing to rank
	return ranked.Robots
}

// robot judges readiness as a fit does. An event that is labelled a fault was no false alarm.
func (l *Library) robot(standing fleet.Standing, all []Event) Robot {
	r, budget := Robot{Standing: standing}, advice.Budget{PerHour: fitted.Open(l.model.Model).Budget}
	var track [][2]float64
	for _, g := range l.logs {
		for k := 0; k < len(g.runs) && g.robot == r.Name; k++ {
			budget.UnseenRuns, budget.UnseenHours = budget.UnseenRuns+1, budget.UnseenHours+g.runs[k].Driving/3600
			track = append(track, g.runs[k].Track...)
		}
	}
	for _, e := range all {
		if e.Robot == r.Name && e.Verdict != labels.Fault && e.Kind == events.Alarm {
			budget.Alarms++
		} else if e.Robot == r.Name && e.Verdict != labels.Fault && e.Kind == events.Caution {
			budget.CautionShare += (e.End - e.Start) / 3600 / budget.UnseenHours
		}
	}
	r.Needs, r.Track = append([]string{}, budget.Needs(r.Blind/(r.Blind+3600*budget.UnseenHours))...), [][2]float64{}
	for k := 0; k < len(track); k += 1 + len(track)/mostPlaces {
		r.Track = append(r.Track, track[k])
	}
	return r
}
