package ood_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/ood-monitor/ood_monitor/internal/core/fitted"
	"github.com/ood-monitor/ood_monitor/ood"
)

// tableLog makes a log at 4 Hz, with signals f0, f1 and so on.
func tableLog(rows ...[]float64) ood.Log {
	var signals []ood.Signal
	for i := range rows[0] {
		signals = append(signals, ood.Signal{Name: fmt.Sprint("f", i), Motion: true})
	}
	var run []ood.Sample
	for k, row := range rows {
		run = append(run, ood.Sample{Time: float64(k) / 4, Values: row})
	}
	return ood.NewLog(signals, run)
}

// correlated draws rows in which each signal leans on the one before.
func correlated(random *rand.Rand, rows, signals int) [][]float64 {
	table := make([][]float64, rows)
	for k := range table {
		x := 0.0
		for i := range signals {
			x = 0.8*x + random.NormFloat64()
			table[k] = append(table[k], float64(i+1)*x+3)
		}
	}
	return table
}

func fitGaussian(tb testing.TB, log ood.Log, options ood.GaussianOptions) ood.Model {
	tb.Helper()
	model, _, err := ood.FitGaussian(log, options)
	if err != nil {
		tb.Fatal(err)
	}
	return model
}

// The figures are numpy's: mean, cov, linalg.inv and quantile with their defaults.
func TestGaussianAgreesWithNumpy(t *testing.T) {
	log := tableLog([]float64{0.5, 0.1}, []float64{0.7, -0.2}, []float64{0.4, 0.3}, []float64{0.9, 0}, []float64{0.2, 0.6}, []float64{0.6, -0.4}, []float64{0.55, 0.15})
	model := fitGaussian(t, log, ood.GaussianOptions{FPR: 0.1, Window: 5, Count: 3})
	score := watch(t, model).Step(ood.Sample{Values: []float64{1.2, 0.5}}).Score
	if math.Abs(model.Info().Threshold-1.93557181012596) > 1e-12 || math.Abs(score-5.651406312179918) > 1e-12 {
		t.Errorf("threshold %v, score %v", model.Info().Threshold, score)
	}
}

func TestGaussianAgreesWithTheTextbookForAnyNumberOfSignals(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for trial := range 60 {
		n := 1 + trial%9
		options := ood.GaussianOptions{FPR: 0.15, Window: 1 + random.IntN(8)}
		options.Count = 1 + random.IntN(options.Window)
		training := correlated(random, 200, n)
		model := fitGaussian(t, tableLog(training...), options)

		data := mat.NewDense(len(training), n, slices.Concat(training...))
		mean := mat.NewVecDense(n, nil)
		for i := range n {
			mean.SetVec(i, mat.Sum(data.ColView(i))/float64(len(training)))
		}
		var sigma mat.SymDense
		var inverse mat.Dense
		stat.CovarianceMatrix(&sigma, data, nil)
		if err := inverse.Inverse(&sigma); err != nil {
			t.Fatal(err)
		}

		monitor, latched := watch(t, model), false
		var exceeded []bool
		for k, s := range firstRun(t, tableLog(correlated(random, 100, n)...)) {
			var r mat.VecDense
			r.SubVec(mat.NewVecDense(n, s.Values), mean)
			score := math.Sqrt(mat.Inner(&r, &inverse, &r))
			exceeded = append(exceeded, score > model.Info().Threshold)
			count := len(slices.DeleteFunc(slices.Clone(exceeded[max(0, k+1-options.Window):]), func(over bool) bool { return !over }))
			alarm := !latched && count >= options.Count
			latched = latched || alarm
			if got := monitor.Step(s); math.Abs(got.Score-score) > 1e-9 || got.Alarm != alarm || got.Fallback != latched {
				t.Fatalf("trial %d, reading %d: got %+v, want score %v, alarm %v, fallback %v", trial, k, got, score, alarm, latched)
			}
		}
	}
}

// A threshold for d squared would let almost nothing exceed.
func TestFreshReadingsExceedAtTheAskedRate(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	monitor := watch(t, fitGaussian(t, tableLog(correlated(random, 20_000, 3)...), ood.DefaultGaussianOptions()))
	exceeding := 0
	for _, s := range firstRun(t, tableLog(correlated(random, 20_000, 3)...)) {
		if status := monitor.Step(s); status.Score > status.Threshold {
			exceeding++
		}
	}
	if exceeding < 150 || exceeding > 250 {
		t.Errorf("%d of 20,000 exceed, want about 200", exceeding)
	}
}

func TestGaussianDropsAConstantSignalAndMasksInhibitedReadings(t *testing.T) {
	log := tableLog([]float64{1, 0.1, 2}, []float64{2, 0.1, 1}, []float64{90, math.NaN(), 90}, []float64{3, 0.1, 5}, []float64{2, 0.1, 4})
	run := firstRun(t, log)
	run[2].Inhibited = true
	log = ood.NewLog(log.Signals, run)
	model, notices, err := ood.FitGaussian(log, ood.DefaultGaussianOptions())
	if err != nil {
		t.Fatal(err)
	}
	if !slices.Equal(ood.Names(model.Info().Signals), []string{"f0", "f2"}) ||
		!slices.Equal(fitted.Open(model).Gaussian.Mean, []float64{2, 3}) || model.Info().Rate != 4 ||
		len(notices) != 2 || !strings.Contains(notices[0], "dropped f1") || !strings.Contains(notices[1], "too few") {
		t.Errorf("got %+v and %q", model, notices)
	}
}

func TestGaussianNamesTheSignalAndItsDirection(t *testing.T) {
	for cause, values := range map[string][]float64{"vx is higher than in training": {9, 1}, "wz is lower than in training": {1, -9}} {
		monitor := watch(t, unit())
		monitor.Step(ood.Sample{Values: values})
		status := monitor.Step(ood.Sample{Time: 0.25, Values: values})
		if status.Cause.Text != cause || math.Abs(status.Shares[0]-values[0]*values[0]/82) > 1e-12 {
			t.Errorf("%v gave %q with shares %v", values, status.Cause, status.Shares)
		}
	}
}

func TestFitGaussianRefuses(t *testing.T) {
	rows := func(edit func(k int, row []float64)) ood.Log {
		table := correlated(rand.New(rand.NewPCG(5, 6)), 50, 3)
		for k, row := range table {
			edit(k, row)
		}
		return tableLog(table...)
	}
	sound, defaults := rows(func(int, []float64) {}), ood.DefaultGaussianOptions()
	for _, c := range []struct {
		want    string
		log     ood.Log
		options ood.GaussianOptions
	}{
		{"f2 is collinear with f0, f1", rows(func(_ int, r []float64) { r[2] = math.Round((2*r[0]-r[1])*1e6) / 1e6 }), defaults},
		{"the log, reading 1: f1 is not finite", rows(func(_ int, r []float64) { r[1] = math.Inf(1) }), defaults},
		{"not finite", rows(func(k int, r []float64) { r[1] = float64(k) * 1e300 }), defaults},
		{"every signal is constant", rows(func(_ int, r []float64) { clear(r) }), defaults},
		{"too few readings: 2 signals need at least 4", tableLog([]float64{1, 2}, []float64{2, 1}, []float64{0, 0}),
			defaults},
		{"too few readings: the log has 1", tableLog([]float64{1, 2}), defaults},
		{"1 values and 0 commands for 2 signals", tableLog([]float64{1, 2}, []float64{2}), defaults},
		{"no signals", ood.Log{}, defaults},
		{"fpr", sound, ood.GaussianOptions{FPR: math.NaN(), Window: 5, Count: 3}},
		{"count 6 and window 5", sound, ood.GaussianOptions{FPR: 0.1, Window: 5, Count: 6}},
	} {
		if _, _, err := ood.FitGaussian(c.log, c.options); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("want an error with %q, got %v", c.want, err)
		}
	}
}

func TestValidateNamesTheDamageToAGaussianModel(t *testing.T) {
	for want, damage := range map[string]func(*numbers){
		"no signals":            func(g *numbers) { g.Signals = nil },
		"two signals named vx":  func(g *numbers) { g.Signals[1].Name = "vx" },
		"rate":                  func(g *numbers) { g.Rate = 0 },
		"threshold":             func(g *numbers) { g.Threshold = math.Inf(1) },
		"mean has 1 values":     func(g *numbers) { g.Gaussian.Mean = g.Gaussian.Mean[:1] },
		"not symmetric":         func(g *numbers) { g.Gaussian.Covariance[1] = 0.5 },
		"variance of wz":        func(g *numbers) { g.Gaussian.Covariance[3] = -1 },
		"not positive definite": func(g *numbers) { g.Gaussian.Covariance[1], g.Gaussian.Covariance[2] = 2, 2 },
	} {
		model := changed(unit(), damage)
		if err := model.Validate(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want an error with %q, got %v", want, err)
		}
	}
}
