//go:build ros2

package ros

import (
	"fmt"
	"os"
	"regexp"
	"testing"

	"github.com/ood-monitor/ood_monitor/test/stack"
)

// With shared memory, about 2% of these faults silence the mux for up to 3 s. The
// localhost mode is the hard one, since there rmw_fastrtps asks for shared memory
// whatever the profile.
func TestFrozenMonitorNeverSilencesTheMux(t *testing.T) {
	s := newShell(t, build(t, "auto"), usualRMW(t))
	launch := s.launch("robot", "model:="+s.config("toy_model.yaml"))
	launch.AwaitOutput("monitoring")
	monitor := regexp.MustCompile(`ood_monitor_node-\d+\]: process started with pid \[(\d+)`).FindStringSubmatch(launch.Output())[1]
	mapped, err := os.ReadFile(fmt.Sprintf("/proc/%s/maps", monitor))
	must(t, err)
	lacks(t, string(mapped), "/dev/shm/fast")
	lacks(t, launch.Output(), "XMLPARSER", "PROFILES_FILE")

	faults := stack.Start(t, s.env, "python3", "testdata/freeze.py", monitor, "500")
	faults.Succeed()
	t.Log(faults.Output())
	contains(t, faults.Output(), "stalls: 0 of 501")
}
