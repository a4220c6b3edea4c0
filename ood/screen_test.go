package ood

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/ood-monitor/ood_monitor/internal/core/evidence"
	"github.com/ood-monitor/ood_monitor/internal/core/fitted"
	"github.com/ood-monitor/ood_monitor/internal/core/predict"
)

// Times are multiples of this period, which floating point holds exactly.
const tick = 1.0 / 16

// probe is a model whose score is the size of its reading. It notes what it is asked.
type probe struct {
	model    model
	parked   bool
	letter   byte
	resyncs  int
	dt       float64
	symptom  Symptom
	proof    float64
	evidence float64
	// blamed is the parameter that explain names.
	blamed string
}

func newProbe() *probe {
	return &probe{model: model{
		Signals: append(Velocities("vx"), Signal{Name: "amps"}), Controls: []Signal{{Name: "brake"}},
		Numbers: fitted.Numbers{Rate: 1 / tick, Threshold: 1, Normals: []fitted.Normal{{Model: evidence.Model{
			Model: predict.Model{Signals: make([]predict.Signal, 2),
				Correction: predict.Correction{Scales: make([]float64, 5)}}, Covariance: []float64{1.0 / 4096, 0, 0, 1},
		}}}},
	}}
}

func (p *probe) resync()     { p.resyncs++ }
func (p *probe) forget()     {}
func (*probe) abrupt() bool  { return false }
func (p *probe) window() int { return 3 }

func (p *probe) explain(*Status) (Cause, Symptom) {
	return Cause{Text: "probed", Parameter: p.blamed}, p.symptom
}

func (p *probe) acquit(*Symptom, int, float64) float64 { return p.proof }

// gauges show motion by vx alone, at once.
func (p *probe) gauges() []gauge {
	return []gauge{{byLevel: true, scale: 1, smoothing: 1}, {byLevel: true, noise: 1000, scale: 1, smoothing: 1}}
}

func (p *probe) step(s Sample, dt float64, suspended bool, status *Status) {
	status.Score, status.Driving, p.dt, p.letter = math.Abs(s.Values[0]), !suspended && !p.parked, dt, '.'
	status.Evidence = p.evidence
	if suspended {
		p.letter = 's'
	}
	if p.resyncs > 0 {
		p.letter = map[bool]byte{false: 'r', true: 'R'}[suspended]
	}
}

// feeder plays one reading for each character, and returns what the detector made
// of it: '.' evidence, 's' suspended, 'r' and 'R' the same after a resync, '-' skipped.
//
//	.  on time          2 to 9  so many periods after the latest
//	b  at once          q  a quarter period later     d  the last one again
//	<  a period back    {  eight periods back         J  nine periods back
//	u  unaligned        U  unaligned and at rest      i  inhibited and unaligned
//	W  impossible       t  a filter's tail of that    e  at the very bound
//	I  inhibited and at rest
//	c, k  no reading, but a change of the command, or of the control
type feeder struct {
	*probe
	monitor *Monitor
	last    Sample
	latest  float64
	faults  []Fault
}

func newFeeder(t *testing.T, p *probe, options Options) *feeder {
	t.Helper()
	monitor, err := newMonitor(&p.model, p, options)
	if err != nil {
		t.Fatal(err)
	}
	return &feeder{probe: p, monitor: monitor, latest: 100,
		last: Sample{Values: []float64{0, 0}, Command: []float64{0, 0, 0}}}
}

func (f *feeder) play(events string) string {
	var letters []byte
	command := f.last.Command
	for _, event := range events {
		switch event {
		case 'c':
			command = []float64{command[0] + 0.125, 0, command[2]}
			continue
		case 'k':
			command = []float64{command[0], 0, command[2] + 1}
			continue
		}
		periods, special := map[rune]float64{'b': 0, 'q': 0.25, '<': -1, '{': -8, 'J': -9}[event]
		if event >= '2' && event <= '9' {
			periods = float64(event - '0')
		} else if !special {
			periods = 1
		}
		value, special := map[rune]float64{'W': -6, 't': 1.6, 'e': 5, 'U': 0, 'I': 0}[event]
		if !special {
			value = 1
		}
		s := Sample{
			Time: f.latest + periods*tick, Values: []float64{value, 1 - f.last.Values[1]}, Command: command,
			Unaligned: strings.ContainsRune("uUiI", event), Inhibited: event == 'i' || event == 'I',
		}
		if event == 'd' {
			s = f.last
		}
		if f.last = s; s.Time > f.latest || event == 'J' {
			f.latest = s.Time
		}
		f.letter, f.resyncs = '-', 0
		f.faults = append(f.faults, f.monitor.Step(s).Fault)
		letters = append(letters, f.letter)
	}
	return string(letters)
}

func TestScreenStories(t *testing.T) {
	for _, c := range []struct{ name, events, want string }{
		{"one lost reading is bridged", "ccccc.c2.", "r.."},
		{"a hole under one command costs one reading", ".3..", "rs.."},
		{"a hole in which a command changed is a break", ".c3.........", "rRsssssss.."},
		{"so it is for a control", ".k3.........", "rRsssssss.."},
		{"a long hole is a break", ".4.........", "rRsssssss.."},
		{"so is a gap", ".9.........", "rRsssssss.."},
		{"and a jump back", ".J.........", "rRsssssss.."},
		{"a repeat costs nothing", ".ddd.d.", "r---.-."},
		{"nor does a swap", ".2<.2<d.", "r.-..--."},
		{"a reading may be half a second old", ".{.", "r-."},
		{"two old readings are a break", ".<<.......", "r--Rsssss."},
		{"a pair of readings is no burst", ".2b.2q.", "r......"},
		{"three are", ".2qb.......", "r..sRsssss."},
		{"a longer burst waits longer, up to a limit", ".bbbbb.........", "r.ssssRsssssss."},
		{"an unaligned reading is no evidence", ".u.u.", "rs.s."},
		{"two are a break", ".uu.......", "rssRsssss."},
		{"an inhibit resyncs", ".i.", "rR."},
		{"an impossible value is no evidence", ".W.", "rs."},
		{"nor is its tail", ".Wt.......", "rssRsssss."},
		{"a value may grow fivefold", ".eW", "r.."},
		{"or as far as it is commanded", ".ccccccccccW", "r."},
		{"a first reading cannot be judged", "WW", "r."},
		{"a second of impossible values is a runaway, with no resync", "." + strings.Repeat("W", 19), "r" + strings.Repeat("s", 16) + "..."},
	} {
		if got := newFeeder(t, newProbe(), DefaultOptions()).play(c.events); got != c.want {
			t.Errorf("%s:\nevents %s\ngot    %s\nwant   %s", c.name, c.events, got, c.want)
		}
	}
}

func TestScreenPassesTheTimeOfLostReadings(t *testing.T) {
	for events, periods := range map[string]float64{".": 1, ".2": 2, ".2<.": 1, ".d3": 3, ".8": 8, ".9": 1, ".J": 1} {
		f := newFeeder(t, newProbe(), DefaultOptions())
		if f.play(events); f.dt != periods*tick {
			t.Errorf("after %s the detector got %g periods, want %g", events, f.dt/tick, periods)
		}
	}
}

func TestScreenGoesByWhatIsUsual(t *testing.T) {
	lenient := DefaultOptions()
	lenient.RateTolerance, lenient.Timeout = 0, 60
	for _, c := range []struct {
		name   string
		edit   func(*model)
		events string
		want   string // the end of it
	}{
		{"bursts as in training", func(i *model) { i.Cadence.Longest = 6 * tick }, ".c4bbb.c4bbb.", "r.........."},
		{"the longest such hole", func(i *model) { i.Cadence.Longest = 6 * tick }, ".6", "r."},
		{"the longest such burst", func(i *model) { i.Cadence.Longest = 6 * tick }, ".bbbbb.", "r......"},
		{"a size that training had", func(i *model) { i.Normals[0].Signals[0].Scale = 1.25 }, ".W", "r."},
		{"one that it had not", func(i *model) { i.Normals[0].Signals[0].Scale = 1.125 }, ".W", "rs"},
		{"a hole longer than those", func(i *model) { i.Cadence.Longest = 6 * tick }, ".7", "rR"},
		{"a slower rate that lasts", func(*model) {}, strings.Repeat("c4", 20), "........"},
		{"a faster one", func(*model) {}, "." + strings.Repeat("q", 30), "........"},
		{"a fast sensor's jitter", func(i *model) { i.Rate = 1000 }, ".cq", "r."},
		{"a jump back, whatever the time-out", func(*model) {}, ".J", "rR"},
		{"a slow sensor's ten-reading mean", func(i *model) { i.Rate = 4 }, "." + strings.Repeat("W", 13), "ssssssssssss."},
		{"a Gaussian model, which no timing misleads", func(i *model) {
			i.Gaussian = &fitted.Gaussian{Covariance: i.Covariance()}
		}, ".bbbuudW", "r.....ss"},
		{"a noisy signal", func(i *model) { i.Covariance()[0] = 1.0 / 64 }, ".W", "r."},
	} {
		p := newProbe()
		c.edit(&p.model)
		if got := newFeeder(t, p, lenient).play(c.events); !strings.HasSuffix(got, c.want) {
			t.Errorf("%s:\nevents %s\ngot    %s\nwant   %s", c.name, c.events, got, c.want)
		}
	}
}

func TestScreenedInputBecomesAFault(t *testing.T) {
	times := strings.Repeat
	for _, c := range []struct {
		name, events string
		want         Fault
		from         int // reading
	}{
		{"half of five seconds", "." + times("u", 41), FaultUnjudged, 41},
		{"in two parts", "." + times("u", 20) + times(".", 30) + times("u", 13), FaultUnjudged, 63},
		{"but not over a longer time", "." + times(times("u", 30)+times(".", 60), 5), FaultNone, 0},
		{"holes and the waits after them", "." + times("4.........", 4), FaultUnjudged, 35},
		{"an e-stop", "." + times("I", 200), FaultNone, 0},
		{"one under which the robot drives on", "." + times("i", 200), FaultInhibited, 41},
		{"a parked robot whose command is unknown", times("U", 200), FaultNone, 0},
		{"one that is commanded", "c" + times("U", 42), FaultUnjudged, 41},
		{"every reading twice or thrice", times(".d.dd", 100), FaultNone, 0},
		{"every other pair swapped", "." + times("2<..", 100), FaultNone, 0},
		{"one message for ever", "." + times("d", 10), FaultRate, 10},
		{"a knock", ".WWW", FaultNone, 0},
		{"impossible values", ".WWWW", FaultImpossible, 4},
	} {
		f := newFeeder(t, newProbe(), DefaultOptions())
		f.play(c.events)
		if from := slices.Index(f.faults, c.want); from != c.from || c.want == FaultNone && slices.Max(f.faults) != FaultNone {
			t.Errorf("%s: %q from reading %d, want %d: %d", c.name, c.want, from, c.from, f.faults)
		}
	}
}

func TestScreenBridgesAFifthOfASecond(t *testing.T) {
	f := newFeeder(t, newProbe(), DefaultOptions())
	for _, time := range []float64{0, 0.2} {
		f.monitor.Step(Sample{Time: time, Values: []float64{0, 0}})
	}
	if f.resyncs != 1 {
		t.Errorf("%d resyncs", f.resyncs)
	}
}

func TestScreenedTimeIsForgottenAfterFiveSeconds(t *testing.T) {
	var c unjudged
	for k := range 41 {
		if lost := c.add(0.125, k == 0); (lost > 0) != (k < 40) {
			t.Fatalf("%g s are lost after %d eighths", lost, k)
		}
	}
	if c.newest != 1 {
		t.Errorf("41 eighths led to slot %d", c.newest)
	}
}

func TestScreenedRepeatsMayLastForTheTimeout(t *testing.T) {
	options := DefaultOptions()
	options.Timeout, options.RateTolerance = 2, 0
	f := newFeeder(t, newProbe(), options)
	if f.play("." + strings.Repeat("d", 40)); slices.Index(f.faults, FaultRate) != 32 {
		t.Errorf("the faults are %d", f.faults)
	}
}

func TestMonitorNeedsTheCommandsThatItsModelDoes(t *testing.T) {
	two := []float64{0, 0}
	for _, c := range []struct {
		controlled        bool
		command, controls []float64
		want              Fault
	}{
		{false, two, nil, FaultNone}, {false, nil, nil, FaultMalformed}, {false, two, two[:1], FaultMalformed},
		{true, two, two[:1], FaultNone}, {true, nil, two[:1], FaultMalformed}, {true, two, nil, FaultMalformed},
	} {
		p := newProbe()
		p.model.Normals[0].Correction.Scales[0] = 1
		if !c.controlled {
			p.model.Controls = nil
		}
		if got := newFeeder(t, p, DefaultOptions()).monitor.Step(Sample{Values: two,
			Command: slices.Concat(c.command, c.controls)}).Fault; got != c.want {
			t.Errorf("%+v gave %q", c, got)
		}
	}
}

func TestScreenNamesTheImpossibleSignal(t *testing.T) {
	f := newFeeder(t, newProbe(), DefaultOptions())
	var status Status
	for k := range 5 {
		status = f.monitor.Step(Sample{Time: float64(k) * tick, Values: []float64{0, float64(min(k, 1) * 61)}})
	}
	if status.Cause.Text != "impossible values of amps" || !status.Withheld || !status.Fallback {
		t.Errorf("%+v", status)
	}
}

func TestSevereCountsImpossibleValuesAndOutlastsOtherTrouble(t *testing.T) {
	options := DefaultOptions()
	options.SevereScore = 1.5
	for events, want := range map[string]bool{
		".WWWWWWW": false, ".WWWWWWWW": true, ".ttttutttt": true, ".tttt.tttt": false, ".tt4ttttttt": false,
	} {
		f := newFeeder(t, newProbe(), options)
		if f.play(events); f.monitor.Status().Stop != want {
			t.Errorf("after %s the stop is %v", events, !want)
		}
	}
}

func TestMonitorRecoversOnlyOnDrivingThatWasScored(t *testing.T) {
	f := newFeeder(t, newProbe(), DefaultOptions())
	f.monitor.Restore(Latch{Tripped: true})
	f.monitor.AwaitDriving()
	if f.play("...."); f.monitor.Status().Awaited != 3*tick {
		t.Error("driving counted during an alarm")
	}
	if err := f.monitor.Reset(); err != nil || f.monitor.Window() != 3*tick {
		t.Fatal(err, f.monitor.Window())
	}
	for _, c := range []struct {
		parked  bool
		events  string
		awaited float64
	}{{true, "........", 3}, {false, "ui.", 3}, {false, "......", 2}, {false, "dd<", 2}, {false, "..", 0}, {false, ".", 0}} {
		f.parked = c.parked
		f.play(c.events)
		if status := f.monitor.Status(); status.Awaited != c.awaited*tick || status.Fallback != (c.awaited > 0) {
			t.Fatalf("after %+v: %+v", c, status)
		}
	}
}

func TestRateMayBeAnyThatTrainingHad(t *testing.T) {
	for periods, want := range map[float64]Fault{0.125: FaultRate, 0.2: FaultNone, 5.5: FaultNone, 6.5: FaultRate} {
		p := newProbe()
		p.model.Cadence = fitted.Cadence{Slowest: 4, Fastest: 64}
		f := newFeeder(t, p, DefaultOptions())
		for k := range 200 {
			f.monitor.Step(Sample{Time: float64(k) * periods * tick, Values: []float64{0, float64(k % 2)}})
		}
		if got := f.monitor.Status().Fault; got != want {
			t.Errorf("at %g periods the fault is %q", periods, got)
		}
	}
}

func TestRateOfAParkedRobotInPairsIsNoFault(t *testing.T) {
	f := newFeeder(t, newProbe(), DefaultOptions())
	for k := range 200 {
		if status := f.monitor.Step(Sample{Time: float64(k-k%2) * tick, Values: []float64{0, 0}}); status.Fallback {
			t.Fatalf("reading %d: %s", k, status.Cause)
		}
	}
}

func (p *probe) outdates(cause *Cause) bool { return cause.Parameter != p.blamed }
