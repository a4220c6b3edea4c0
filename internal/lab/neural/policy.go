// Package neural is a small learnt policy for a differential drive, which says how
// unsure it is: an ensemble of networks that imitate a follower, each sampled with
// dropout at run time.
package neural

import (
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"

	"go.yaml.in/yaml/v3"
	"gonum.org/v1/gonum/spatial/r2"

	"github.com/ood-monitor/ood_monitor/internal/desk/yamlfile"
	"github.com/ood-monitor/ood_monitor/internal/lab/sim"
	"github.com/ood-monitor/ood_monitor/internal/lab/warehouse"
)

const (
	// Confidence is how often the teacher's command lies within the uncertainty of
	// the policy's, on the robots that it was trained for.
	Confidence = 0.9
	// masks is the number of dropout samples from each member, for each command.
	masks = 4
	// farAway, in metres, is beyond the braking distance of any follower.
	farAway = 12
)

// Policy is a warehouse.Policy that says how unsure it is.
type Policy struct {
	file
	dice        sim.Dice
	layers      []activations
	uncertainty float64
}

type file struct {
	// Teacher is kept to judge the calibration by. It has no say in a command.
	Teacher warehouse.Follower `yaml:"teacher"`
	// Scale turns the samples' spread into the uncertainty.
	Scale    float64   `yaml:"scale"`
	Ensemble []network `yaml:"ensemble,flow"`
}

func newPolicy(f file) *Policy {
	return &Policy{file: f, dice: sim.NewDice(0), layers: make([]activations, len(f.Ensemble))}
}

// encode brings an observation to a scale of about 1. Braking makes a speed go
// with the root of a distance.
func encode(o warehouse.Observation) input {
	root := func(metres float64) float64 {
		return math.Copysign(math.Sqrt(min(farAway, math.Abs(metres))), metres) - 1
	}
	return input{o.Forward, o.Turn, 5 * o.Offset, 5 * o.HeadingError, o.Curvature, o.NextCurvature, root(o.ToNext), root(o.ToStop), 1}
}

func (y output) command() r2.Vec { return r2.Vec{X: y[0], Y: y[1]} }

// Start implements warehouse.Policy.
func (p *Policy) Start(episode int) error {
	p.dice.Start(episode)
	return nil
}

// Command is the mean of the members' commands, with no neuron left out.
func (p *Policy) Command(o warehouse.Observation) (r2.Vec, error) {
	x, members := encode(o), float64(len(p.Ensemble))
	var mean r2.Vec
	for i, member := range p.Ensemble {
		member.forward(&p.layers[i], &x)
		mean = r2.Add(mean, r2.Scale(1/members, member.read(&p.layers[i].second).command()))
	}
	// The spread is the members' disagreement, and the variance that dropout gives their mean.
	var spread float64
	for i, member := range p.Ensemble {
		whole := member.read(&p.layers[i].second).command()
		spread += r2.Norm2(r2.Sub(whole, mean)) / members
		for range masks {
			layer := p.layers[i].second
			drop(&layer, p.dice.Rand)
			spread += r2.Norm2(r2.Sub(member.read(&layer).command(), whole)) / (members * members * masks)
		}
	}
	p.uncertainty = p.Scale * math.Sqrt(spread)
	// However wrong it is, it keeps to the speeds that its teacher may ask for.
	mean.X = max(0, min(p.Teacher.Speed, mean.X))
	return mean, nil
}

// Uncertainty is the distance from the latest command, in m/s and rad/s, within
// which the teacher's lies with the Confidence.
func (p *Policy) Uncertainty() float64 { return p.uncertainty }

// String says what the policy is.
func (p *Policy) String() string {
	return fmt.Sprintf("%d networks that imitate %v", len(p.Ensemble), p.Teacher)
}

// Encode writes the file that Load reads.
func (p *Policy) Encode(to io.Writer) error { return yamlfile.Write(to, p.file) }

// Load returns the neural policy in a file, or else what warehouse.LoadFollower does.
func Load(nameOrPath string) (warehouse.Policy, error) {
	if !holdsEnsemble(nameOrPath) {
		return warehouse.LoadFollower(nameOrPath)
	}
	f, err := yamlfile.Load("policy", nameOrPath, file{})
	return newPolicy(f), err
}

func holdsEnsemble(path string) bool {
	opened, err := os.Open(path) //nolint:gosec // The user names the file.
	if err != nil {
		return false
	}
	defer opened.Close()
	var keys struct{ Ensemble yaml.Node }
	return yaml.NewDecoder(opened).Decode(&keys) == nil && !keys.Ensemble.IsZero()
}

func (f file) Validate() error {
	const largest = 1e6
	broken := func(n network) bool {
		return len(n) != weightCount || slices.ContainsFunc(n, func(w float64) bool { return !(math.Abs(w) < largest) })
	}
	if len(f.Ensemble) == 0 || slices.ContainsFunc(f.Ensemble, broken) {
		return fmt.Errorf("the ensemble needs at least one network, each of %d finite weights", weightCount)
	}
	return errors.Join(f.Teacher.Validate(), yamlfile.Within("scale", f.Scale, 1/largest, largest))
}
