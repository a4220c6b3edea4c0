package bridge

import (
	"errors"

	"github.com/ood-monitor/ood_monitor/internal/core/msgs"
	"github.com/ood-monitor/ood_monitor/internal/lab/sim"
	"github.com/ood-monitor/ood_monitor/internal/lab/toy"
)

// point is the toy in its corridor. It never turns, so its frame stays aligned with the world's.
type point struct {
	*toy.Robot
	delay int
	// parked makes its readings zero.
	parked bool
}

func newToy(c *config) (*robot, error) {
	policy, policyErr := toy.LoadPolicy(c.policy)
	cautious, cautiousErr := toy.LoadPolicy(c.cautious)
	p := &point{Robot: toy.NewRobot(toy.Nominal(), uint64(c.seed))}
	return &robot{
		Robot: p, body: p, policy: sim.NewDriver(policy, p.Observe), cautious: sim.NewDriver(cautious, p.Observe),
	}, errors.Join(policyErr, cautiousErr)
}

func (p *point) loadWorld(name string) (*world, error) {
	w, err := toy.LoadWorld(name)
	return &world{w.String(), func() {
		p.SetWorld(w)
		p.delay = w.Delay
	}}, err
}

func (p *point) coastSteps() int          { return p.delay + 1 }
func (p *point) park()                    { p.parked = true }
func (p *point) read(msgs.Time) msgs.Pose { return pose(p.Observe().Position, 0) }

// Read is zero only for the period in which the robot was parked.
func (p *point) Read() []float64 {
	reading := p.Robot.Read()
	if p.parked {
		clear(reading)
	}
	p.parked = false
	return reading
}
