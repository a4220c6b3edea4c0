package fleet

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"sync"
	"testing"

	"github.com/ood-monitor/ood_monitor/internal/desk/replay"
	"github.com/ood-monitor/ood_monitor/ood"
)

// body is how a simulated robot responds, as factors on the design's.
type body struct{ speed, turn, current, shake float64 }

// born returns a robot whose gains are 1% off, and whose current is 4% off.
func born(rng *rand.Rand) body {
	return body{1, 1, 1, 1}.varied(rng, 1)
}

func (b body) varied(rng *rand.Rand, size float64) body {
	vary := func(x, deviation float64) float64 { return x * (1 + size*deviation*rng.NormFloat64()) }
	return body{vary(b.speed, 0.01), vary(b.turn, 0.01), vary(b.current, 0.04), vary(b.shake, 0.1)}
}

// drive returns a day's log of 30 s at 10 Hz. Days differ 15% as much as
// robots do, and a load takes 60% more current.
func (b body) drive(rng *rand.Rand, mode string) []ood.Sample {
	const readings = 300
	if b = b.varied(rng, 0.15); mode == "loaded" {
		b.current *= 1.6
	}
	run := make([]ood.Sample, readings)
	var v, w float64
	command := []float64{0, 0, 0}
	for k := range run {
		if k%25 == 5 {
			command = []float64{0.2 + 0.8*rng.Float64(), 2*rng.Float64() - 1, 0}
		}
		v, w = v+0.4*(command[0]-v), w+0.4*(command[1]-w)
		current := b.current * (1 + 2*v + 0.5*math.Abs(w))
		run[k] = ood.Sample{Time: float64(k) / 10, Command: command, Values: []float64{
			b.speed*v + 0.01*b.shake*rng.NormFloat64(), b.turn*w + 0.02*rng.NormFloat64(), current + 0.1*rng.NormFloat64(),
		}}
	}
	return run
}

var modes = []string{"empty", "loaded"}

// fleetModel is fitted to a day of each of forty healthy robots.
var fleetModel = sync.OnceValues(func() (ood.Model, error) {
	rng := rand.New(rand.NewPCG(0, 0))
	signals := append(ood.Velocities("vx", "wz"), ood.Signal{Name: "current", Unit: "A", Kind: ood.KindEffort})
	var runs [][]ood.Sample
	for i := range 40 {
		run := born(rng).drive(rng, modes[i%2])
		for k := range run {
			run[k].Mode = modes[i%2]
		}
		runs = append(runs, run)
	}
	model, _, err := ood.FitDynamics(ood.NewLog(signals, runs...), ood.DefaultDynamicsOptions())
	return model, err
})

// life says how robot i, born as b, is on a day.
type life func(i, day int, b body) body

func healthy(_, _ int, b body) body { return b }

// simulate reads a log a day of each robot, which is loaded on random days and does
// not say so. The same seed and robot give the same days, however many there are.
func simulate(t testing.TB, seed uint64, robots, days int, life life) []Robot {
	t.Helper()
	model, err := fleetModel()
	if err != nil {
		t.Fatal(err)
	}
	fleet := make([]Robot, robots)
	for i := range fleet {
		rng := rand.New(rand.NewPCG(seed, uint64(i)+1))
		birth := born(rng)
		fleet[i].Name = fmt.Sprint("robot", i)
		for day := range days {
			fleet[i].Logs = append(fleet[i].Logs, Log{Path: strconv.Itoa(day)})
		}
		fleet[i].Read(model.Info(), func(path string, sink replay.Sink) error {
			day, _ := strconv.Atoi(path)
			run := life(i, day, birth).drive(rng, modes[rng.IntN(2)])
			return replay.New(model, ood.DefaultOptions(), sink).Streams(ood.NewStream(path, run))
		})
	}
	return fleet
}

func ranked(t testing.TB, robots []Robot) Result {
	t.Helper()
	model, err := fleetModel()
	if err != nil {
		t.Fatal(err)
	}
	result, err := Rank(model.Info(), robots)
	if err != nil {
		t.Fatal(err)
	}
	return result
}
