package bridge

import (
	"math"
	"time"

	"gonum.org/v1/gonum/spatial/r2"
)

// Waits are counted in polls, which a stalled process does not make up for, so the
// bridge never blames the others for its own stall.
const (
	pollPeriod = 50 * time.Millisecond
	// patience is the wait for a node that answered at the last step. With it, the
	// readings stay closer than the 0.75 s at which the monitor calls them stale.
	patience = 10
)

const (
	// echoesNeeded is two because a mux sends each command to its subscribers in
	// turn. Only its next one proves that the monitor has been sent the first.
	echoesNeeded = 2
	// commandTime is how long a command lasts, as the monitor assumes.
	commandTime = 500 * time.Millisecond
	// parallelTolerance, in radians, allows for rounding and nothing more.
	parallelTolerance = 1e-12
)

// lockstep decides when the robot may take its next step, and with which command.
// After each reading it waits for the monitor's score, by when the mux has been
// sent any new flag, and then for the mux to echo the commands on offer. So every
// node sees the same order of events at any speed. It gives up on a node that does
// not answer, until that node is heard again.
type lockstep struct {
	// freePace is the wait while nothing answers. It keeps the robot near real
	// time, which suits a person with a joystick.
	freePace     int
	commandSteps int

	offered commands
	waited  int // polls since the reading

	// watched and answered say whether the monitor and the mux kept up last time.
	watched, answered bool
	scored            bool
	echoes            int

	command r2.Vec
	lasts   int // steps
}

func newLockstep(period time.Duration) lockstep {
	return lockstep{freePace: int((period - 1) / pollPeriod), commandSteps: int(commandTime / period)}
}

// begin starts the wait that follows a reading. It, score, echo and poll report
// whether to send the commands on offer.
func (l *lockstep) begin(offered commands) bool {
	l.offered, l.waited, l.scored, l.echoes = offered, 0, false, 0
	return !l.watched
}

// redo forgets the echoes and the wait so far.
func (l *lockstep) redo() { l.waited, l.echoes = 0, 0 }

// score takes word of a score. Any echo so far may have come before its flag.
func (l *lockstep) score() bool {
	if l.scored {
		return false
	}
	l.watched, l.scored, l.echoes = true, true, 0
	return true
}

// echo takes a message on cmd_vel. A Twist has no stamp, so only its value tells an
// echo from an earlier step's, from a stop's zero or from a teleop's command.
func (l *lockstep) echo(command r2.Vec) bool {
	switch {
	case !follows(command, l.offered.policy) && !follows(command, l.offered.cautious):
		l.echoes = 0
	case follows(command, l.command):
		l.echoes++
	default:
		l.echoes = 1
	}
	l.obey(command)
	return l.echoes > 0 && l.echoes < echoesNeeded
}

// obey puts a command in force.
func (l *lockstep) obey(command r2.Vec) { l.command, l.lasts = command, l.commandSteps }

// poll repeats the offer during a wait, against loss and the mux's time-out.
func (l *lockstep) poll() bool {
	l.waited++
	return !l.ready()
}

func (l *lockstep) ready() bool {
	switch {
	case l.waited >= patience:
		return true
	case l.watched && !l.scored:
		return false
	}
	return l.echoes >= echoesNeeded || !l.answered && l.waited >= l.freePace
}

// end closes the wait, and returns the command in force. Silence means zero.
func (l *lockstep) end() r2.Vec {
	l.watched, l.answered = l.scored, l.echoes >= echoesNeeded
	if l.lasts == 0 {
		return r2.Vec{}
	}
	l.lasts--
	return l.command
}

// follows reports whether command is source, perhaps scaled by a ramp or a limit.
func follows(command, source r2.Vec) bool {
	along := r2.Dot(command, source)
	return command == source || along > 0 && math.Abs(r2.Cross(command, source)) <= parallelTolerance*along
}
