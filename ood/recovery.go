package ood

import (
	"slices"

	"github.com/ood-monitor/ood_monitor/internal/core/stats"
)

// enoughProof is the log-likelihood ratio at which a symptom counts as gone: odds of 20,000 to 1.
const enoughProof = 10

// recovery is the driving that a reset still has to earn: a window of moving readings,
// and a sequential probability ratio test of the healthy robot against the alarm's symptom.
type recovery struct {
	window, owed int // readings
	symptom      Symptom
	signal       int  // the symptom's
	tested       bool // there is one, and the detector can look for it
	proof        float64
	wanted       string
}

func newRecovery(window int, symptom Symptom, m *model) recovery {
	r := recovery{window: window, owed: window, symptom: symptom}
	r.signal = slices.Index(Names(m.Signals), symptom.Signal)
	r.tested = r.signal >= 0 && m.Gaussian == nil
	if r.tested {
		r.wanted = symptom.wanted(m.Signals[r.signal])
	} else {
		r.proof = enoughProof
	}
	return r
}

// step takes a judged reading of a moving robot.
func (r *recovery) step(d detector, values []float64) {
	r.owed = max(0, r.owed-1)
	if r.tested {
		r.proof = stats.Clamp(r.proof+d.acquit(&r.symptom, r.signal, values[r.signal]), -enoughProof, enoughProof)
	}
	if r.left() == 0 {
		*r = recovery{}
	}
}

// left is the least number of readings still needed, or zero once the reset is earned.
func (r *recovery) left() float64 {
	return max(float64(r.owed), float64(r.window)*min(1, 1-r.proof/enoughProof))
}
