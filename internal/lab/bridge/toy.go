package bridge

import (
	"errors"
	"time"

	"gonum.org/v1/gonum/spatial/r2"

	"github.com/ood-monitor/ood_monitor/internal/lab/sim"
	"github.com/ood-monitor/ood_monitor/msgs"
)

// toy is the point in its corridor. It never turns, so its frame stays aligned with the world's.
type toy struct {
	*sim.Robot
	policy, cautious sim.Policy
	delay            int
	// parked makes its readings zero.
	parked bool
}

func newToy(c *config) (robot, error) {
	policy, policyErr := sim.LoadPolicy(c.policy)
	cautious, cautiousErr := sim.LoadPolicy(c.cautious)
	return &toy{Robot: sim.NewRobot(sim.Nominal(), uint64(c.seed)), policy: policy, cautious: cautious}, errors.Join(policyErr, cautiousErr)
}

func (t *toy) loadWorld(name string) (*world, error) {
	w, err := sim.LoadWorld(name)
	return &world{w.String(), func() { t.SetWorld(w); t.delay = w.Delay }}, err
}

func (*toy) period() time.Duration        { return time.Duration(sim.Period * float64(time.Second)) }
func (*toy) twist(v r2.Vec) msgs.Twist    { return msgs.Twist{Linear: msgs.Vector3{X: v.X, Y: v.Y}} }
func (*toy) command(m *msgs.Twist) r2.Vec { return r2.Vec{X: m.Linear.X, Y: m.Linear.Y} }
func (t *toy) coastSteps() int            { return t.delay + 1 }
func (t *toy) park()                      { t.parked = true }

func (t *toy) start(episode int) {
	t.parked = false
	t.Start(episode)
}

func (t *toy) step(command r2.Vec) sim.Outcome {
	t.parked = false
	t.Step(command)
	return t.Outcome()
}

func (t *toy) commands() commands {
	seen := t.Observe()
	return commands{t.policy.Command(seen), t.cautious.Command(seen)}
}

func (t *toy) read(msgs.Time) (msgs.Pose, r2.Vec) {
	seen := t.Observe()
	if t.parked {
		seen.Velocity = r2.Vec{}
	}
	return pose(seen.Position, 0), seen.Velocity
}
