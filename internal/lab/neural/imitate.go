package neural

import (
	"math/rand/v2"

	"gonum.org/v1/gonum/spatial/r2"
	"gonum.org/v1/gonum/stat"

	"github.com/ood-monitor/ood_monitor/internal/core/stats"
	"github.com/ood-monitor/ood_monitor/internal/lab/sim"
	"github.com/ood-monitor/ood_monitor/internal/lab/warehouse"
)

const (
	members = 5
	// Each episode is driven on a robot of its own: lessons by the teacher, and
	// then exams by the networks, once to scale the uncertainty and once to check it.
	lessons, exams = 40, 12
	// The teacher is pushed off its route by up to this turn rate, in rad/s, anew
	// each second, or the networks would never see it recover.
	push = 0.15
)

// Calibration is how well a policy's uncertainty foretells its distance from the
// teacher's command.
type Calibration struct {
	// Covered is the share of the commands whose error is within the uncertainty.
	Covered float64 `json:"covered"`
	// Error and Uncertainty are means, and Correlation is that of the two.
	Error       float64 `json:"error"`
	Uncertainty float64 `json:"uncertainty"`
	Correlation float64 `json:"correlation"`
}

// Imitation is a trained policy, and how it does on fresh robots.
type Imitation struct {
	Policy      *Policy     `json:"-"`
	Episodes    sim.Summary `json:"episodes"`
	Calibration Calibration `json:"calibration"`
}

// Imitate trains a policy to drive as the teacher does, on robots that draw gives.
// The result depends only on the arguments.
func Imitate(teacher warehouse.Follower, draw func(*rand.Rand) warehouse.Identified, seed uint64) (Imitation, error) {
	if err := teacher.Validate(); err != nil {
		return Imitation{}, err
	}
	random := rand.New(rand.NewPCG(seed, 0))
	drive := func(policy warehouse.Policy, n int) (episodes []sim.Episode) {
		for range n {
			// Only a guard gives an error, and there is none.
			e, _ := draw(random).Robot(random.Uint64()).Trial(policy).Episode(random.IntN(1 << 30))
			episodes = append(episodes, e)
		}
		return episodes
	}
	lesson := lesson{Follower: teacher, random: random}
	drive(&lesson, lessons)

	f := file{Teacher: teacher, Scale: 1, Ensemble: make([]network, members)}
	stats.Parallel(members, func(i int) { f.Ensemble[i] = fit(lesson.examples, rand.New(rand.NewPCG(seed, uint64(i+1)))) })

	policy := newPolicy(f)
	scaling, checking := Exam{Policy: policy}, Exam{Policy: policy}
	drive(&scaling, exams)
	policy.Scale = scaling.scale()
	summary := sim.Summarize(drive(&checking, exams))
	return Imitation{policy, summary, checking.Calibration()}, nil
}

// lesson is the teacher at the wheel, noting what it sees and does.
type lesson struct {
	warehouse.Follower
	random   *rand.Rand
	examples []example
	second   int
	pushed   float64
}

func (l *lesson) Command(o warehouse.Observation) (r2.Vec, error) {
	command, err := l.Follower.Command(o)
	l.examples = append(l.examples, example{encode(o), output{command.X, command.Y}})
	if int(o.Time) != l.second {
		l.second, l.pushed = int(o.Time), push*(2*l.random.Float64()-1)
	}
	command.Y += l.pushed * command.X / l.Speed
	return command, err
}

// Exam is the policy at the wheel, compared with its teacher from a time on.
type Exam struct {
	*Policy
	From                  float64
	errors, uncertainties []float64
}

// Command is the policy's, and notes how far that is from the teacher's.
func (e *Exam) Command(o warehouse.Observation) (r2.Vec, error) {
	command, err := e.Policy.Command(o)
	if o.Time >= e.From {
		right, _ := e.Teacher.Command(o) // a follower never fails
		e.errors, e.uncertainties = append(e.errors, r2.Norm(r2.Sub(command, right))), append(e.uncertainties, e.uncertainty)
	}
	return command, err
}

// scale is the factor that gives the uncertainty its Confidence, as in split
// conformal prediction.
func (e *Exam) scale() float64 {
	ratios := make([]float64, len(e.errors))
	for i, miss := range e.errors {
		ratios[i] = miss / e.uncertainties[i]
	}
	return stats.Quantile(ratios, Confidence)
}

// Calibration compares the policy's uncertainty with the errors that it made.
func (e *Exam) Calibration() (c Calibration) {
	if len(e.errors) < 2 {
		return c
	}
	for i, miss := range e.errors {
		if miss <= e.uncertainties[i] {
			c.Covered += 1 / float64(len(e.errors))
		}
	}
	c.Error, c.Uncertainty = stat.Mean(e.errors, nil), stat.Mean(e.uncertainties, nil)
	c.Correlation = stat.Correlation(e.errors, e.uncertainties, nil)
	return c
}
