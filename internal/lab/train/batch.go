package train

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/ood-monitor/ood_monitor/internal/lab/sim"
)

// The return of an episode. A goal is worth about 60 after its costs, so one
// crash in 160 episodes weighs as much as one more step in each.
const (
	goalReward    = 100
	failureReturn = -100
	stepCost      = 1
	// swerveCost is per metre off the straight line. A wide berth takes hardly
	// any more steps, so without it caution would be free.
	swerveCost = 10
)

// episodeReturn judges the episode that the robot has just ended.
func episodeReturn(robot *sim.Robot) float64 {
	if robot.Outcome() != sim.Goal {
		return failureReturn
	}
	return goalReward - stepCost*float64(robot.Steps()) - swerveCost*robot.Swerve()
}

// batch is a fixed set of episodes. Every policy meets the same worlds, starts
// and noise in it, so that differences of return are the policies' own.
type batch struct {
	worlds []sim.World
	// episodes is the number in each world.
	episodes int
	seed     uint64
}

func (r Ranges) draw(random *rand.Rand, worlds, episodes int) batch {
	b := batch{episodes: episodes, seed: random.Uint64()}
	for range worlds {
		b.worlds = append(b.worlds, r.at(uniformPoint(random, worldDimensions)))
	}
	return b
}

// returns gives the policy's mean return in each world.
func (b batch) returns(p sim.Policy) []float64 {
	returns := make([]float64, len(b.worlds))
	robot := sim.NewRobot(b.worlds[0], b.seed)
	for i, world := range b.worlds {
		robot.SetWorld(world)
		for episode := range b.episodes {
			robot.Start(i*b.episodes + episode)
			robot.Drive(p)
			returns[i] += episodeReturn(robot) / float64(b.episodes)
		}
	}
	return returns
}

func (b batch) mean(p sim.Policy) float64 {
	return stat.Mean(b.returns(p), nil)
}

// worst returns the mean return over the worst fraction of the worlds, and at
// least one: the conditional value at risk.
func (b batch) worst(fraction float64) func(sim.Policy) float64 {
	return func(p sim.Policy) float64 {
		returns := b.returns(p)
		slices.Sort(returns)
		return stat.Mean(returns[:max(1, int(math.Round(fraction*float64(len(returns)))))], nil)
	}
}
