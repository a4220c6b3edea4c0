//go:build ros2

package ros

import (
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/ood-monitor/ood_monitor/internal/core/msgs"
	"github.com/ood-monitor/ood_monitor/internal/testkit/shareddata"
	"github.com/ood-monitor/ood_monitor/test/stack"
)

// The commands are those of steps 2 and 4 in docs/tutorial.md. The robot takes a
// TwistStamped, which is not what Jazzy's Nav2 speaks by default.
func TestTutorialsShadowStepIsQuietOnTheBagThatWasFitted(t *testing.T) {
	need(t, "ros2bag", "rosbag2_storage_mcap")
	const odomMessages = 1254
	bag := shareddata.Path(t, "bags", "mcap_tb3_jazzy", "rosbag2_2026_02_02-14_33_55")
	s := newShell(t, build(t, "auto"), usualRMW(t))
	model := filepath.Join(s.home, "model.yaml")
	s.ros2("run", "ood_monitor", "oodctl", "fit", bag, "--signal", "auto", "-o", model)
	launch := s.launch("robot", "model:="+model, "stack:=nav2", "shadow:=true")
	launch.AwaitOutput("monitoring")
	recording := record(s, "/ood_monitor")

	// The bag lasts 63 s, which is longer than one wait.
	player := s.start("bag", "play", bag, "--disable-keyboard-controls", "--delay", "3")
	scores := s.speedometer("/ood_monitor/score", "std_msgs/msg/Float64", "data")
	stack.Await(t, "half of the bag", func() bool { return len(scores.readings()) > odomMessages/2 })
	player.Succeed()
	_, statuses := recording.stop()
	s.interrupt(launch)

	lacks(t, launch.Output(), "alarm:", "type mismatch")
	if last := statuses[len(statuses)-1]; last.Alarms != 0 {
		t.Errorf("%d alarms", last.Alarms)
	}
	// Silence would prove nothing from a monitor that could not see.
	normal := func(status msgs.Status) bool { return status.State == "normal" }
	first := slices.IndexFunc(statuses, normal)
	if first < 0 {
		t.Fatal("the monitor was never normal")
	}
	end := len(statuses)
	for !normal(statuses[end-1]) {
		end--
	}
	watched := statuses[end-1].Header.Stamp.Duration() - statuses[first].Header.Stamp.Duration()
	t.Logf("normal for %v", watched)
	if watched < 55*time.Second {
		t.Error("want nearly all of the bag")
	}
	for _, status := range statuses[first:end] {
		if !normal(status) {
			t.Fatalf("while the bag played, the state was %s: %s", status.State, status.Cause)
		}
	}
}
