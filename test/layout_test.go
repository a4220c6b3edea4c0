package test

import (
	"os/exec"
	"strings"
	"testing"
)

// The robot's programs hold none of the desk's or the lab's code, and the core none of theirs.
func TestImportsPointTowardsTheCore(t *testing.T) {
	const module = "github.com/ood-monitor/ood_monitor/"
	for from, forbidden := range map[string][]string{
		"ood/...":            {"robot", "desk", "lab", "testkit"},
		"internal/core/...":  {"ros", "robot", "desk", "lab", "testkit"},
		"internal/robot/...": {"desk", "lab", "testkit"},
		"internal/desk/...":  {"robot", "lab", "testkit"},
	} {
		imports, err := exec.Command("go", "list", "-deps", module+from).Output()
		if err != nil {
			t.Fatal(err)
		}
		for _, layer := range forbidden {
			if strings.Contains(string(imports), module+"internal/"+layer+"/") {
				t.Errorf("%s imports from internal/%s", from, layer)
			}
		}
	}
}
