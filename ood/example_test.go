package ood_test

import (
	"fmt"
	"log"
	"math/rand/v2"

	"github.com/ood-monitor/ood_monitor/ood"
)

func Example() {
	// drive simulates a robot that reaches a share of each command, at 20 readings a second.
	random := rand.New(rand.NewPCG(1, 2))
	var now, command, speed float64
	drive := func(seconds int, share float64) (samples []ood.Sample) {
		for k := range 20 * seconds {
			if k%50 == 0 {
				command = random.Float64()
			}
			now += 0.05
			speed += 0.3 * (share*command - speed)
			reading := speed + 0.01*random.NormFloat64()
			samples = append(samples, ood.Sample{Time: now, Values: []float64{reading}, Command: []float64{command}})
		}
		return samples
	}

	model, _, err := ood.FitDynamics(ood.NewLog(ood.Velocities("vx"), drive(300, 1)), ood.DefaultDynamicsOptions())
	if err != nil {
		log.Fatal(err)
	}
	monitor, err := ood.NewMonitor(model, ood.DefaultOptions())
	if err != nil {
		log.Fatal(err)
	}
	for _, share := range []float64{1, 0.7} { // onto a carpet
		for _, sample := range drive(30, share) {
			monitor.Step(sample)
		}
		fmt.Println(monitor.Status().State, monitor.Status().Fallback)
	}
	// Output:
	// normal false
	// alarm true
}
