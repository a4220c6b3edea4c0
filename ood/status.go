package ood

// State is the monitor's verdict. Where several apply, the latest in this list wins.
type State uint8

// The states. All but StateNormal and StateInhibited raise the fallback flag.
const (
	StateStarting   State = iota // no reading yet, or none of the moving robot could be judged
	StateNormal                  // the robot behaves as in training
	StateInhibited               // an e-stop or a dock suspends the evidence
	StateAhead                   // the look-ahead leaves the envelope
	StateCaution                 // modest evidence, which clears after some healthy driving
	StateRecovering              // reset, and not yet driven so as to show the change again
	StateFault                   // the input cannot be trusted
	StateAlarm                   // latched until a reset
	StateSevere                  // latched, and the robot must stop
)

func (s State) String() string {
	return nameOf(uint8(s), "starting", "normal", "inhibited", "ahead", "caution", "recovering", "fault", "alarm",
		"severe")
}

// Fault is a reason not to trust the input. Unlike an alarm, it does not latch.
type Fault uint8

// The faults.
const (
	FaultNone        Fault = iota
	FaultStale             // readings stopped for longer than the time-out
	FaultNotFinite         // a time, reading, command or score is NaN or infinite
	FaultFrame             // the velocities are in another frame than the model's
	FaultRate              // readings come much faster or slower than in training
	FaultTimeJumps         // time went backwards again and again
	FaultMalformed         // a message or sample lacks what the model needs
	FaultUnjudged          // holes, bursts or delays left under half of five seconds scored
	FaultImpossible        // a signal reads far more than it ever could
	FaultFrozen            // a signal that never stood still in training does so while the robot moves
	FaultUncommanded       // the robot moves, and no command that was heard explains it
	FaultInhibited         // the robot drives on under an inhibit
)

func (f Fault) String() string {
	return nameOf(uint8(f), "none", "stale input", "input not finite", "wrong frame", "wrong rate", "repeated time jumps", "malformed input",
		"too little scored", "impossible values", "frozen signal", "motion with no command", "motion under an inhibit")
}

func nameOf(value uint8, names ...string) string {
	if int(value) >= len(names) {
		return "unknown"
	}
	return names[value]
}

// Cause is why the flag is up. The zero Cause is none.
type Cause struct {
	// Signal is the one that departed from the model, or that cannot be trusted. It is "" where
	// none is known to, as for a latch that was read from a file.
	Signal string
	// Parameter is the one that has left its range in training, or "".
	Parameter string
	// Size is that parameter's estimate, or else how far the signal lay above its prediction, or else zero.
	Size float64
	// Text says all of it in words.
	Text string
}

func (c Cause) String() string { return c.Text }

// MarshalText keeps only the words.
func (c Cause) MarshalText() ([]byte, error) { return []byte(c.Text), nil }

// UnmarshalText takes the words.
func (c *Cause) UnmarshalText(text []byte) error {
	*c = Cause{Text: string(text)}
	return nil
}

// Latch is the part of a monitor that must outlive its process.
type Latch struct {
	Tripped bool
	// Severe implies Tripped.
	Severe bool
	Cause  Cause
	// Symptom stays after a reset, until that is earned.
	Symptom Symptom `yaml:",omitempty"`
}

// Status is a monitor's verdict and the numbers behind it. Its slices hold one
// entry per signal, and the monitor's next Step overwrites them.
type Status struct {
	State State
	// Fallback asks for the cautious policy, and Stop for a standstill.
	Fallback, Stop bool
	// Alarm is set by the one Step that trips the latch or makes it severe.
	Alarm bool
	// Cause says why Fallback is set.
	Cause Cause
	// Event is the one under way.
	Event Event
	// Fault is reported even where an alarm outranks it in State.
	Fault Fault
	// Awaited is the least seconds of driving still to be scored after a reset.
	Awaited float64
	// Wanted words the driving that could show the fault again, or is "" for any.
	Wanted string

	// Interval is the seconds that the reading stands for: those since the last, or one period after
	// a gap or a jump of the clock. Elapsed is its time less that of the run's first reading.
	Interval, Elapsed float64
	// Scored is false before the first reading and for a reading that could not
	// be scored. Score is then NaN.
	Scored           bool
	Score, Threshold float64
	// Withheld marks a reading that trouble with the input kept from the evidence.
	// One that is repeated or out of order leaves the other numbers as they were.
	Withheld bool
	// Blind marks a reading at which the robot may have moved or been told to, and that
	// the monitor could not judge.
	Blind bool
	// Evidence cautions above CautionEvidence, and alarms above 1. It does not latch.
	Evidence float64
	// Shares split the score among the signals, and sum to one.
	Shares []float64
	// Residuals are the readings less the model's prediction.
	Residuals []float64
	// Noise and Ignorance are standard deviations of the residuals: the part
	// that more data would not remove, and the part that it would.
	Noise, Ignorance []float64
	// Driving is false while the robot is parked or inhibited, or its readings withheld.
	Driving bool
	// Unfamiliar marks driving unlike any in training.
	Unfamiliar bool
	// Drift is the slow change of gain since the fit: -0.02 is 2% less response.
	Drift []float64
	// Drifting warns of a drift that will end in an alarm if it goes on.
	Drifting bool
	// Predictions are what the signals should read.
	Predictions []float64
	// Estimates has an entry for each of Info.Parameters.
	Estimates []Estimate
	// Mode is the normal that the robot is judged by, in a model that has several.
	// ModeUncertain says that the readings have not yet told it from another.
	Mode          string
	ModeUncertain bool
	// Notice tells of a change that is no reason to fall back, such as a new
	// filter in a sensor, or is "".
	Notice string
}

// FlaggedBlind reports a Blind reading at which the blindness has raised the flag.
func (s *Status) FlaggedBlind() bool {
	return s.Blind && (s.Fault != FaultNone || s.State == StateStarting)
}
