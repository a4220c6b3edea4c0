// Package fallbacks measures what the monitor is worth to the MuJoCo robot: its
// crashes and its time to the goal with no monitor, with the mux's fixed limit, and
// with the governor. The three meet the same days, picks, changes and noise.
package fallbacks

import (
	"cmp"

	"gonum.org/v1/gonum/stat"

	"github.com/ood-monitor/ood_monitor/internal/core/stats"
	"github.com/ood-monitor/ood_monitor/internal/lab/mujoco"
	"github.com/ood-monitor/ood_monitor/internal/lab/sim"
	"github.com/ood-monitor/ood_monitor/internal/lab/warehouse"
	"github.com/ood-monitor/ood_monitor/internal/robot/governor"
	"github.com/ood-monitor/ood_monitor/ood"
)

// Study is a comparison's settings.
type Study struct {
	// Worlds are built-in names or files. Each sets in between From and To seconds.
	Worlds   []string
	From, To float64
	Episodes int
	Seed     uint64
	Policy   warehouse.Follower
	Model    ood.Model
	Governor governor.Config
}

// Fit returns the model of healthy days that a study of that seed does not meet,
// with all the robot's signals and at the default budget of false alarms.
func Fit(policy warehouse.Follower, days int, seed uint64) (ood.Model, error) {
	robot, err := mujoco.New(^seed, mujoco.Change{})
	if err != nil {
		return ood.Model{}, err
	}
	trial := warehouse.NewRobot(robot).Trial(policy)
	trial.Record = true
	episodes, err := trial.Run(days)
	if err != nil {
		return ood.Model{}, err
	}
	model, _, err := ood.FitDynamics(trial.Log(episodes), ood.DefaultDynamicsOptions())
	return model, err
}

// Mean is an average with its 95% interval.
type Mean struct {
	Mean     float64        `json:"mean"`
	Interval stats.Interval `json:"interval"`
}

// newMean gives Student's interval, and nil for fewer than two values.
func newMean(values []float64) *Mean {
	if len(values) < 2 {
		return nil
	}
	return &Mean{stat.Mean(values, nil), stats.Student(values)}
}

// Arm is what came of one way of watching.
type Arm struct {
	Crashes  stats.Rate `json:"crashes"`
	Timeouts int        `json:"timeouts"`
	// Seconds is the time of the episodes that reached the goal.
	Seconds *Mean `json:"seconds"`
}

func newArm(episodes []sim.Episode) Arm {
	var seconds []float64
	for _, e := range episodes {
		if e.Outcome == sim.Goal {
			seconds = append(seconds, e.Seconds)
		}
	}
	s := sim.Summarize(episodes)
	return Arm{stats.NewRate(s.Crashes, s.Episodes), s.Timeouts, newMean(seconds)}
}

// Row is the comparison in one world.
type Row struct {
	World     string `json:"world"`
	Unwatched Arm    `json:"no_monitor"`
	Fixed     Arm    `json:"fixed_limit"`
	Governed  Arm    `json:"governor"`
	// Alarms is the same for both fallbacks, which differ only after one.
	Alarms stats.Rate `json:"alarms"`
	// TimeSaved is the share of the fixed limit's time that the governor saves, over
	// the episodes in which both reach the goal.
	TimeSaved *Mean `json:"time_saved"`
}

// Result is a row for each world.
type Result struct {
	Rows []Row `json:"worlds"`
}

// Run drives every world, side by side.
func (s Study) Run() (Result, error) {
	rows, errs := make([]Row, len(s.Worlds)), make([]error, len(s.Worlds))
	stats.Parallel(len(s.Worlds), func(i int) { rows[i], errs[i] = s.row(s.Worlds[i]) })
	if err := cmp.Or(errs...); err != nil {
		return Result{}, err
	}
	return Result{rows}, nil
}

// The ways of watching, in the order of trials.
const (
	unwatched = iota
	fixed
	governed
	arms
)

func (s Study) trials(name string) (trials [arms]sim.Trial, robot *mujoco.Robot, err error) {
	world, err := mujoco.LoadWorld(name)
	if err != nil {
		return trials, nil, err
	}
	robot, err = mujoco.New(s.Seed, mujoco.Change{World: world, From: s.From, To: s.To})
	if err != nil {
		return trials, nil, err
	}
	shelved := warehouse.NewRobot(robot)
	for arm := range trials {
		trials[arm] = shelved.Trial(s.Policy)
	}
	trials[fixed].Model, trials[fixed].Guard = s.Model, &warehouse.Guard{Robot: shelved}
	trials[governed].Model = s.Model
	trials[governed].Guard = &warehouse.Guard{Robot: shelved, GroundSpeed: mujoco.GroundSpeed, Governor: s.Governor}
	return trials, robot, err
}

func (s Study) row(world string) (Row, error) {
	trials, _, err := s.trials(world)
	if err != nil {
		return Row{}, err
	}
	var episodes [arms][]sim.Episode
	for arm, trial := range trials {
		if episodes[arm], err = trial.Run(s.Episodes); err != nil {
			return Row{}, err
		}
	}
	var saved []float64
	for i, slow := range episodes[fixed] {
		if quick := episodes[governed][i]; slow.Outcome == sim.Goal && quick.Outcome == sim.Goal {
			saved = append(saved, 1-quick.Seconds/slow.Seconds)
		}
	}
	return Row{
		World: world, Unwatched: newArm(episodes[unwatched]), Fixed: newArm(episodes[fixed]), Governed: newArm(episodes[governed]),
		Alarms: stats.NewRate(sim.Summarize(episodes[fixed]).Flagged, s.Episodes), TimeSaved: newMean(saved),
	}, nil
}
