package ood

import (
	"math"

	"github.com/ood-monitor/ood_monitor/internal/core/stats"
)

// With several normals, the robot is healthy while any one of them finds it so. The mode
// is that of the likeliest, and changes only to one that fits.
const (
	// The others keep at most this much more evidence than the best, so that one of them
	// can take over at once when the mode changes, and still alarm as soon on a fault.
	rivalLead = 0.2
	// One of another mode than the told one starts from at most this when its turn comes.
	standbyEvidence = 0.5
	// matchSeconds is the memory of a normal's likelihood, and largestSquare caps what one
	// squared residual, in standard deviations, can say of it.
	matchSeconds, largestSquare = 5.0, 36
	// A normal is clearly the likelier by this log-likelihood a reading, and fits while its
	// largest mean squared residual is below fitSquare, or that much below the other's.
	clearMargin, fitSquare = 0.5, 4
	// A normal that knows strangeMargin fewer of the commands than another is unfamiliar with them.
	strangeMargin = 0.4
)

// match is how well one normal has lately described the robot.
type match struct {
	// surprise is the mean negative log-likelihood of a reading, and misfit the mean of
	// its largest squared residual. Strange is the share of readings whose commands it did not know.
	surprise, misfit, strange float64
}

func (n *normalDetector) observe(weight float64) {
	var squares, largest float64
	spread := 1.0
	for i := range n.Residuals {
		r, slack := &n.Residuals[i], n.Expected[i].Slack
		square := min(r.Average*r.Average/(r.Sigma*r.Sigma), largestSquare)
		squares, largest, spread = squares+square, max(largest, square), spread*(r.Sigma+slack)/n.yardsticks[i]
	}
	if surprise := squares/2 + math.Log(spread); stats.Finite(surprise) {
		n.surprise += weight * (surprise - n.surprise)
		n.misfit += weight * (largest - n.misfit)
		n.strange += weight * (1 - n.Familiarity - n.strange)
	}
}

// match chooses the current normal, among those of the given mode if there are any, and
// returns the least evidence of those that can vouch for the robot. Once a normal has
// proved itself, one that is unfamiliar with the commands cannot: it would excuse anything.
func (d *dynamicsDetector) match(mode string, dt float64) (least float64, uncertain bool) {
	told, judged := false, d.current().Driving && d.current().Warm()
	for k := range d.normals {
		n := &d.normals[k]
		if judged {
			n.observe(min(1, dt/matchSeconds))
		}
		if mode != "" && n.Mode == mode {
			if told = true; d.current().Mode != mode {
				d.chosen, d.proven = k, 0
			}
		}
	}
	least = d.current().evidence
	for k := range d.normals {
		n, proven := &d.normals[k], d.proven >= matchSeconds
		if told && n.Mode != mode {
			continue
		}
		if proven && n.strange > d.current().strange+strangeMargin {
			continue
		}
		least = min(least, n.evidence)
		if n.surprise+clearMargin < d.current().surprise &&
			(!proven || n.misfit < max(fitSquare, d.current().misfit/fitSquare)) {
			d.chosen = k
		}
	}
	for k := range d.normals {
		n := &d.normals[k]
		uncertain = uncertain || (!told && n.Mode != d.current().Mode && n.evidence < least+rivalLead/2)
		most := least + rivalLead
		if told && n.Mode != mode {
			most = min(most, standbyEvidence)
		}
		if n.evidence > most {
			n.Limit(most)
		}
	}
	if judged && d.current().misfit < fitSquare {
		d.proven += dt
	}
	return least, uncertain
}
