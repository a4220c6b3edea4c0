package train

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"

	"github.com/ood-monitor/ood_monitor/internal/core/response"
	"github.com/ood-monitor/ood_monitor/internal/desk/yamlfile"
	"github.com/ood-monitor/ood_monitor/internal/lab/sim"
	"github.com/ood-monitor/ood_monitor/internal/lab/warehouse"
)

const (
	// closenessCost is per metre by which the robot comes closer to a shelf than a
	// perfect drive would. Without it the best policy would just graze them.
	closenessCost = 40
	// The margins of an identified drive: what a real one varies by from day to day,
	// and what a Response leaves out, such as two wheels sharing the work of a turn.
	gainMargin, limitMargin = 0.05, 0.2
	secondsMargin           = 0.05
	// fastestRate, in Hz, bounds the cost of a training. It errs towards caution, by
	// at most the 25 ms for which a command is held on average.
	fastestRate = 20
	// quickest is a time constant, in seconds, that no simulation can tell from none.
	quickest = 1e-4
)

// SignalRanges is a box of response.Response. A limit of zero is none.
type SignalRanges struct {
	Gain         Range `json:"gain" yaml:"gain,flow"`
	Delay        Range `json:"delay" yaml:"delay,flow"`
	TimeConstant Range `json:"time_constant" yaml:"time_constant,flow"`
	Slew         Range `json:"slew" yaml:"slew,flow"`
	Brake        Range `json:"brake" yaml:"brake,flow"`
}

// AroundResponse allows that many times the usual margins.
func AroundResponse(r response.Response, margins float64) SignalRanges {
	share := func(x, margin float64) Range { return Range{x * (1 - margins*margin), x * (1 + margins*margin)} }
	seconds := func(x float64) Range { return Range{max(0, x-margins*secondsMargin), x + margins*secondsMargin} }
	return SignalRanges{
		share(r.Gain, gainMargin), seconds(r.Delay), seconds(r.TimeConstant), share(r.Slew, limitMargin), share(cmp.Or(r.Brake, r.Slew), limitMargin),
	}
}

// List returns the ranges in the order of a Response's fields.
func (a *SignalRanges) List() []*Range {
	return []*Range{&a.Gain, &a.Delay, &a.TimeConstant, &a.Slew, &a.Brake}
}

// Centre is the response that the ranges are around. A time's range is cut off at
// zero, so that is not always their middle.
func (a SignalRanges) Centre() response.Response {
	for _, r := range []*Range{&a.Delay, &a.TimeConstant} {
		if r[0] < secondsMargin/10 {
			r[1] = max(r[0], min(r[1], 2*(r[1]-secondsMargin)-r[0]))
		}
	}
	return a.at([]float64{0.5, 0.5, 0.5, 0.5, 0.5})
}

func (a SignalRanges) at(x []float64) response.Response {
	return response.Response{
		Gain: a.Gain.at(x[0]), Delay: a.Delay.at(x[1]), TimeConstant: max(quickest, a.TimeConstant.at(x[2])),
		Slew: a.Slew.at(x[3]), Brake: a.Brake.at(x[4]),
	}
}

func (a SignalRanges) validate() error {
	if a.TimeConstant[0] < 0 {
		return fmt.Errorf("time_constant is %v, but cannot be negative", a.TimeConstant)
	}
	return checkOrder(a.Gain, a.Delay, a.TimeConstant, a.Slew, a.Brake)
}

// String gives the ranges in one line.
func (a SignalRanges) String() string {
	return fmt.Sprintf("gain %v, delay %v s, time constant %v s, slew %v, brake %v", a.Gain, a.Delay, a.TimeConstant, a.Slew, a.Brake)
}

// DriveRanges is a box of differential drives, in the form that identify writes.
type DriveRanges struct {
	Forward SignalRanges `json:"vx" yaml:"vx"`
	Turn    SignalRanges `json:"wz" yaml:"wz"`
	// Sideways lets a holonomic robot's file load. The course does not use it.
	Sideways SignalRanges `json:"-" yaml:"vy,omitempty"`
	// Robot gives the rate and the noise, and TopSpeed, in m/s, bounds the policy's.
	Robot    warehouse.Identified `json:"-" yaml:"-"`
	TopSpeed float64              `json:"-" yaml:"-"`
}

// AroundDrive allows that many times the usual margins: gain within 5%, times
// within 0.05 s, and limits within 20%.
func AroundDrive(robot warehouse.Identified, margins, topSpeed float64) DriveRanges {
	return DriveRanges{Forward: AroundResponse(robot.Forward.Response, margins),
		Turn: AroundResponse(robot.Turn.Response, margins), Robot: robot, TopSpeed: topSpeed}
}

// Draw returns a robot from anywhere in the ranges.
func (d DriveRanges) Draw(random *rand.Rand) warehouse.Identified {
	return d.at(uniformPoint(random, d.sizes().dimensions))
}

// An episode's fate lies in its world and hardly in its noise, so few will do.
func (DriveRanges) sizes() sizes { return sizes{dimensions: 10, batch: 20, risk: 1, duel: 1} }

func (d DriveRanges) at(x []float64) warehouse.Identified {
	robot := d.Robot
	robot.Forward.Response, robot.Turn.Response = d.Forward.at(x[:5]), d.Turn.at(x[5:])
	return robot
}

// PolicyAt implements Task.
func (d DriveRanges) PolicyAt(x []float64) warehouse.Follower {
	return warehouse.Follower{
		Speed: Range{max(0.1, d.TopSpeed/4), d.TopSpeed}.at(x[0]), Braking: Range{0.1, 2}.at(x[1]), Cornering: Range{0.05, 1.2}.at(x[2]),
		Reaction: Range{0, 1}.at(x[3]), Steering: Range{0.3, 2}.at(x[4]),
	}
}

// FirstGuess is slow enough to reach the goal, since all crashes look alike.
func (DriveRanges) FirstGuess() []float64 { return []float64{0.5, 0.2, 0.2, 0.4, 0.4} }

func (d DriveRanges) trial(p warehouse.Follower, world warehouse.Identified, seed uint64) (sim.Trial,
	func(sim.Episode) float64) {
	world.Rate = min(world.Rate, fastestRate)
	robot := world.Robot(seed)
	return robot.Trial(p), func(e sim.Episode) float64 {
		if e.Outcome != sim.Goal {
			return failureReturn
		}
		// Time costs a robot slower than 1 m/s less, or it would rather crash.
		cost := stepCost * e.Seconds * min(1, d.TopSpeed)
		return goalReward - cost - closenessCost*max(0, warehouse.StationGap-robot.Clearance())
	}
}

// Validate names the first thing that is out of range.
func (d DriveRanges) Validate() error {
	if err := errors.Join(d.Forward.validate(), d.Turn.validate(),
		yamlfile.Within("the top speed", d.TopSpeed, 0.1, 5)); err != nil {
		return err
	}
	return checkEnds(d)
}

// String gives each signal's ranges on a line.
func (d DriveRanges) String() string { return fmt.Sprintf("vx %v\n        wz %v", d.Forward, d.Turn) }
