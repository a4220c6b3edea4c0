//go:build mujoco

package main

import (
	"flag"
	"math"
	"testing"
)

var everyChange = flag.Bool("every-change", false, "compare the neural policy's warnings on every change, in full")

func TestRetrainingPageClosesTheLoop(t *testing.T) {
	deployQuietly(t, 1, followPage(t, "retraining.md")...)

	t.Run("the dynamics warn before the policy's uncertainty does", func(t *testing.T) {
		flags := []string{"neural", "compare", "neural.yaml"}
		if !*everyChange {
			flags = append(flags, "--world", "nominal,delay", "--episodes", "5")
		}
		covered := map[string]float64{"nominal": 0.8, "weak_motor": 0.63}
		for _, h := range succeedJSON[[]heat](t, flags...) {
			if want, stated := covered[h.World]; stated && math.Abs(h.Calibration.Covered-want) > 0.05 {
				t.Errorf("%s: %+v", h.World, h.Calibration)
			}
			if h.Uncertainty.First > 0 || h.World == "nominal" && h.Dynamics.Alarms > 0 || h.World == "delay" && h.Dynamics.Alarms < h.Episodes.Episodes {
				t.Errorf("%s: the dynamics %+v, the uncertainty %+v", h.World, h.Dynamics, h.Uncertainty)
			}
		}
	})
}
