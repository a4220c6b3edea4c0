package main

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/rs/zerolog"

	"github.com/ood-monitor/ood_monitor/internal/desk/logs"
	"github.com/ood-monitor/ood_monitor/internal/robot/monitor/journal"
	"github.com/ood-monitor/ood_monitor/ood"
	"github.com/ood-monitor/ood_monitor/ood/modelfile"

	"github.com/ood-monitor/ood_monitor/internal/core/msgs"
	"github.com/ood-monitor/ood_monitor/internal/testkit/bagtest"
)

// recordDrive returns a bag of a differential drive at 10 Hz. Its speed loops hide
// a load on the wheels from all but their efforts.
func recordDrive(t *testing.T, seed uint64, seconds int, left, right float64) []byte {
	t.Helper()
	rng := rand.New(rand.NewPCG(seed, 1))
	noisy := func(value, deviation float64) float64 { return value + deviation*rng.NormFloat64() }
	var messages []bagtest.Message
	var v, w, wantV, wantW float64
	for k := range 10 * seconds {
		at := 100*time.Second + time.Duration(k)*100*time.Millisecond
		v, w = v+0.4*(wantV-v), w+0.4*(wantW-w)
		if k%25 == 0 {
			wantV, wantW = rng.Float64(), 2*rng.Float64()-1
		}
		header := msgs.Header{Stamp: msgs.TimeAt(at), FrameID: "base_link"}
		messages = append(messages,
			bagtest.Record("/imu", at, &msgs.Imu{Header: header, AngularVelocity: msgs.Vector3{Z: noisy(w, 0.01)}}),
			bagtest.Record("/joint_states", at, &msgs.JointState{
				Header: header, Name: []string{"left_wheel", "right_wheel"},
				Effort: []float64{noisy(left*(1+2*v-w/2), 0.1), noisy(right*(1+2*v+w/2), 0.1)},
			}),
			bagtest.Odometry("/odom", at, noisy(v, 0.01), noisy(w, 0.02)),
			bagtest.Twist("/cmd_vel", at+time.Millisecond, wantV, wantW))
	}
	return bagtest.MCAP(t, bagtest.Layout{PerChunk: 1000}, messages)
}

// keepJournal writes the journal of a monitor that watched a bag. Its writer has room for 8 s.
func keepJournal(t *testing.T, directory, bag string) {
	t.Helper()
	model, err := modelfile.Read(fitTo(t, "monday", "--signal", "auto"))
	if err != nil {
		t.Fatal(err)
	}
	layout := &journal.Layout{Signals: ood.Names(model.Model.Info().Signals), Rate: 10}
	layout.Commands = append([]string{"vx", "wz"}, make([]string, len(layout.Signals)-2)...)
	writer := journal.New(directory, 1e6, layout, zerolog.Nop())
	err = logs.Stream([]string{bag}, model.Layout, logs.DefaultOptions(), func(r *logs.Reading) error {
		writer.Add(&r.Sample, &ood.Status{State: ood.StateNormal, Driving: true}, time.Unix(0, 0))
		return nil
	})
	if writer.Close(); err != nil {
		t.Fatal(err)
	}
}

func TestTutorialsCommandsRun(t *testing.T) {
	followPage(t, "tutorial.md", func() {
		for path, bag := range map[string][]byte{
			"monday/monday_0.mcap":       recordDrive(t, 1, 150, 1, 1),
			"tuesday/tuesday_0.mcap":     recordDrive(t, 2, 150, 1.01, 1.02),
			"wednesday/wednesday_0.mcap": recordDrive(t, 3, 60, 0.99, 1.01),
			"brake/brake_0.mcap":         recordDrive(t, 4, 60, 2, 1),
			"alarm.mcap":                 recordDrive(t, 5, 40, 1.15, 1.15),
		} {
			if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
				t.Fatal(err)
			}
			bagtest.SaveIn(t, ".", path, bag)
		}
		keepJournal(t, "ood_monitor.journal", bagtest.SaveIn(t, t.TempDir(), "shadow.mcap", recordDrive(t, 6, 7, 1, 1)))
	})
}
