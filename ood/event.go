package ood

import (
	"github.com/ood-monitor/ood_monitor/internal/core/evidence"
)

// CautionEvidence is the evidence above which the flag rises until the robot has driven healthily again.
const CautionEvidence = evidence.Caution

const (
	// A caution clears after holdSeconds of healthy driving. It needs abruptHold after a signal has failed to
	// follow its own command, since the cautious speed may only be hiding that.
	holdSeconds, abruptHold = 1, 4
	// One that returns within relapseSeconds of driving holds twice as long, or the robot would surge on a wet floor.
	relapseSeconds = 20
)

// Event is a stretch of driving with high evidence. It goes on and ends whether or not the latch has tripped.
// A Gaussian model has only the one that trips its latch, which lasts as long as that.
type Event struct {
	// Kind is StateCaution, or StateAlarm from when the evidence passes 1. It is zero between events.
	Kind  State
	Cause Cause
}

// events follows the evidence, and says when an event is over.
type events struct {
	Event
	// hold is the healthy driving that the latest event needs, and healthy how much there has been since.
	hold, healthy float64
	last          Cause
}

// raise begins an event or keeps it going, and reports whether its kind is new.
func (e *events) raise(kind State, abrupt bool) (news bool) {
	if relapse := e.hold > 0 && e.healthy < e.hold+relapseSeconds; e.Kind == 0 && relapse {
		e.hold *= 2
	} else if e.Kind == 0 {
		e.hold = holdSeconds
	}
	if abrupt {
		e.hold = max(e.hold, abruptHold)
	}
	news = kind > e.Kind
	e.Kind, e.healthy = max(e.Kind, kind), 0
	return news
}

// name gives the event its cause. One that only returns, with too little to say of the same signal, keeps the last.
func (e *events) name(cause Cause) {
	if cause.Size != 0 || cause.Signal != e.last.Signal || e.hold == holdSeconds {
		e.last = cause
	}
	e.Cause = e.last
}

// calm takes dt seconds of healthy driving.
func (e *events) calm(dt float64) {
	if e.healthy += dt; e.healthy >= e.hold {
		e.Event = Event{}
	}
}
