package ood

import (
	"math"
	"slices"
	"testing"

	"github.com/ood-monitor/ood_monitor/internal/core/infer"

	"github.com/ood-monitor/ood_monitor/internal/core/fitted"
)

// These tests take the rules of sight one at a time. sight_test.go has whole robots.

func TestMonitorIsBlindForAReason(t *testing.T) {
	const trouble = "nothing on /cmd_vel"
	told, troubled := Sample{Command: []float64{1}, demand: 1}, Sample{Trouble: trouble}
	unaligned := func(s Sample) Sample {
		s.Unaligned = true
		return s
	}
	for name, c := range map[string]struct {
		sample                   Sample
		active, withheld, judged bool
		want                     finding
	}{
		"judged":                {troubled, true, false, true, finding{}},
		"parked":                {troubled, false, false, false, finding{}},
		"told, and not yet off": {told, false, false, false, finding{}},
		"held by an e-stop":     {Sample{Inhibited: true, Command: []float64{1}}, false, true, false, finding{}},
		"driving under it": {Sample{Inhibited: true, Trouble: trouble}, true, false, false,
			finding{FaultInhibited, 1, trouble}},
		"parked in a hole":      {troubled, false, true, false, finding{FaultUnjudged, -1, ""}},
		"a runaway":             {Sample{}, true, false, false, finding{FaultUncommanded, 1, ""}},
		"commands lost":         {unaligned(troubled), true, true, false, finding{FaultUncommanded, 1, trouble}},
		"late while driving":    {unaligned(Sample{}), true, true, false, finding{FaultUnjudged, -1, ""}},
		"late while told to":    {unaligned(told), false, true, false, finding{FaultUnjudged, -1, ""}},
		"unheard while at rest": {unaligned(troubled), false, true, false, finding{}},
	} {
		v := sight{active: c.active, motion: motion{leader: 1}}
		if got := v.blindness(&c.sample, c.withheld, c.judged); got != c.want || v.seen != (c.judged && c.active) {
			t.Errorf("%s: got %+v, and seen is %t", name, got, v.seen)
		}
	}
	for _, seen := range []bool{false, true} {
		v := sight{seen: seen}
		if v.blindness(&Sample{}, false, true); v.seen != seen {
			t.Errorf("a parked robot turned seen from %t", seen)
		}
	}
}

func TestMonitorCountsACreepOnlyIfItIsToldToOrFlagged(t *testing.T) {
	for _, c := range []struct {
		speed, command    float64
		flagged, unheard  bool
		active, unaligned bool
	}{
		{0.5, 0, false, false, true, false},
		{0.05, 0, false, false, false, false},
		{0.05, 1, false, false, true, false},
		{0.05, 0, true, true, true, true},
		{0.01, 1, true, true, false, false},
	} {
		v := sight{motion: motion{gauges: newProbe().gauges()}}
		s := Sample{Values: []float64{c.speed, 0}, Command: []float64{c.command, 0}, demand: c.command, Unheard: c.unheard}
		if v.look(&s, c.flagged); v.active != c.active || s.Unaligned != c.unaligned {
			t.Errorf("%+v: active is %t, and unaligned %t", c, v.active, s.Unaligned)
		}
	}
}

// stepper gives a probe's monitor one reading after another.
type stepper struct {
	*feeder
	readings int
}

func newStepper(t *testing.T, p *probe) *stepper {
	return &stepper{feeder: newFeeder(t, p, DefaultOptions())}
}

// repeat steps so many readings of a speed, which change may alter, and returns the last status.
func (r *stepper) repeat(readings int, speed float64, change func(*Sample)) (status Status) {
	for range readings {
		r.readings++
		s := Sample{
			Time: float64(r.readings) * tick, Values: []float64{speed, float64(r.readings % 2)},
			Command: []float64{0, 0, 0},
		}
		if change != nil {
			change(&s)
		}
		status = r.monitor.Step(s)
	}
	return status
}

func expectVerdict(t *testing.T, got Status, state State, cause string) {
	t.Helper()
	if got.State != state || got.Cause.Text != cause {
		t.Errorf("got %s (%s), want %s (%s)", got.State, got.Cause, state, cause)
	}
}

func TestMonitorThatHasSeenNoDrivingIsFlaggedAtOnceAndFaultyLater(t *testing.T) {
	const cause = "motion with no command: vx (nothing on /cmd_vel)"
	silent := func(s *Sample) { s.Trouble = "nothing on /cmd_vel" }
	p := newProbe()
	p.parked = true
	expectVerdict(t, newStepper(t, p).repeat(1, 0.5, silent), StateStarting, cause)

	r := newStepper(t, p)
	expectVerdict(t, r.repeat(1, 0, silent), StateNormal, "")
	expectVerdict(t, r.repeat(1, 0.5, silent), StateNormal, "") // one reading may be noise
	expectVerdict(t, r.repeat(1, 0.5, silent), StateStarting, cause)
	expectVerdict(t, r.repeat(1, 0, silent), StateNormal, "")
	// The patience is 160 readings, the last of which is the first of 41 that make the fault.
	expectVerdict(t, r.repeat(157+40, 0.5, silent), StateStarting, cause)
	status := r.repeat(1, 0.5, nil)
	if expectVerdict(t, status, StateFault, "motion with no command: vx"); !status.Blind {
		t.Error("it is not blind")
	}
}

func TestMonitorThatHasSeenDrivingForgivesAMomentsBlindness(t *testing.T) {
	inhibit := func(s *Sample) { s.Inhibited = true }
	r := newStepper(t, newProbe())
	r.repeat(2, 1, nil)
	expectVerdict(t, r.repeat(40, 1, inhibit), StateInhibited, "")
	expectVerdict(t, r.repeat(1, 1, inhibit), StateFault, "motion under an inhibit: vx")
	// While the fault lasts, even a judged reading is blind, if the robot moves or is told to.
	told := func(s *Sample) { s.Command[0] = 1 }
	if !r.repeat(1, 1, nil).Blind || r.repeat(1, 0, nil).Blind || !r.repeat(1, 0, told).Blind {
		t.Error("blindness does not follow the motion and the command")
	}
}

func TestMonitorAddsUpShortDrivesUnderOneInhibit(t *testing.T) {
	inhibit := func(s *Sample) { s.Inhibited = true }
	r := newStepper(t, newProbe())
	r.repeat(2, 0.5, nil)
	for range 4 {
		expectVerdict(t, r.repeat(10, 0.5, inhibit), StateInhibited, "")
		r.repeat(100, 0, inhibit)
	}
	expectVerdict(t, r.repeat(1, 0.5, inhibit), StateFault, "motion under an inhibit: vx")
	expectVerdict(t, r.repeat(20, 0, inhibit), StateInhibited, "")
	expectVerdict(t, r.repeat(1, 0.5, nil), StateNormal, "")
}

func TestMonitorFindsAFrozenSignalAfterTwoSecondsOfMotion(t *testing.T) {
	for name, c := range map[string]struct {
		usual       fitted.Stillness
		amps, scale float64
		stuck       bool
		state       State
		cause       string
	}{
		"where it never stood":  {fitted.StillAtZero, 1.25, 1, false, StateFault, "frozen signal: amps"},
		"at zero":               {fitted.StillNowhere, 0, 1, false, StateFault, "frozen signal: amps"},
		"where it did":          {fitted.StillAtZero, 0, 1, false, StateNormal, ""},
		"that stood anywhere":   {fitted.StillAnywhere, 1, 1, false, StateNormal, ""},
		"in a repeated message": {fitted.StillAnywhere, 2, 1, true, StateFault, "frozen signal: amps (stuck)"},
		"saturated": {fitted.StillNowhere, -2.6, 2, false, StateAlarm,
			"amps is pinned far beyond its range in training"},
		"large, but in range": {fitted.StillNowhere, 2.4, 2, false, StateFault, "frozen signal: amps"},
		"of no known scale":   {fitted.StillNowhere, 2, 0, false, StateFault, "frozen signal: amps"},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProbe()
			p.model.Stillness = []fitted.Stillness{fitted.StillNowhere, c.usual}
			p.model.Normals[0].Signals[0].Scale, p.model.Normals[0].Signals[1].Scale = 1, c.scale
			r := newStepper(t, p)
			freeze := func(s *Sample) {
				s.Values[0] *= 1 + float64(r.readings%2)/8
				s.Values[1], s.Stuck, s.Trouble = c.amps, c.stuck, "stuck"
			}
			r.repeat(2, 1, func(s *Sample) { s.Values[1] = 0.5 })
			r.repeat(20, 1, freeze)
			r.repeat(10, 0.001, freeze) // a parked robot's time does not count
			expectVerdict(t, r.repeat(12, 1, freeze), StateNormal, "")
			expectVerdict(t, r.repeat(1, 1, freeze), c.state, c.cause)
		})
	}
}

func TestMonitorThatNeverSawASignalChangeFindsItFrozenAfterHalfASecond(t *testing.T) {
	p := newProbe()
	p.model.Stillness = []fitted.Stillness{fitted.StillNowhere, fitted.StillNowhere}
	r := newStepper(t, p)
	freeze := func(s *Sample) { s.Values[0], s.Values[1] = s.Values[0]*(1+float64(r.readings%2)/8), 1.25 }
	expectVerdict(t, r.repeat(8, 1, freeze), StateNormal, "")
	expectVerdict(t, r.repeat(1, 1, freeze), StateFault, "frozen signal: amps")
}

func TestMonitorMindsAFrozenSignalOnlyIfTheRobotMovesOrMayBeToldTo(t *testing.T) {
	for _, c := range []struct {
		active, inhibited bool
		command           float64
		want              Fault
	}{
		{true, true, 0, FaultFrozen}, {false, false, 1, FaultFrozen}, {false, true, 1, FaultNone},
		{false, false, 0, FaultNone},
	} {
		lively := &newProbe().model
		lively.Signals = Velocities("vx")
		lively.Stillness = []fitted.Stillness{fitted.StillNowhere}
		v := sight{active: c.active, frost: newFrost(lively)}
		v.frost.stands[0] = stand{value: 1, seconds: 2, readings: 12, begun: true}
		s := Sample{Values: []float64{1}, Command: []float64{c.command}, demand: c.command, Inhibited: c.inhibited}
		if got := v.frozen(&s, tick); got.fault != c.want {
			t.Errorf("%+v: got %+v", c, got)
		}
	}
}

func TestMonitorLearnsWhereEachSignalStandsStill(t *testing.T) {
	columns := map[string][]float64{
		"lively": {1, 2, 3, 4, 5}, "zero": {1, 0, 0, 0, 0}, "level": {1, 2, 2, 2, 2}, "brief": {1, 2, 2, 2, 3},
	}
	signals := []string{"lively", "zero", "level", "brief"}
	stillness := func(period float64, change func(k int, s *Sample)) []fitted.Stillness {
		var run []Sample
		for k := range 5 {
			s := Sample{Time: 10 + float64(k)*period}
			for _, name := range signals {
				s.Values = append(s.Values, columns[name][k])
			}
			change(k, &s)
			run = append(run, s)
		}
		got, err := NewLog(Velocities(signals...), run).stillness()
		if err != nil {
			t.Fatal(err)
		}
		return got
	}
	want := []fitted.Stillness{fitted.StillNowhere, fitted.StillAtZero, fitted.StillAnywhere, fitted.StillNowhere}
	if got := stillness(0.25, func(int, *Sample) {}); !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
	never := slices.Repeat([]fitted.Stillness{fitted.StillNowhere}, len(signals))
	quick, inhibited := stillness(0.125, func(int, *Sample) {}), stillness(0.25,
		func(k int, s *Sample) { s.Inhibited = k == 3 })
	if !slices.Equal(quick, never) || !slices.Equal(inhibited, never) {
		t.Errorf("too short a time gives %v, and an inhibit %v", quick, inhibited)
	}
}

func TestMonitorLetsAPositionRest(t *testing.T) {
	arm := &newProbe().model
	arm.Signals = []Signal{{Name: "joint", Kind: KindPosition}, {Name: "new"}}
	arm.Stillness = []fitted.Stillness{fitted.StillNowhere}
	if got := newFrost(arm).usual; !slices.Equal(got, []fitted.Stillness{fitted.StillAnywhere, fitted.StillAnywhere}) {
		t.Errorf("got %v", got)
	}
}

// trip raises the evidence for one reading.
func (r *stepper) trip(change func(*Sample)) Status {
	r.evidence = 2
	defer func() { r.evidence = 0 }()
	return r.repeat(1, 1, change)
}

func TestMonitorEarnsAResetByAWindowAndByProof(t *testing.T) {
	p := newProbe()
	p.symptom = Symptom{Signal: "vx", Size: 1, Level: 1}
	r := newStepper(t, p)
	expectVerdict(t, r.trip(func(s *Sample) {
		s.Trouble = "nothing on /cmd_vel"
	}), StateAlarm, "probed; nothing on /cmd_vel")
	if err := r.monitor.Reset(); err != nil || r.monitor.NeedsCommands() {
		t.Fatal(err)
	}
	// The window is three readings, and the proof must reach 10 from no less than -10.
	for _, step := range []struct{ speed, proof, awaited float64 }{
		{0.01, 100, 3}, {1, -100, 3}, {1, 10, 3}, {1, 2.5, 2.25}, {1, 5, 0.75}, {1, 2.5, 0},
	} {
		p.proof = step.proof
		got := r.repeat(1, step.speed, nil)
		if math.Abs(got.Awaited-step.awaited*tick) > 1e-12 || got.Fallback != (step.awaited > 0) ||
			(got.Wanted != "") != got.Fallback {
			t.Errorf("%+v: %g readings are awaited, with %q", step, got.Awaited/tick, got.Wanted)
		}
	}
	if got := r.monitor.Latch(); got != (Latch{}) {
		t.Errorf("the latch is still %+v", got)
	}
}

func TestMonitorResumesOnlyFromACheckpointOfItsOwnModel(t *testing.T) {
	model := func(threshold float64) Model {
		return Model(fitted.Seal(fitted.Model[Signal]{Signals: Velocities("vx"), Numbers: fitted.Numbers{
			Rate: 1 / tick, Threshold: threshold,
			Gaussian: &fitted.Gaussian{Mean: []float64{0}, Covariance: []float64{1}, Window: 3, Count: 3},
		}}))
	}
	alarms := func(g Model, checkpoint string, readings ...float64) (*Monitor, bool) {
		monitor, err := NewMonitor(g, DefaultOptions())
		if err != nil {
			t.Fatal(err)
		}
		for k, value := range readings {
			monitor.Step(Sample{Time: float64(k) * tick, Values: []float64{value}, Checkpoint: checkpoint})
			checkpoint = ""
		}
		return monitor, monitor.Latch().Tripped
	}
	live, _ := alarms(model(3), "", 4, 5)
	text := model(3).EncodeCheckpoint(live.AppendCheckpoint(nil))
	if _, tripped := alarms(model(3), text, 0, 4); !tripped {
		t.Error("the saved evidence is lost")
	}
	for name, c := range map[string]struct {
		threshold float64
		text      string
	}{"another model": {3.5, text}, "cut": {3, text[:len(text)-2]}, "no checkpoint": {3, "notes"}} {
		if _, tripped := alarms(model(c.threshold), c.text, 0, 4); tripped {
			t.Errorf("%s: it was used", name)
		}
	}
}

func TestMonitorBlamesTheTroubleThatItIsStillSettlingFrom(t *testing.T) {
	named, plain := finding{FaultUncommanded, 0, "nothing on /cmd_vel"}, finding{fault: FaultInhibited}
	withheld := finding{fault: FaultUnjudged, signal: -1}
	for _, c := range []struct {
		before    finding
		lost      float64
		now, want finding
	}{
		{named, tick, withheld, named}, {named, tick / 2, withheld, withheld}, {plain, tick, withheld, withheld},
		{named, tick, plain, plain}, {named, tick, finding{}, named},
	} {
		h := health{missed: c.before, unjudged: unjudged{lost: c.lost}}
		if h.checkUnjudged(tick, c.now); h.missed != c.want {
			t.Errorf("%+v: got %+v", c, h.missed)
		}
	}
}

func TestScreenDoesNotBridgeALostReadingOverAStepOfACommand(t *testing.T) {
	for _, c := range []struct {
		periods, command, control float64
		withheld                  bool
	}{{2, 0.74, 1, true}, {2, 1, 1.34, true}, {2, -1, 1, true}, {2, 0.75, 1.25, false}, {1.5, 0, 0, false}} {
		screen := newScreen(1/tick, fitted.Cadence{Longest: usualMargin * 1.4 * tick}, []float64{1}, 0.5)
		screen.admit(&Sample{Values: []float64{0}, Command: []float64{2, 2}})
		next := Sample{Time: c.periods * tick, Values: []float64{1}, Command: []float64{2 * c.command, 2 * c.control}}
		if got := screen.admit(&next); got.suspend != c.withheld || got.resync != c.withheld {
			t.Errorf("%+v: got %+v", c, got)
		}
	}
}

func TestMonitorKeepsTheFaultThatExplainsItsBlindness(t *testing.T) {
	for _, c := range []struct {
		fault     Fault
		inhibited bool
		want      Fault
	}{
		{FaultFrame, false, FaultFrame}, {FaultStale, true, FaultStale},
		{FaultStale, false, FaultUnjudged}, {FaultRate, true, FaultInhibited},
	} {
		r := newStepper(t, newProbe())
		r.repeat(2, 0.5, nil)
		got := r.repeat(60, 0.5, func(s *Sample) {
			s.Inhibited, s.Unaligned = c.inhibited, true
			r.monitor.Fault(c.fault)
		})
		if got.Fault != c.want {
			t.Errorf("%+v: got %s", c, got.Fault)
		}
	}
}

func TestMonitorWordsAFindingWithOnlyADetail(t *testing.T) {
	if got := new(wording).of(finding{FaultUnjudged, -1,
		"nothing on /cmd_vel"}); got.Text != "too little scored (nothing on /cmd_vel)" {
		t.Errorf("got %q", got)
	}
}

func TestMonitorOfAGaussianIsBlindUnderAnInhibitToo(t *testing.T) {
	p := newProbe()
	p.model.Gaussian = &fitted.Gaussian{Covariance: p.model.Covariance()}
	r := newStepper(t, p)
	if r.repeat(2, 0.5, nil).Blind || !r.repeat(1, 0.5, func(s *Sample) { s.Inhibited = true }).Blind {
		t.Error("blindness does not follow the inhibit")
	}
}

func TestMonitorNamesAParameterAsSoonAsItIsKnownAndOnlyForItsOwnAlarm(t *testing.T) {
	p := newProbe()
	r := newStepper(t, p)
	for _, step := range []struct {
		evidence        float64
		readings        int
		blamed, latched string
	}{{0.75, 1, "", ""}, {0.75, 1, "mass", ""}, {2, 1, "", ""}, {2, 1, "friction", "friction"}, {0, 1000, "", "friction"},
		{0.75, 1, "", "friction"}, {0.75, 1, "delay", "friction"}} {
		p.evidence, p.blamed = step.evidence, step.blamed
		got := r.repeat(step.readings, 1, nil)
		if latched := r.monitor.latch.Cause.Parameter; got.Event.Cause.Parameter != step.blamed && step.evidence > 0 ||
			latched != step.latched {
			t.Errorf("%+v: the event is %+v, and the latch names %q", step, got.Event, latched)
		}
	}
}

func TestMonitorJudgesOnlyWholeGroupsAndHasNoEstimateAtFirst(t *testing.T) {
	p := newProbe()
	p.model.Estimator = &infer.Model{Parameters: []infer.Parameter{{Name: "mass"}}}
	r := newStepper(t, p)
	if got := r.monitor.Status().Estimates; len(got) != 1 || !math.IsNaN(got[0].Value) {
		t.Errorf("got %v", got)
	}
	r.monitor.group = group{size: 2, values: make([]float64, 2), command: make([]float64, 3)}
	for k, want := range []float64{0, 0, 1.5, 1.5, 3.5} {
		if got := r.repeat(1, float64(k), nil).Score; got != want {
			t.Errorf("reading %d leaves the score at %g, want %g", k, got, want)
		}
	}
}

func TestMonitorRaisesAnEventOnlyAboveItsHeightAndWhileDriving(t *testing.T) {
	for _, c := range []struct {
		evidence float64
		parked   bool
		want     State
	}{{0.5, false, 0}, {0.75, true, 0}, {0.75, false, StateCaution}, {1, false, StateCaution}} {
		p := newProbe()
		p.evidence, p.parked = c.evidence, c.parked
		if got := newStepper(t, p).repeat(2, 1, nil).Event.Kind; got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}

func TestMonitorEarnsNoResetDuringACaution(t *testing.T) {
	p := newProbe()
	r := newStepper(t, p)
	r.trip(nil)
	if err := r.monitor.Reset(); err != nil {
		t.Fatal(err)
	}
	p.evidence, p.proof = 0.75, 100
	if got := r.repeat(10, 1, nil).Awaited; got != 3*tick {
		t.Errorf("%g readings are awaited", got/tick)
	}
}
