package predict

import (
	"math"
	"testing"

	"github.com/ood-monitor/ood_monitor/internal/core/response"
	"github.com/ood-monitor/ood_monitor/internal/core/stats"
)

func near(t *testing.T, name string, got, want float64) {
	t.Helper()
	if !(math.Abs(got-want) <= 1e-6) {
		t.Errorf("%s is %g, want %g", name, got, want)
	}
}

// base has a speed that follows its command of up to 1, and a supply of 24 V. It knows driving at half speed.
func base() *Model {
	speed := Signal{Response: response.Response{Gain: 2, TimeConstant: 0.5}, MaxCommand: 1, Horizon: 0.5, Scale: 2}
	supply := Signal{Response: response.Response{Gain: 1, TimeConstant: 1}, Offset: 24, Scale: 24, Supply: true}
	return &Model{
		Rate: 10, Signals: []Signal{speed, supply}, Positions: make([]bool, 2), Motion: []bool{true, false},
		Correction: Correction{
			Scales: []float64{1, 0, 0, 0}, Regression: stats.ZeroRegression(RegressorCount(1), 2),
			Familiar: Familiar{Points: []float64{0.5, 0.5}},
		},
	}
}

// hold gives a predictor one reading again and again, and returns what it then expects of the speed.
func hold(p *Predictor, readings int, command, speed, volts float64) Expectation {
	for range readings {
		p.Step(&Reading{Values: []float64{speed, volts}, Command: []float64{command, 0}}, 0.1)
	}
	return p.Expected[0]
}

func TestTheResponseIsAFirstOrderLagThatIgnoresTheReadings(t *testing.T) {
	p := New(base())
	hold(p, 1, 0, 0, 24)
	near(t, "the speed after a second", hold(p, 10, 0.5, -7, 24).Value, 1-math.Exp(-2))
}

func TestNoveltyIsTheDistanceBeyondTheSpacing(t *testing.T) {
	f := Familiar{Points: []float64{0, 0, 1, 1}, Spacing: 0.1}
	within, _ := f.novelty([]float64{1, 0.95}, 0)
	near(t, "the novelty within the spacing", within, 0)
	beyond, _ := f.novelty([]float64{0.3, -0.4}, 2)
	near(t, "the novelty beyond", beyond, (0.5-0.1)/newDistance)
}

func TestUnfamiliarDrivingExcusesLessThanHalfTheResponse(t *testing.T) {
	p := New(base())
	near(t, "the slack in familiar driving", new(hold(p, 300, 0.5, 1, 24)).Slack(), 0)
	e := hold(p, 300, 1, 2, 24)
	near(t, "the slack below", e.Below, weakerShare*2)
	if !p.Unfamiliar() || e.Unexplained(-1) >= 0 {
		t.Errorf("at a novelty of %g, half the response leaves %g", p.Novelty, e.Unexplained(-1))
	}
}

func TestASupplyExcusesTheShareByWhichItIsOff(t *testing.T) {
	near(t, "the slack at 21.6 V", new(hold(New(base()), 300, 0.5, 1, 21.6)).Slack(), 0.1)
	near(t, "the slack with no supply", new(hold(New(base()), 300, 0.5, 1, 0)).Slack(), LargestSag)
}

func TestAZeroIsTheMeanAtRestWithinItsRange(t *testing.T) {
	model := Zero{Rest: 1, Range: 0.5}
	var z zero
	near(t, "the doubt before a rest", z.doubt(model, 0), 0.5)
	for _, value := range []float64{1.1, 1.3, 1.1, 9} {
		z.observe(model, value, 10)
	}
	near(t, "the offset", z.offset, (0.1+0.3+0.1+0.5)/4)
	near(t, "the doubt after four readings", z.doubt(model, 0), 0.5/zeroSigmas/2)
	near(t, "the doubt after long driving", z.doubt(model, driftSeconds), 0.5)
}

func TestOnlyASignalThatIsSteadyAtRestHasAZero(t *testing.T) {
	steady := fitZero([][]float64{{0.9, 1, 1.1}, {0.9, 1, 1.1}}, 1)
	near(t, "the rest", steady.Rest, 1)
	near(t, "the range", steady.Range, zeroSigmas*0.1)
	near(t, "the range of one that friction holds", fitZero([][]float64{{0.9, 1, 1.1}, {-0.9, -1, -1.1}}, 1).Range, 0)
}
