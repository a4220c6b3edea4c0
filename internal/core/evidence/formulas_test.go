package evidence

import (
	"math"
	"slices"
	"testing"

	"github.com/ood-monitor/ood_monitor/internal/core/predict"
	"github.com/ood-monitor/ood_monitor/internal/core/stats"
)

func near(t *testing.T, name string, got, want float64) {
	t.Helper()
	if !(math.Abs(got-want) <= 1e-9*max(1, math.Abs(want))) {
		t.Errorf("%s is %g, want %g", name, got, want)
	}
}

func TestASpreadIsTheRootOfItsSquaredTerms(t *testing.T) {
	s := predict.Spread{Base: 1, Speed: 2, Transient: 4, Motion: 1, Manoeuvre: 2}
	e := predict.Expectation{Response: -1, Transient: 0.5, Motion: 2, Manoeuvre: 3}
	near(t, "the deviation", deviation(&s, &e), 7) // 1 + 4 + 4 + 4 + 36
}

func TestTheSmootherClipsOnlyTheFirstOutlierOfASeries(t *testing.T) {
	signal := predict.Signal{Noise: predict.Spread{Base: 1}, Jitter: predict.Spread{Base: 1}}
	var r Residual
	r.step(100, &predict.Expectation{}, &signal, 0.5)
	near(t, "the raw average", r.Raw, 50)
	near(t, "the remembered average", r.Average, 2)
	r.step(102, &predict.Expectation{}, &signal, 0.5)
	near(t, "the average after a second outlier", r.Average, 52)

	r = Residual{}
	r.step(13, &predict.Expectation{Value: 10, Above: 1, Below: 5}, &signal, 0.5)
	near(t, "the average beyond an interval", r.Average, 1)
}

func TestTheCUSUMIsPagesRecursion(t *testing.T) {
	c := cusum{weight: 0.5, allowance: 2, ceiling: 7}
	// Each step adds 0.5 min((z² - 4) / 4, 6).
	for _, step := range []struct{ z, trust, want float64 }{
		{1, 1, 0}, {-4, 1, 1.5}, {0, 1, 1}, {8, 0.5, 2.5}, {100, 1, 5.5}, {100, 1, 7},
	} {
		c.add(step.z, step.trust)
		near(t, "the sum", c.sum, step.want)
	}
}

func TestTheSlowTestIsTheDistanceOfAnExponentialAverage(t *testing.T) {
	metric, err := stats.NewMetric([]string{"a", "b"}, []float64{2, 1, 1, 2})
	if err != nil {
		t.Fatal(err)
	}
	test := mewma{metric: metric, smoothing: 0.25, average: make([]float64, 2)}
	test.add([]float64{4, -4})
	test.add([]float64{4, -4})
	// The average is 1.75 (1, -1), and (1, -1) is an eigenvector whose variance is 1.
	near(t, "the distance", test.distance, 1.75*math.Sqrt2)
}

func TestScoresAreClippedTrustedAndCountLessWhenQuieter(t *testing.T) {
	s := Slow{Sigma: []float64{2, 0, 1, 1}, Quieter: 0.5}
	scores := []float64{100, 5, -2, 2}
	s.standardise(scores, 0.5)
	if want := []float64{largestScore / 2, 0, -0.25, 0.5}; !slices.Equal(scores, want) {
		t.Errorf("got %v, want %v", scores, want)
	}
	near(t, "the trust", trust(math.Sqrt(halfTrust)), 0.5)
}

func TestTheEvidenceScaleMeetsBothHeights(t *testing.T) {
	l := Limit{Caution: 4, Alarm: 12}
	for statistic, evidence := range map[float64]float64{0: 0, 2: 0.25, 4: Caution, 8: 0.75, 12: 1, 20: 1.5} {
		near(t, "the evidence", l.Evidence(statistic), evidence)
		near(t, "its inverse", l.statistic(evidence), statistic)
	}
}

func TestATallyTakesOnePeakFromEachExcursion(t *testing.T) {
	d := &Detector{Driving: true, model: &Model{Model: predict.Model{Rate: 1}}}
	var tally Tally
	for _, x := range []float64{1, 8, 6, 9, 4, 1, 5, 2, 0, 3} {
		d.statistics[direct] = x
		tally.Observe(d)
	}
	record := tally.Record(DefaultBudget)
	if peaks := tally.peaks[direct]; !slices.Equal(peaks, []float64{9, 5, 3}) || record.Seen[direct] != (Limit{9, 9}) {
		t.Errorf("the peaks are %v, and the record %+v", peaks, record)
	}
	near(t, "the usual size", record.Usual[direct], math.Sqrt(23.7))
}

func TestTheAllowedEventsAreThoseOfGarwoodsBound(t *testing.T) {
	// The 90% upper bounds on a Poisson mean are 3.89 for one event, 5.32 for two, and 15.41 for ten.
	for budget, want := range map[float64]int{0.1: 0, 3.8: 0, 3.9: 1, 5.4: 2, 15.5: 10} {
		if got := allowed(budget); got != want {
			t.Errorf("a budget of %g allows %d events, want %d", budget, got, want)
		}
	}
}

func TestLimitsStartFromThePriorAndPassWhatWasSeen(t *testing.T) {
	m := Model{Slow: Slow{Sigma: slices.Repeat([]float64{1}, 16)}}
	short := Record{Seconds: shortSeconds / 3.0, Usual: [tests]float64{slowTests: 4}}
	short.Seen[direct] = Limit{6, 6}
	m.Calibrate(short, DefaultBudget)
	for test, want := range map[int]Limit{direct: {18, 30}, indirect: {120, 240}, slowTests: {5.7, 32}} {
		near(t, "the caution", m.Limits[test].Caution, want.Caution)
		near(t, "the alarm", m.Limits[test].Alarm, want.Alarm)
	}
	short.Seen[direct] = Limit{50, 100}
	m.Calibrate(short, DefaultBudget)
	near(t, "the caution above a peak", m.Limits[direct].Caution, 50*peakMargin)
	near(t, "the alarm above a peak", m.Limits[direct].Alarm, 100*peakMargin)

	m.Calibrate(Record{Seconds: 1e12}, DefaultBudget)
	near(t, "the caution of a long, calm log", m.Limits[direct].Caution, priors[direct].Caution*leastShare)
	near(t, "its alarm", m.Limits[direct].Alarm, leastAlarm)
}

func TestCoveringWidensOneDirectionJustEnough(t *testing.T) {
	identity := []float64{1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1}
	m := Model{Model: predict.Model{Rate: 2}, Slow: Slow{Sigma: make([]float64, 4)}}
	m.Slow.Covariances = [...][]float64{identity, identity}
	m.Limits[slowTests].Caution, m.Limits[slowTests+1].Caution = 1, 100
	blocks := []heldBlock{{scores: []float64{3, 4, 0, 0}}}
	if err := m.cover(blocks, func(int) float64 { return 1e-9 }, []string{"a"}); err != nil {
		t.Fatal(err)
	}
	metric, err := stats.NewMetric(make([]string, 4), m.Slow.Covariances[0])
	if err != nil || !slices.Equal(m.Slow.Covariances[1], identity) {
		t.Fatalf("%v, and the test that held the block is now %v", err, m.Slow.Covariances[1])
	}
	near(t, "the block's distance", metric.Distance([]float64{3, 4, 0, 0}, nil), coverShare)
	near(t, "a distance across it", metric.Distance([]float64{4, -3, 0, 0}, nil), 5)
}

func TestACauseHasTheSizeOfTheChangeAndItsShape(t *testing.T) {
	for want, residual := range map[Change]func(response float64) float64{
		Higher: func(float64) float64 { return 0.6 },
		Weaker: func(response float64) float64 { return -0.6 * response },
	} {
		var p departure
		for k := range 400 {
			e := predict.Expectation{Response: float64(1 - k%2*2)}
			if k < 390 { // healthy readings must not dilute the size
				p.add(0.025, 0.01, 0.001, &e)
			} else {
				p.add(0.025, 6, residual(e.Response), &e)
			}
		}
		if got := p.finding(0, true); got.Change != want || math.Abs(math.Abs(got.Size)-0.6) > 0.01 {
			t.Errorf("got %+v, want %v by 0.6", got, want)
		}
	}
}
