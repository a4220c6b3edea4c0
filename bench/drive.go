package main

import (
	"path/filepath"
	"time"

	"github.com/ood-monitor/ood_monitor/internal/core/msgs"
	"github.com/ood-monitor/ood_monitor/internal/core/signal"
	"github.com/ood-monitor/ood_monitor/internal/lab/toy"
	"github.com/ood-monitor/ood_monitor/internal/ros"
	"github.com/ood-monitor/ood_monitor/ood"
	"github.com/ood-monitor/ood_monitor/ood/modelfile"
)

// trainingSteps is an hour of the toy robot's driving.
const trainingSteps = 14_400

// trainingDrive simulates the toy robot on its nominal floor, under random commands.
func trainingDrive() (ood.Log, []ood.Sample, error) {
	trial := toy.NewRobot(toy.Nominal(), 1).Trial(toy.Tight(), nil).Excited(4, trainingSteps, 1)
	trial.Record = true
	episodes, err := trial.Run(1)
	if err != nil {
		return ood.Log{}, nil, err
	}
	return trial.Log(episodes), episodes[0].Samples, nil
}

// writeModel fits the default detector, which is the costlier, and returns its file.
func writeModel(dir string, training ood.Log) (string, error) {
	model, _, err := ood.FitDynamics(training, ood.DefaultDynamicsOptions())
	if err != nil {
		return "", err
	}
	file := modelfile.File{Model: model, Fitted: time.Now()}
	file.Layout = signal.Layout{
		Readings: signal.Input{Topic: "/odom", Type: signal.Odometry},
		Command:  signal.Input{Topic: "/cmd_vel", Type: signal.Twist},
	}
	file.Layout.Signals, file.Layout.Commands = signal.Expand(file.Layout.Readings), signal.Expand(file.Layout.Command)
	file.Layout = file.Layout.For(model.Info())
	path := filepath.Join(dir, "model.yaml")
	return path, modelfile.Write(path, file)
}

// robot replays a drive on one namespace's odom and cmd_vel. The stamps keep the
// model's rate, however fast the messages go.
type robot struct {
	samples []ood.Sample
	sent    int

	odomTopic    *ros.Topic[*msgs.Odometry]
	commandTopic *ros.Topic[*msgs.Twist]
	odom         msgs.Odometry
	command      msgs.Twist
}

func newRobot(n *ros.Node, namespace string, samples []ood.Sample, depth int) *robot {
	return &robot{
		samples:      samples,
		odomTopic:    ros.Advertise[msgs.Odometry](n, namespace+"/odom", ros.Reliable(depth)),
		commandTopic: ros.Advertise[msgs.Twist](n, namespace+"/cmd_vel", ros.Reliable(depth)),
		odom:         msgs.Odometry{Header: msgs.Header{FrameID: "odom"}, ChildFrameID: "base_link"},
	}
}

func (r *robot) next() ood.Sample { return r.samples[r.sent%len(r.samples)] }

// sendCommand publishes the command that leads to the next reading.
func (r *robot) sendCommand() {
	r.command.Linear = msgs.Vector3{X: r.next().Command[0], Y: r.next().Command[1]}
	r.commandTopic.Publish(&r.command)
}

func (r *robot) sendReading() {
	r.odom.Twist.Twist.Linear = msgs.Vector3{X: r.next().Values[0], Y: r.next().Values[1]}
	r.sent++
	r.odom.Header.Stamp = msgs.TimeAt(time.Duration(r.sent) * time.Duration(toy.Period*float64(time.Second)))
	r.odomTopic.Publish(&r.odom)
}
