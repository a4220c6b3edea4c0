package modelfile_test

import (
	"fmt"
	"log"

	"github.com/ood-monitor/ood_monitor/ood"
	"github.com/ood-monitor/ood_monitor/ood/modelfile"
)

// A program opens a model that `oodctl fit` wrote, and scores its own samples.
func ExampleRead() {
	file, err := modelfile.Read("testdata/v2_gaussian.yaml")
	if err != nil {
		log.Fatal(err)
	}
	for _, signal := range file.Model.Info().Signals[:2] {
		fmt.Println(signal.Name, "in", signal.Unit)
	}
	monitor, err := ood.NewMonitor(file.Model, ood.DefaultOptions())
	if err != nil {
		log.Fatal(err)
	}
	status := monitor.Step(ood.Sample{Values: []float64{1.0 / 3, 2}})
	fmt.Printf("score %.1f\n", status.Score)
	// Output:
	// vx in m/s
	// current in A
	// score 2.0
}
