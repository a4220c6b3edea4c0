package identify

import (
	"flag"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"go.yaml.in/yaml/v3"

	"github.com/ood-monitor/ood_monitor/internal/core/response"
	"github.com/ood-monitor/ood_monitor/internal/core/stats"
)

var study = flag.Bool("study", false, "draw many more robots and logs")

func studied(usual, inStudy int) int {
	if *study {
		return inStudy
	}
	return usual
}

// tally counts how often each figure's interval covers the truth.
type tally map[string]*stats.Rate

func (c tally) add(name string, covered bool) {
	if c[name] == nil {
		c[name] = new(stats.Rate)
	}
	if c[name].Of++; covered {
		c[name].Count++
	}
}

func TestPosteriorCoversNineRobotsInTen(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	between := func(low, high float64) float64 { return low + (high-low)*random.Float64() }
	robots, covered := studied(90, 900), tally{}
	for seed := range robots {
		r := robot{rate: 10, sensor: between(0.01, 0.05), seed: uint64(seed)}
		r.Response = response.Response{Gain: between(0.6, 1.2), Delay: between(0, 0.5), TimeConstant: between(0.1, 0.5)}
		switch seed % 3 {
		case 1:
			r.process = r.sensor / 2
		case 2:
			r.Slew, r.Brake = between(0.6, 1.2), between(0.8, 1.6)
		}
		truth := []float64{r.Gain, r.Delay, r.TimeConstant, r.Slew, r.Brake}
		for i, p := range fitted(t, r.drive(400, jumping(10+seed%11))).Posterior.Parameters() {
			if truth[i] > 0 || p.Estimate != nil {
				covered.add(p.Name, p.Estimate != nil && p.Estimate.Low <= truth[i] && truth[i] <= p.Estimate.High)
			}
		}
	}
	var count, of int
	for name, c := range covered {
		t.Logf("%s: %d of %d", name, c.Count, c.Of)
		if count, of = count+c.Count, of+c.Of; stats.Wilson(c.Count, c.Of).High < 0.9 {
			t.Errorf("the interval of the %s covers it too seldom", name)
		}
	}
	if share := float64(count) / float64(of); share < 0.87 || share > 0.95 {
		t.Errorf("the intervals cover %d of %d", count, of)
	}
}

func TestIntervalsAtTheWholeLagCoverTheTruth(t *testing.T) {
	noisy := stepwise(0.125, 0.625, 0, 4).noisy(0.1)
	for name, c := range map[string]struct {
		robot
		gain, drag float64
		steps      int
		command    commander
	}{
		"random commands": {floor(0), 2.2, 3.4, 120, jumping(4)},
		"a noisy sensor":  {noisy, 2.5, 3.5, 120, jumping(4)},
		"one short drive": {floor(0), 2.2, 3.4, 45, cruising},
	} {
		covered := tally{}
		for c.seed = range 200 {
			a := fitted(t, c.drive(c.steps, c.command))
			covered.add("gain", a.Gain != nil && a.GainInterval.Contains(c.gain))
			covered.add("drag", a.Drag != nil && a.DragInterval.Contains(c.drag))
			covered.add("response", a.Response != nil && a.ResponseInterval.Contains(c.gain/c.drag))
		}
		for what, n := range covered {
			if t.Logf("%s: %s %d", name, what, n.Count); n.Count < 182 { // 95% of 200, less 2.5 deviations
				t.Errorf("%s: the interval of the %s covers it in %d of 200 seeds", name, what, n.Count)
			}
		}
	}
}

func TestWhatTheLogCannotShowHasAWarningAndNoNumber(t *testing.T) {
	slow := floor(1)
	slow.TimeConstant, slow.Gain, slow.process = 1e4, 1e3, 0
	for _, c := range []struct {
		warning, known string
		robot
		command commander
	}{
		{"cannot reveal the lag", "gain", floor(1), func(int, float64) float64 { return 0.5 }},
		{"cannot reveal the lag", "gain", floor(1), func(k int, _ float64) float64 { return float64(k*(400-k)) / 4e4 }},
		{"may be longer", "", stepwise(0.15, 0.55, 7, 4).noisy(0.05), jumping(8)},
		{"against the command", "gain delay time_constant", stepwise(0.15, -0.55, 1, 4).noisy(0.05), jumping(4)},
		{"does not show that the velocity follows", "", stepwise(0.15, 1e-9, 1, 4).noisy(0.05), jumping(4)},
		{"and settles", "", slow, jumping(4)},
	} {
		result := identified(t, c.drive(400, c.command))
		a := result.Signals["vx"]
		var known []string
		for _, p := range a.Posterior.Parameters() {
			if p.Estimate != nil {
				known = append(known, p.Name)
			}
		}
		timed := strings.Contains(c.known, "delay")
		if !warns(result, c.warning) || strings.Join(known, " ") != c.known || (a.Lag != nil) != timed || (a.Gain != nil) != timed || (len(a.Gains) > 0) != timed {
			t.Errorf("want %q and only %q in %s", c.warning, c.known, show(t, result))
		}
	}
}

func TestRangesHoldTheIntervalsAndNoGuess(t *testing.T) {
	var text strings.Builder
	result := Result{Signals: map[string]Signal{"true": {Posterior: response.Posterior{Gain: &response.Estimate{Value: 1,
		Low: 0.98761, High: 1.01239}, Delay: &response.Estimate{}}}}}
	if err := result.WriteRanges(&text); err != nil {
		t.Fatal(err)
	}
	var got map[string]map[string][]float64
	if err := yaml.Unmarshal([]byte(text.String()), &got); err != nil {
		t.Fatal(err)
	}
	want := map[string][]float64{"gain": {0.987, 1.013}, "delay": {0, 0}, "time_constant": nil, "slew": nil, "brake": nil}
	if diff := cmp.Diff(want, got["true"]); diff != "" {
		t.Error(diff)
	}
}
