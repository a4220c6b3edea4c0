package ood_test

import (
	"math"
	"strings"
	"testing"

	"github.com/ood-monitor/ood_monitor/internal/core/fitted"
	"github.com/ood-monitor/ood_monitor/ood"
)

// unit scores a reading by its length, at 4 Hz, and alarms at 2 of 3 above 3.
func unit() ood.Model {
	return ood.Model(fitted.Seal(numbers{Signals: ood.Velocities("vx", "wz"), Numbers: fitted.Numbers{
		Rate: 4, Samples: 100, Threshold: 3,
		Gaussian: &fitted.Gaussian{Mean: []float64{0, 0}, Covariance: []float64{1, 0, 0, 1}, Window: 3, Count: 2},
	}}))
}

// play feeds a monitor one event for each character, a quarter of a second
// apart, and returns the first letter of the state after each: starting, normal,
// inhibited, recovering, fault or alarm, with S for severe and a capital A for
// the reading that raised an alarm.
//
//	0  a reading at rest
//	.  a normal reading     x  an exceeding one   =  one at the threshold
//	X  a severe one         9  one at the severe score
//	i  an inhibited x       ?  NaN                w  an x in the wrong frame
//	_  a normal reading after a gap               -  after exactly three periods
//	<  after a jump back    d  at the same time   {  an x after a jump back
//	R  a reset              E  a new episode      F  a stale fault from the caller
func play(t *testing.T, monitor *ood.Monitor, events string) string {
	t.Helper()
	var states strings.Builder
	now := 100.0
	for _, event := range events {
		status := monitor.Status()
		switch event {
		case 'R':
			if refused := monitor.Reset() != nil; refused != (status.Fault != ood.FaultNone) {
				t.Errorf("during the fault %q, a reset's refusal was %v", status.Fault, refused)
			}
			status = monitor.Status()
		case 'E':
			monitor.Restart()
			now, status = 0, monitor.Status()
		case 'F':
			monitor.Fault(ood.FaultStale)
			status = monitor.Status()
		default:
			if event == 'w' {
				monitor.Fault(ood.FaultFrame)
			}
			now += 0.25 + map[rune]float64{'_': 1, '-': 0.5, '<': -10, '{': -10, 'd': -0.25}[event]
			values := map[rune]float64{'x': 4, 'i': 4, 'w': 4, '{': 4, '=': 3, 'X': 10, '9': 9, '?': math.NaN(), '0': 0}
			value, unusual := values[event]
			if !unusual {
				value = 1
			}
			status = monitor.Step(ood.Sample{Time: now, Values: []float64{value, 0}, Inhibited: event == 'i'})
		}
		letter := status.State.String()[:1]
		if status.Stop || status.Alarm {
			letter = strings.ToUpper(letter)
		}
		if status.Fallback == (letter == "n" || letter == "i") || status.Fallback == (status.Cause.Text == "") {
			t.Errorf("state %s has the flag %v and the cause %q", status.State, status.Fallback, status.Cause)
		}
		states.WriteString(letter)
	}
	return states.String()
}

func severeAt9(o *ood.Options) { o.SevereScore = 9 }

func TestMonitorStories(t *testing.T) {
	for _, c := range []struct {
		name, events, states string
		edit                 func(*ood.Options)
	}{
		{"an alarm latches", ".x.x......", "nnnAaaaaaa", nil},
		{"the window slides", "x..x..x", "nnnnnnn", nil},
		{"the threshold itself does not exceed", "====", "nnnn", nil},
		{"a reset needs a fresh window", "xxR....", "nArrrnn", nil},
		{"standing still earns no reset", "xxR0000...", "nArrrrrrrn", nil},
		{"a reset clears the evidence", "xxRx..", "nArrrn", nil},
		{"a lasting change trips again under the raised flag", "xxRxx", "nArrA", nil},
		{"a needless reset raises no flag", "xRx.", "nnnn", nil},
		{"inhibited readings prove nothing", "xxRiiii...", "nArrrrrrrn", nil},
		{"an inhibit suspends the evidence", ".iiii.xix", "niiiinniA", nil},
		{"an inhibit clears no latch", "xxiiii", "nAaaaa", nil},
		{"a fault clears after a healthy window", ".F......", "nfffffnn", nil},
		{"a new fault starts the window again", ".F...F.....", "nfffffffffn", nil},
		{"NaN is a fault", ".?.....", "nffffnn", nil},
		{"a gap is a fault", "._.....", "nfffffn", nil},
		{"three periods are no gap", ".-.", "nnn", nil},
		{"a gap keeps the evidence", "x_x", "nfA", nil},
		{"a reset is refused during a fault", "xxFR.....R", "nAaaaaaaar", nil},
		{"a wrong frame never latches", ".wwww.....", "nfffffffnn", nil},
		{"a jump back clears the window", "x{.", "nnn", nil},
		{"a jump back clears no latch", "xx<...", "nAaaaa", nil},
		{"a jump back starts a proof again", "xxR..<..", "nArrrrrn", nil},
		{"repeated jumps are a fault", ".<.<.<.....", "nnnnnfffffn", nil},
		{"jumps two seconds apart are repeated", ".<<........<", "nnnnnnnnnnnf", nil},
		{"a bag that loops is no fault", ".<.........<.........<.", "nnnnnnnnnnnnnnnnnnnnnnn", nil},
		{"a duplicate is no jump", "xdx", "nnA", nil},
		{"a stuck clock is a fault", ".dddddddddd", "nnnnnnnnnnf", nil},
		{"an episode clears the window", "xExExEx", "nnnnnnn", nil},
		{"an episode clears no latch", "xxE...", "nAaaaa", nil},
		{"nothing is normal before a reading", "RE.", "ssn", nil},
		{"severe is off by default", "XXXXXX", "nAaaaa", nil},
		{"severe must last", "XX.XX9XXX..", "nAaaaaaaSSS", severeAt9},
		{"a reset ends severe, and its count", "XXXRX...", "nASrrrnn", severeAt9},
		{"one interval never clears a fault", ".wwww....", "nffffffnn", func(o *ood.Options) { o.HealthyWindow = 0.1 }},
		{"shadow mode re-arms", "xx...xx", "nArrnnA", rearm},
	} {
		var edits []func(*ood.Options)
		if c.edit != nil {
			edits = append(edits, c.edit)
		}
		if got := play(t, watch(t, unit(), edits...), c.events); got != c.states {
			t.Errorf("%s:\nevents %s\ngot    %s\nwant   %s", c.name, c.events, got, c.states)
		}
	}
}

func TestSevereLastsHalfASecondAtAHighRate(t *testing.T) {
	model := changed(unit(), func(m *numbers) { m.Rate = 20 })
	monitor := watch(t, model, severeAt9)
	for k := range 12 {
		status := monitor.Step(ood.Sample{Time: float64(k) / 20, Values: []float64{10, 0}})
		if status.Stop != (k >= 9) || status.Alarm != (k == 1 || k == 9) {
			t.Errorf("reading %d: %+v", k, status)
		}
	}
}

func TestMonitorOfAGaussianTellsDrivingByTheMotionAlone(t *testing.T) {
	for _, c := range []struct {
		vx, command float64
		want        ood.State
	}{{0.4, 0, ood.StateRecovering}, {0, 0.1, ood.StateRecovering}, {-0.6, 0, ood.StateNormal}} {
		model := changed(unit(), func(m *numbers) { m.Signals[1] = ood.Signal{Name: "wz"} })
		monitor := watch(t, model)
		monitor.AwaitDriving()
		for k := range 3 {
			monitor.Step(ood.Sample{Time: float64(k) / 4, Values: []float64{c.vx, 2}, Command: []float64{c.command, 0}})
		}
		if got := monitor.Status().State; got != c.want {
			t.Errorf("%+v: %s", c, got)
		}
	}
}

func TestRestoreTripsAndNeverClears(t *testing.T) {
	monitor := watch(t, unit())
	for _, c := range []struct{ saved, want ood.Latch }{
		{ood.Latch{}, ood.Latch{}},
		{ood.Latch{Tripped: true, Cause: ood.Cause{Text: "a"}}, ood.Latch{Tripped: true, Cause: ood.Cause{Text: "a"}}},
		{ood.Latch{}, ood.Latch{Tripped: true, Cause: ood.Cause{Text: "a"}}},
		{ood.Latch{Severe: true, Cause: ood.Cause{Text: "b"}},
			ood.Latch{Tripped: true, Severe: true, Cause: ood.Cause{Text: "b"}}},
		{ood.Latch{Tripped: true, Cause: ood.Cause{Text: "c"}},
			ood.Latch{Tripped: true, Severe: true, Cause: ood.Cause{Text: "c"}}},
	} {
		if monitor.Restore(c.saved); monitor.Latch() != c.want || monitor.Status().Stop != c.want.Severe {
			t.Errorf("after %+v the latch is %+v", c.saved, monitor.Latch())
		}
	}
}

func TestAReadingThatCannotBeScoredIsAFault(t *testing.T) {
	two, nan := []float64{1, 1}, []float64{1, math.NaN()}
	for _, c := range []struct {
		sample ood.Sample
		want   ood.Fault
	}{
		{ood.Sample{Time: math.NaN(), Values: two}, ood.FaultNotFinite},
		{ood.Sample{Values: nan}, ood.FaultNotFinite},
		{ood.Sample{Values: two, Command: nan}, ood.FaultNotFinite},
		{ood.Sample{Values: two, Proposed: nan}, ood.FaultNotFinite},
		{ood.Sample{Values: []float64{1e200, 0}}, ood.FaultNotFinite}, // the score overflows
		{ood.Sample{Values: two[:1]}, ood.FaultMalformed},
		{ood.Sample{Values: two, Command: two[:1]}, ood.FaultMalformed},
		{ood.Sample{Values: two, Proposed: two[:1]}, ood.FaultMalformed},
	} {
		monitor := watch(t, unit())
		if good := monitor.Step(ood.Sample{Values: two}); !good.Scored || !good.Driving {
			t.Fatalf("a good reading gave %+v", good)
		}
		got := monitor.Step(c.sample)
		monitor.Fault(ood.FaultNone)
		if monitor.Status().Fault != c.want || !got.Fallback || got.Scored || got.Driving || !math.IsNaN(got.Score) ||
			got.Shares[0] != 0 || got.Cause.Text != c.want.String() {
			t.Errorf("%+v gave %+v", c.sample, got)
		}
	}
}

func TestRateIsJudgedAgainstTheModels(t *testing.T) {
	for _, c := range []struct {
		modelRate, period, tolerance float64
		faultFrom                    int // reading
	}{
		{4, 0.25, 1.5, -1}, {4, 0.375, 1.5, -1}, {4, 0.4, 1.5, 10}, {4, 0.125, 1.5, 10}, {4, 0.125, 2, -1}, {4, 0.01, 0, -1}, {32, 0.25, 1.5, 32},
	} {
		model := changed(unit(), func(m *numbers) { m.Rate = c.modelRate })
		monitor, from := watch(t, model, func(o *ood.Options) { o.RateTolerance = c.tolerance }), -1
		for k := range 100 {
			faulty := monitor.Step(ood.Sample{Time: float64(k) * c.period, Values: []float64{0, 0}}).Fault == ood.FaultRate
			if faulty && from < 0 {
				from = k
			} else if !faulty && from >= 0 {
				t.Fatalf("%+v: the fault cleared at reading %d", c, k)
			}
		}
		if from != c.faultFrom {
			t.Errorf("%+v: a fault from reading %d", c, from)
		}
	}
}

func TestNewMonitorRefusesBadOptions(t *testing.T) {
	for want, edit := range map[string]func(*ood.Options){
		"time-out":       func(o *ood.Options) { o.Timeout = 0 },
		"healthy window": func(o *ood.Options) { o.HealthyWindow = math.NaN() },
		"rate tolerance": func(o *ood.Options) { o.RateTolerance = 1 },
		"severe score":   func(o *ood.Options) { o.SevereScore = 3 },
		"needs a dynami": func(o *ood.Options) {
			o.EnvelopeMin, o.EnvelopeMax, o.EnvelopeHorizon = []float64{0, 0}, []float64{1, 1}, 1
		},
	} {
		options := ood.DefaultOptions()
		edit(&options)
		if _, err := ood.NewMonitor(unit(), options); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want an error with %q, got %v", want, err)
		}
	}
	for _, model := range []ood.Model{{}, ood.Model(fitted.Seal(numbers{}))} {
		if _, err := ood.NewMonitor(model, ood.DefaultOptions()); err == nil {
			t.Errorf("took the model %v", model)
		}
	}
}

func TestUnknownStatesHaveAName(t *testing.T) {
	if got := (ood.StateSevere + 1).String(); got != "unknown" {
		t.Error(got)
	}
}

// steppers returns, for each method, a function that scores one more reading.
func steppers(tb testing.TB) map[string]func() {
	tb.Helper()
	samples := newRover(2).drive(60)
	monitors := map[string]*ood.Monitor{
		"gaussian":   watch(tb, fitGaussian(tb, logOf(samples), ood.DefaultGaussianOptions())),
		"dynamics":   watch(tb, roverModel(tb)),
		"look-ahead": watch(tb, roverModel(tb), belowHalfAMetre),
	}
	steps := map[string]func(){}
	for name, monitor := range monitors {
		k := 0
		steps[name] = func() { monitor.Step(samples[k%len(samples)]); k++ }
	}
	return steps
}

func TestStepAllocatesNothing(t *testing.T) {
	for name, step := range steppers(t) {
		minute := func() {
			for range 60 * roverRate {
				step()
			}
		}
		// The count is the whole process's, and the runtime allocates now and then on a
		// busy machine. Step would do so in every minute.
		allocations := math.Inf(1)
		for try := 0; try < 10 && allocations > 0; try++ {
			allocations = testing.AllocsPerRun(1, minute)
		}
		if allocations != 0 {
			t.Errorf("%s: %g allocations in a minute of readings", name, allocations)
		}
	}
}

func BenchmarkStep(b *testing.B) {
	for name, step := range steppers(b) {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				step()
			}
		})
	}
}
