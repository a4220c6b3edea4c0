package bridge

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/ood-monitor/ood_monitor/internal/core/msgs"
	"github.com/ood-monitor/ood_monitor/internal/lab/sim"
	"github.com/ood-monitor/ood_monitor/internal/lab/toy"
	"github.com/ood-monitor/ood_monitor/internal/robot/monitor"
	"github.com/ood-monitor/ood_monitor/internal/robot/mux"
	"github.com/ood-monitor/ood_monitor/internal/ros"
	"github.com/ood-monitor/ood_monitor/internal/testkit/nodetest"
	"github.com/ood-monitor/ood_monitor/ood"
	"github.com/ood-monitor/ood_monitor/ood/modelfile"
)

// fitted is a model of the nominal robot, and its file.
type fitted struct {
	model ood.Model
	path  string
}

func fit(t *testing.T, method string) fitted {
	t.Helper()
	log := toy.NewRobot(toy.Nominal(), 0).Trial(toy.Tight(),
		nil).Log(run(t, toy.Nominal(), toy.Tight(), 100, ood.Model{}, 50))
	f := fitted{path: filepath.Join(t.TempDir(), "model.yaml")}
	var err error
	if method == ood.MethodGaussian {
		f.model, _, err = ood.FitGaussian(log, ood.DefaultGaussianOptions())
	} else {
		f.model, _, err = ood.FitDynamics(log, ood.DefaultDynamicsOptions())
	}
	must(t, err)
	must(t, modelfile.Write(f.path, modelfile.File{Model: f.model, Fitted: time.Now()}))
	return f
}

// run records what the toy robot does offline.
func run(t *testing.T, world toy.World, policy toy.Policy, seed uint64, model ood.Model, episodes int) []sim.Episode {
	t.Helper()
	trial := toy.NewRobot(world, seed).Trial(policy, nil)
	trial.Model, trial.Record = model, true
	result, err := trial.Run(episodes)
	must(t, err)
	return result
}

func save(t *testing.T, path string, encode func(io.Writer) error) {
	t.Helper()
	var text bytes.Buffer
	must(t, encode(&text))
	must(t, os.WriteFile(path, text.Bytes(), 0o644))
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// rig is a graph, and what an onlooker hears there.
type rig struct {
	*nodetest.Bench
	odom            *nodetest.Recording[msgs.Odometry]
	flags           *nodetest.Recording[msgs.Bool]
	modes, outcomes *nodetest.Recording[msgs.String]
}

func newRig(t *testing.T) *rig {
	b := nodetest.New(t)
	return &rig{
		Bench: b, odom: nodetest.Record[msgs.Odometry](b, "/odom"), flags: nodetest.Record[msgs.Bool](b, "/ood_monitor/fallback"),
		modes: nodetest.Record[msgs.String](b, "/ood_mux/mode"), outcomes: nodetest.Record[msgs.String](b, "/sim_bridge/outcome"),
	}
}

func parameters(settings ...string) []string {
	args := []string{"--ros-args"}
	for _, setting := range settings {
		args = append(args, "-p", setting)
	}
	return args
}

func (r *rig) bridge(settings ...string) *nodetest.Process {
	return r.Start(Program(), parameters(settings...)...)
}

func (r *rig) mux(settings ...string) *nodetest.Process {
	return r.Start(mux.Program(),
		append([]string{"--params-file", "../../../config/simulation.yaml"}, parameters(settings...)...)...)
}

func (f fitted) args(settings ...string) []string {
	return append(parameters(append(settings, "state_file:=''")...), "--params-file", f.path)
}

func (r *rig) monitor(f fitted, settings ...string) *nodetest.Process {
	return r.Start(monitor.Program(), f.args(settings...)...)
}

// flag stands in for a monitor whose flag is up.
func (r *rig) flag() {
	r.Start(ros.Program{Name: "ood_monitor", Setup: func(n *ros.Node) error {
		flag := ros.Advertise[msgs.Bool](n, "~/fallback", ros.Reliable(1))
		n.Every(100*time.Millisecond, func() { flag.Publish(&msgs.Bool{Data: true}) })
		return nil
	}})
}

// alone starts the robot with its policy wired straight to the wheels.
func (r *rig) alone(settings ...string) *nodetest.Process {
	args := parameters(append(settings, "start_timeout:=0")...)
	return r.Start(Program(), append(args, "-r", "cmd_vel_policy:=cmd_vel")...)
}

// until runs the graph until a condition holds.
func (r *rig) until(what string, holds func() bool) {
	r.T.Helper()
	for deadline := r.Now() + 10*time.Minute; !holds(); r.Advance(time.Millisecond) {
		if r.Now() > deadline {
			r.T.Fatalf("gave up waiting for %s", what)
		}
	}
}

func (r *rig) finish(episodes int) {
	r.T.Helper()
	r.until("the outcomes", func() bool { return len(r.outcomes.Messages) >= episodes })
}

func moving(m msgs.Odometry) bool { return m.Twist.Twist.Linear != msgs.Vector3{} }

func (r *rig) underWay() bool { return len(r.odom.Messages) > 0 && moving(r.odom.Last()) }

// raised reports whether a flag has gone up since the recording was last taken.
func (r *rig) raised() bool { return slices.Contains(r.flags.Messages, msgs.Bool{Data: true}) }

// drove checks that the episodes took place reading for reading.
func (r *rig) drove(want []sim.Episode) {
	r.T.Helper()
	heard := r.odom.Messages
	for number, episode := range want {
		for step, sample := range episode.Samples {
			reading := msgs.Vector3{X: sample.Values[0], Y: sample.Values[1]}
			at := slices.IndexFunc(heard, func(m msgs.Odometry) bool { return m.Twist.Twist.Linear == reading })
			if at < 0 || at > 0 && step > 0 {
				r.T.Fatalf("episode %d parts from the simulator's at step %d", number, step)
			}
			heard = heard[at+1:]
		}
		if got := r.outcomes.Messages[number].Data; got != episode.Outcome.String() {
			r.T.Errorf("episode %d: reported %s, want %s", number, got, episode.Outcome)
		}
	}
}

// overtaken is a monitor's transport at its worst: each command is held up until
// the mux sends another, or the next reading has got in first.
type overtaken struct {
	ros.Transport
	release func()
}

func (o *overtaken) Subscribe(e ros.Endpoint, handle func([]byte)) error {
	return o.Transport.Subscribe(e, func(payload []byte) {
		if e.Name != "/cmd_vel" {
			handle(payload)
		}
		if o.release != nil {
			o.release()
			o.release = nil
		}
		if e.Name == "/cmd_vel" {
			held := slices.Clone(payload)
			o.release = func() { handle(held) }
		}
	})
}

const toyPeriod = time.Duration(toy.Period * float64(time.Second))
