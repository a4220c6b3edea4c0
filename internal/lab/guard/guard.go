// Package guard puts what protects a real robot between a simulated one and its
// policy: the monitor, the mux's ladder and, if asked, the governor. Only the
// topics between them are left out, so a flag arrives without delay.
package guard

import (
	"fmt"
	"slices"
	"time"

	"gonum.org/v1/gonum/spatial/r2"

	"github.com/ood-monitor/ood_monitor/internal/robot/governor"
	"github.com/ood-monitor/ood_monitor/internal/robot/mux/ladder"
	"github.com/ood-monitor/ood_monitor/ood"
)

const (
	// CautiousSpeed is the warehouse robot's limit.linear_speed, in m/s.
	CautiousSpeed = 0.2
	// Ceiling is the most that the governor may allow, in m/s.
	Ceiling = 1.0
)

// ladderConfig holds the mux's defaults, with the speeds of config/warehouse.yaml.
func ladderConfig() *ladder.Config {
	config := ladder.DefaultConfig()
	config.Limits.LinearSpeed, config.Limits.Ceiling = CautiousSpeed, Ceiling
	return &config
}

// Config says what watches.
type Config struct {
	Model ood.Model
	// GroundSpeed turns the governor on, and names the feature that it reads.
	GroundSpeed string
	Governor    governor.Config
}

// Guard is a warehouse.Guard. Each episode has a fresh monitor.
type Guard struct {
	config   Config
	monitor  *ood.Monitor
	ladder   *ladder.Ladder
	governor *governor.Governor // nil for none

	// watched maps the model's features to the robot's, and ground is one of the robot's.
	watched []int
	ground  int
	sample  ood.Sample
}

// New returns a guard, whose Start checks the config against the robot.
func New(c Config) *Guard { return &Guard{config: c} }

// Start implements warehouse.Guard.
func (g *Guard) Start(robot ood.Log, rate float64) (err error) {
	options := ood.DefaultOptions()
	if g.monitor, err = ood.NewMonitor(g.config.Model, options); err != nil {
		return err
	}
	info := g.config.Model.Info()
	g.watched = g.watched[:0]
	for _, name := range slices.Concat(info.Features, info.Signals.Controls()) {
		i := slices.Index(robot.Features, name)
		if i < 0 {
			return fmt.Errorf("the model watches %s, but the robot has only %v", name, robot.Features)
		}
		g.watched = append(g.watched, i)
	}
	// The monitor would hold a rate fault throughout, and so never be tested.
	if max(info.Rate/rate, rate/info.Rate) > options.RateTolerance {
		return fmt.Errorf("the model was fitted at %.3g Hz, but the robot runs at %g Hz", info.Rate, rate)
	}
	g.ladder = ladder.New(ladderConfig())
	if g.config.GroundSpeed == "" {
		return nil
	}
	if g.ground = slices.Index(robot.Features, g.config.GroundSpeed); g.ground < 0 {
		return fmt.Errorf("the governor reads %s, but the robot has only %v", g.config.GroundSpeed, robot.Features)
	}
	g.governor, err = governor.New(g.config.Governor, info, [2]string{g.config.GroundSpeed, robot.Features[0]})
	return err
}

// Pass implements warehouse.Guard.
func (g *Guard) Pass(reading ood.Sample, command r2.Vec) (r2.Vec, ood.Status) {
	s := &g.sample
	s.Time, s.Values, s.Command = reading.Time, s.Values[:0], s.Command[:0]
	for _, i := range g.watched {
		s.Values, s.Command = append(s.Values, reading.Values[i]), append(s.Command, reading.Command[i])
	}
	status := g.monitor.Step(*s)

	now := time.Duration(reading.Time * float64(time.Second))
	g.ladder.Fallback(now, status.Fallback)
	if g.governor != nil {
		speeds := [2]float64{reading.Values[g.ground], reading.Values[0]}
		motion := governor.Reading{Time: reading.Time, Command: reading.Command[0], Speeds: speeds}
		g.ladder.Govern(now, g.governor.Step(motion, &status).Speed)
	}
	passed, _ := g.ladder.Policy(now, ladder.Twist{0: command.X, 5: command.Y})
	return r2.Vec{X: passed[0], Y: passed[5]}, status
}
