package warehouse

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

// Guard puts what protects a real robot between a simulated one and its policy: the mux's ladder and,
// if asked, the governor. Only the topics between them are left out, so a flag arrives without delay.
type Guard struct {
	Robot *Robot
	// GroundSpeed turns the governor on, and names the signal that it reads.
	GroundSpeed string
	Governor    governor.Config

	ladder   *ladder.Ladder     // nil where no monitor watches
	governor *governor.Governor // nil for none
	ground   int
}

// Start implements sim.Guard.
func (g *Guard) Start(model ood.Model) (err error) {
	g.ladder, g.governor = nil, nil
	if model == (ood.Model{}) {
		return nil
	}
	g.ladder = ladder.New(ladderConfig())
	if g.GroundSpeed == "" {
		return nil
	}
	names := ood.Names(g.Robot.Signals())
	g.ground = slices.Index(names, g.GroundSpeed)
	if g.ground < 0 {
		return fmt.Errorf("the governor reads %s, but the robot has only %v", g.GroundSpeed, names)
	}
	g.governor, err = governor.New(g.Governor, model.Info(), [2]string{g.GroundSpeed, names[0]})
	return err
}

// Pass implements sim.Guard.
func (g *Guard) Pass(reading *ood.Sample, status *ood.Status, command r2.Vec) (r2.Vec, bool) {
	if g.ladder == nil {
		return command, false
	}
	now := time.Duration(reading.Time * float64(time.Second))
	g.ladder.Fallback(now, status.Fallback)
	if g.governor != nil {
		speeds := [2]float64{reading.Values[g.ground], reading.Values[0]}
		motion := governor.Reading{Time: reading.Time, Command: reading.Command[0], Speeds: speeds}
		g.ladder.Govern(now, g.governor.Step(motion, status).Speed)
	}
	passed, _ := g.ladder.Policy(now, ladder.Twist{0: command.X, 5: command.Y})
	return r2.Vec{X: passed[0], Y: passed[5]}, false
}
