package ood

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"
)

const legJoints = 6

func legSignals() (signals []Signal) {
	for _, kind := range []Kind{KindPosition, KindRate, KindEffort} {
		for j := range legJoints {
			signals = append(signals, Signal{Name: fmt.Sprint(kind, j), Kind: kind, Motion: kind == KindRate})
		}
	}
	return signals
}

// gait walks joints about angles far from zero. From the onset, one joint's motor has this share of its strength.
func gait(seed uint64, rate, seconds, stiffness, onset, strength float64) (run []Sample) {
	random := rand.New(rand.NewPCG(seed, 3))
	q, dq, stride := make([]float64, legJoints), make([]float64, legJoints), 0.0
	substeps := math.Ceil(1000 / rate)
	for k := range int(seconds * rate) {
		s := Sample{Time: float64(k) / rate, Values: make([]float64, 3*legJoints), Command: make([]float64, 3*legJoints)}
		if k%int(2*rate) == 0 {
			stride = 0.1 + 0.2*random.Float64()
		}
		for j := range legJoints {
			target, motor, torque := float64(j)-2.5+stride*math.Sin(9*s.Time+float64(j)), 1.0, 0.0
			if k == 0 {
				q[j] = target
			}
			if j == 0 && s.Time >= onset {
				motor = strength
			}
			for range int(substeps) {
				torque = stiffness*(target-q[j]) - 2*dq[j]
				dq[j] += (motor*torque - 4) / 0.05 / rate / substeps
				q[j] += dq[j] / rate / substeps
			}
			s.Command[j], s.Values[j] = target, q[j]+0.001*random.NormFloat64()
			s.Values[legJoints+j], s.Values[2*legJoints+j] = dq[j]+0.05*random.NormFloat64(), torque+0.2*random.NormFloat64()
		}
		s.Parameters = []float64{stiffness}
		run = append(run, s)
	}
	return run
}

func TestAGrossChangeOfAJointIsFlaggedWithinASecondAtAnyRate(t *testing.T) {
	t.Parallel()
	for _, rate := range []float64{50, 500, 1000} {
		model, _, err := FitDynamics(NewLog(legSignals(), gait(1, rate, 90, 60, math.Inf(1), 1)), DefaultDynamicsOptions())
		if err != nil || math.Abs(model.Info().Rate/rate-1) > 0.01 {
			t.Fatal(err, model.Info().Rate)
		}
		monitor, _ := NewMonitor(model, DefaultOptions())
		flagged, unfamiliar, run := math.Inf(1), 0, gait(2, rate, 32, 60, 30, 0.4)
		for _, s := range run {
			status := monitor.Step(s)
			if status.Fallback {
				flagged = min(flagged, s.Time)
			}
			if status.Unfamiliar {
				unfamiliar++
			}
			if math.Abs(status.Interval*rate-1) > 0.01 {
				t.Fatalf("%g Hz: a reading stands for %g s", rate, status.Interval)
			}
		}
		if flagged < 30 || flagged > 31 || unfamiliar > len(run)/20 {
			t.Errorf("%g Hz: flagged at %g s, with %d unfamiliar: %s", rate, flagged, unfamiliar, monitor.Status().Cause)
		}
	}
}

func TestAGroupIsTheMeanOfItsReadingsAndKeepsTheirMarks(t *testing.T) {
	g := newGroup(3, 1, 0)
	var passed []Sample
	for k := range 7 {
		s := Sample{Time: float64(k), Values: []float64{float64(k)}, Command: []float64{0.1}, Inhibited: k == 1}
		if g.add(&s) {
			passed = append(passed, s.Clone())
		}
	}
	for k, want := range []Sample{{Values: []float64{0}}, {Time: 3, Values: []float64{2}, Inhibited: true},
		{Time: 6, Values: []float64{5}}} {
		got := passed[k]
		if len(passed) != 3 || got.Time != want.Time || got.Values[0] != want.Values[0] || got.Command[0] != 0.1 ||
			got.Inhibited != want.Inhibited {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
}

func TestAFastRobotsEstimatesAllocateNothingAndSurviveACheckpoint(t *testing.T) {
	var runs [][]Sample
	for k := range 24 {
		runs = append(runs, gait(uint64(k), 200, 12, 40+2*float64(k), math.Inf(1), 1))
	}
	log := NewLog(legSignals(), runs...)
	log.Parameters = []string{"stiffness"}
	model, _, err := FitDynamics(log, DefaultDynamicsOptions())
	if err != nil {
		t.Fatal(err)
	}
	monitor, _ := NewMonitor(model, DefaultOptions())
	run, next := gait(99, 200, 40, 70, math.Inf(1), 1), 0
	allocations := testing.AllocsPerRun(1, func() {
		for range 3001 {
			monitor.Step(run[next])
			next++
		}
	})
	resumed, last := monitor.Fresh(), run[next-1]
	last.Checkpoint = model.EncodeCheckpoint(monitor.AppendCheckpoint(nil))
	for _, s := range run[next-400 : next-1] {
		resumed.Step(s)
	}
	resumed.Step(last)
	for _, s := range run[next:] {
		monitor.Step(s)
		resumed.Step(s)
	}
	got, again := monitor.Status().Estimates[0], resumed.Status().Estimates[0]
	if allocations > 0 || !(got.Low < 70 && got.High > 70 && math.Abs(got.Value-70) < 10) ||
		math.Abs(again.Value-got.Value) > 1e-6 {
		t.Errorf("%g allocations, and the estimates %+v and %+v", allocations, got, again)
	}
}
