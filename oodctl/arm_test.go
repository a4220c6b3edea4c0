package main

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ood-monitor/ood_monitor/internal/core/msgs"
	"github.com/ood-monitor/ood_monitor/internal/desk/report"
	"github.com/ood-monitor/ood_monitor/internal/testkit/bagtest"
	"github.com/ood-monitor/ood_monitor/ood"
	"github.com/ood-monitor/ood_monitor/ood/modelfile"
)

const armRate = 20

// arm is a simulated robot of two joints. Its fields are the ways in which real ones are recorded.
type arm struct {
	seed    uint64
	seconds float64
	// goals makes the commands positions, which are sent only while the arm moves.
	goals bool
	// The arm rests, or its elbow is jammed, from these seconds on. Zero is never.
	restsFrom, jamsFrom float64
	// blank sends NaN for a command of zero.
	blank bool
	// edit changes each reading, and may return other publishers' messages.
	edit func(at time.Duration, m *msgs.JointState) []*msgs.JointState
}

func numbersOn(topic string, at time.Duration, values []float64) bagtest.Message {
	payload := binary.LittleEndian.AppendUint64([]byte{0, 1, 0, 0}, uint64(len(values)))
	payload, _ = binary.Append(payload, binary.LittleEndian, values)
	return bagtest.Message{
		Topic: topic, Type: "std_msgs/msg/Float64MultiArray", Definition: "float64[] data", Time: at, Payload: payload,
	}
}

func (a arm) messages() (messages []bagtest.Message) {
	random := rand.New(rand.NewPCG(a.seed, 5))
	wanted, speed, position := make([]float64, 2), make([]float64, 2), []float64{1, -1}
	for k := range int(a.seconds * armRate) {
		second, at := float64(k)/armRate, time.Hour+time.Duration(k)*time.Second/armRate
		if k%40 == 0 {
			wanted = []float64{2*random.Float64() - 1, 2*random.Float64() - 1}
			if k%200 == 160 {
				wanted = make([]float64, 2)
			}
		}
		if a.restsFrom > 0 && second >= a.restsFrom {
			clear(wanted)
		}
		command := slices.Clone(wanted)
		m := &msgs.JointState{Header: msgs.Header{Stamp: msgs.TimeAt(at)}, Name: []string{"shoulder", "elbow"}}
		for i := range speed {
			target := wanted[i]
			if a.goals {
				command[i] = []float64{1, -1}[i] + wanted[i]
				target = 2 * (command[i] - position[i])
			}
			if a.blank && command[i] == 0 {
				command[i] = math.NaN()
			}
			if i == 1 && a.jamsFrom > 0 && second >= a.jamsFrom {
				target *= 0.3
			}
			change := 0.4 * (target - speed[i])
			speed[i] += change
			position[i] += speed[i] / armRate
			m.Position = append(m.Position, position[i])
			m.Velocity = append(m.Velocity, speed[i]+0.01*random.NormFloat64())
			m.Effort = append(m.Effort, 5*change+speed[i]+0.03*random.NormFloat64())
		}
		if !a.goals {
			messages = append(messages, numbersOn("/velocity_controller/commands", at-10*time.Millisecond, command))
		} else if k%40 == 0 {
			messages = append(messages, numbersOn("/position_controller/commands", at-10*time.Millisecond, command))
		}
		var others []*msgs.JointState
		if a.edit != nil {
			others = a.edit(at, m)
		}
		for _, state := range append(others, m) {
			messages = append(messages, bagtest.Record("/joint_states", at, state))
		}
	}
	return messages
}

func (a arm) bag(t *testing.T) string {
	t.Helper()
	return bagtest.Save(t, "arm.mcap", bagtest.MCAP(t, bagtest.Layout{PerChunk: 500}, a.messages()))
}

// gripper is a second publisher, whose clock is behind.
func gripper(at time.Duration, _ *msgs.JointState) []*msgs.JointState {
	stamp := msgs.Header{Stamp: msgs.TimeAt(at - 70*time.Millisecond)}
	return []*msgs.JointState{{Header: stamp, Name: []string{"finger"}, Position: []float64{0.02}}}
}

func expectQuiet(t *testing.T, run report.Run, seconds float64) {
	t.Helper()
	if run.Fallback > 0 || len(run.Faults) > 0 || math.Abs(run.Duration-seconds) > 0.2 {
		t.Errorf("want %g quiet seconds, got %+v", seconds, run)
	}
}

func TestAHealthyArmIsQuietHoweverItIsRecorded(t *testing.T) {
	t.Parallel()
	noSeconds := func(_ time.Duration, m *msgs.JointState) []*msgs.JointState {
		m.Header.Stamp.Sec = 0
		return nil
	}
	for name, c := range map[string]struct{ train, test arm }{
		"it rests":                    {arm{}, arm{restsFrom: 5}},
		"it holds a position":         {arm{goals: true}, arm{goals: true, restsFrom: 10}},
		"a gripper shares its topic":  {arm{edit: gripper}, arm{edit: gripper}},
		"a gripper is added later":    {arm{}, arm{edit: gripper}},
		"its stamps have no seconds":  {arm{edit: noSeconds}, arm{edit: noSeconds}},
		"NaN means that it is untold": {arm{blank: true}, arm{blank: true}},
	} {
		t.Run(name, func(t *testing.T) {
			c.train.seconds, c.test.seconds, c.test.seed = 120, 40, 1
			path := fitTo(t, c.train.bag(t), "--signal", "auto")
			model, err := modelfile.Read(path)
			if info := model.Model.Info(); err != nil || !info.NeedsCommands || info.Samples > 120*armRate {
				t.Fatalf("%+v, %v", info, err)
			}
			expectQuiet(t, scoreAgainst(t, path, c.test.bag(t)).Runs[0], 40)
			c.test.restsFrom, c.test.jamsFrom = 0, 20
			run := scoreAgainst(t, path, c.test.bag(t)).Runs[0]
			if len(run.Events) == 0 || run.Events[0].Start < 20 || !strings.HasPrefix(run.Events[0].Cause, "elbow") {
				t.Errorf("a jammed elbow gave %+v", run)
			}
		})
	}
}

func TestACommandIsPairedWithTheSignalThatAutoNamesAlike(t *testing.T) {
	t.Parallel()
	path := fitTo(t, arm{seconds: 60}.bag(t),
		"--signal", "auto", "--command", "elbow_velocity=/velocity_controller/commands:data[1]")
	model, err := modelfile.Read(path)
	if err != nil {
		t.Fatal(err)
	}
	if info := model.Model.Info(); info.Index("elbow_velocity") < 0 || len(info.Controls) > 0 || !info.NeedsCommands {
		t.Errorf("got %v and the controls %v", ood.Names(info.Signals), info.Controls)
	}
}

func TestAnEffortThatWrapsIsNamed(t *testing.T) {
	t.Parallel()
	unsigned := func(_ time.Duration, m *msgs.JointState) []*msgs.JointState {
		m.Effort[0] = float64(uint16(int16(100*m.Effort[0]))) / 100
		return nil
	}
	got := succeed(t, "fit", arm{seconds: 60, edit: unsigned}.bag(t), "--signal", "auto", "-o", t.TempDir()+"/m.yaml")
	if !strings.Contains(got.stderr, "shoulder_effort wraps") {
		t.Error(got.stderr)
	}
}

func TestOdometryThatStaysAtZeroIsNamed(t *testing.T) {
	var messages []bagtest.Message
	for k := range 600 {
		at := time.Hour + time.Duration(k)*50*time.Millisecond
		messages = append(messages, bagtest.Twist("/cmd_vel", at, float64(k/50%3), 0), bagtest.Odometry("/odom", at, 0, 0))
	}
	bag := bagtest.Save(t, "dead.mcap", bagtest.MCAP(t, bagtest.Layout{}, messages))
	if got := oodctl("fit", bag, "-o", t.TempDir()+"/m.yaml"); !strings.Contains(got.stderr, "the readings never move") {
		t.Errorf("got %+v", got)
	}
}

// Each export is of one bag, in which a second publisher's joint takes the first place in every other message.
func TestAJointsExportScoresAsItsBag(t *testing.T) {
	t.Parallel()
	var states []msgs.JointState
	recorded := arm{seconds: 60, jamsFrom: 55, edit: func(_ time.Duration, m *msgs.JointState) []*msgs.JointState {
		other := msgs.JointState{Header: m.Header, Name: []string{"pan", "tilt"}, Effort: []float64{50, 60}}
		states = append(states, other, *m)
		return []*msgs.JointState{&other}
	}}
	bag := recorded.bag(t)
	model := fitTo(t, bag, "--method", "gaussian", "--end", "50",
		"--signal", "a=/joint_states:effort[shoulder]", "--signal", "b=/joint_states:effort[elbow]")
	want := scoreAgainst(t, model, bag).Runs[0]
	for name, export := range map[string]struct {
		header string
		row    func(m msgs.JointState, at time.Duration) string
	}{
		"joint_states.csv": {
			"%time,field.header.stamp,field.name0,field.name1,field.effort0,field.effort1",
			func(m msgs.JointState, at time.Duration) string {
				return fmt.Sprintf("%d,%[1]d,%s,%s,%v,%v", at, m.Name[0], m.Name[1], m.Effort[0], m.Effort[1])
			},
		},
		"plotjuggler.csv": {
			"__time,/joint_states/shoulder/effort,/joint_states/elbow/effort,/joint_states/pan/effort",
			func(m msgs.JointState, at time.Duration) string {
				if m.Name[0] == "pan" {
					return fmt.Sprintf("%v,,,%v", at.Seconds(), m.Effort[0])
				}
				return fmt.Sprintf("%v,%v,%v,", at.Seconds(), m.Effort[0], m.Effort[1])
			},
		},
	} {
		rows := []string{export.header}
		for _, m := range states {
			rows = append(rows, export.row(m, m.Header.Stamp.Duration()))
		}
		got := scoreAgainst(t, model, bagtest.Save(t, name, []byte(strings.Join(rows, "\n")+"\n"))).Runs[0]
		if got.Samples != want.Samples || got.Exceeding != want.Exceeding || want.Exceeding == 0 || len(got.Faults) > 0 {
			t.Errorf("%s gave %+v, for %+v", name, got, want)
		}
	}
}

func TestTimesAreReadAsToolsWriteThem(t *testing.T) {
	t.Parallel()
	start := time.Date(2026, 3, 2, 3, 0, 0, 0, time.UTC)
	for name, c := range map[string]struct {
		header string
		time   func(time.Time) any
	}{
		"pandas":      {"", func(at time.Time) any { return at.Format("2006-01-02 15:04:05.000000") }},
		"zoned":       {"", func(at time.Time) any { return at.Format("2006-01-02 15:04:05.999999-07:00") }},
		"ISO":         {"", func(at time.Time) any { return at.Format(time.RFC3339Nano) }},
		"nanoseconds": {"", func(at time.Time) any { return at.UnixNano() }},
		"Foxglove": {"elapsed time,timestamp,topic,value", func(at time.Time) any {
			return fmt.Sprintf("%.3f,%.3f,/odom.twist.twist.linear.x", at.Sub(start).Seconds(), float64(at.UnixMilli())/1e3)
		}},
	} {
		rows := []string{cmp.Or(c.header, "time,vx")}
		for k := range 400 {
			rows = append(rows, fmt.Sprint(c.time(start.Add(time.Duration(k)*50*time.Millisecond)), ",", math.Sin(float64(k))))
		}
		model, err := modelfile.Read(fitTo(t, bagtest.Save(t, "log.csv", []byte(strings.Join(rows, "\n"))), "--method",
			"gaussian"))
		if err != nil || math.Abs(model.Model.Info().Rate-20) > 0.01 {
			t.Errorf("%s: %+v, %v", name, model.Model.Info(), err)
		}
	}
}
