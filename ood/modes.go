package ood

import (
	"github.com/ood-monitor/ood_monitor/internal/core/stats"
)

// With several normals, a likelihood filter picks one, and only its evidence counts.
const (
	// matchSeconds is the filter's memory.
	matchSeconds = 1.0
	// A normal is clearly the likelier by clearMargin of log-likelihood a reading.
	clearMargin = 0.5
)

// match is how well one normal has lately described the robot.
type match struct {
	// surprise is the mean negative log-likelihood of a reading, and misfit the mean of its worst
	// residual, over what its CUSUM allows. A normal fits while that is below 1.
	surprise, misfit float64
}

// match chooses the current normal, among those of the given mode if there are any. Once a normal has
// fitted, only one that fits can take over: a fault fits none, and must not be handed to the most forgiving.
func (d *dynamicsDetector) match(mode string, dt float64) (uncertain bool) {
	told, judged := false, d.current().Driving && d.current().Warm()
	for k := range d.normals {
		n, weight := &d.normals[k], min(1, dt/matchSeconds)
		if surprise, misfit := n.Surprise(); judged && stats.Finite(surprise) {
			n.surprise += weight * (surprise - n.surprise)
			n.misfit += weight * (misfit - n.misfit)
		}
		if mode != "" && n.Mode == mode {
			if told = true; d.current().Mode != mode {
				d.chosen, d.proven = k, 0
			}
		}
	}
	for k := range d.normals {
		n, lead := &d.normals[k], d.current().surprise-d.normals[k].surprise
		if told && n.Mode != mode {
			continue
		}
		if lead > clearMargin && (d.proven < 3*matchSeconds || n.misfit < 1) {
			d.chosen = k
		}
		uncertain = uncertain || n.Mode != d.current().Mode && n.misfit < max(1, d.current().misfit)
	}
	// What spoke against a normal while the robot was in another mode says nothing once it is back.
	for k := range d.normals {
		if most := min(d.current().evidence, CautionEvidence/2); k != d.chosen && d.normals[k].evidence > most {
			d.normals[k].Limit(most)
		}
	}
	if judged && d.current().misfit < 1 {
		d.proven += dt
	}
	return uncertain
}
