package train

import (
	"github.com/ood-monitor/ood_monitor/internal/lab/sim"
	"github.com/ood-monitor/ood_monitor/internal/lab/toy"
)

// swerveCost is per metre off the straight line. A wide berth takes hardly any
// more steps, so without it caution would be free.
const swerveCost = 10

// episodeReturn judges the episode that the robot has just ended. A goal is worth
// about 60, so one crash in 160 episodes weighs as much as one more step in each.
func episodeReturn(robot *toy.Robot, e sim.Episode) float64 {
	if e.Outcome != sim.Goal {
		return failureReturn
	}
	return goalReward - stepCost*float64(e.Steps) - swerveCost*robot.Swerve()
}

// A batch makes one crash cost a third of a step, which is about what the
// clearance that avoids it costs. In a shorter duel, luck hides a world that
// crashes one episode in ten.
func (Ranges) sizes() sizes { return sizes{dimensions: 5, batch: 500, risk: 5, duel: 100} }

// PolicyAt implements Task. Beyond these ranges a policy meets the walls,
// oscillates or runs out of time.
func (Ranges) PolicyAt(x []float64) toy.Policy {
	return toy.Policy{Clearance: Range{0.05, 1.4}.at(x[0]), Kp: Range{0, 2}.at(x[1]), Speed: Range{0.4, 1}.at(x[2])}
}

// FirstGuess is mid-range, and fast.
func (Ranges) FirstGuess() []float64 { return []float64{0.5, 0.5, 0.8} }

func (Ranges) trial(p toy.Policy, world toy.World, seed uint64) (sim.Trial, func(sim.Episode) float64) {
	robot := toy.NewRobot(world, seed)
	return robot.Trial(p, nil), func(e sim.Episode) float64 { return episodeReturn(robot, e) }
}
