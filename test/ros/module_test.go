package ros

import (
	"os"
	"os/exec"
	"strings"
	"testing"
)

// This is what can be checked of the rclgo module on a machine without ROS 2.
func TestRclgoModuleListsWhatTheNodesImport(t *testing.T) {
	list := exec.Command("go", "list", "-deps", "-f", "{{with .Module}}{{if not .Main}}{{.Path}} {{.Version}}{{end}}{{end}}",
		"./internal/robot/monitor", "./internal/robot/mux", "./internal/lab/bridge")
	list.Dir, list.Env, list.Stderr = "../..", append(os.Environ(), "GOWORK=off"), os.Stderr
	modules, err := list.Output()
	if err != nil || len(modules) == 0 {
		t.Fatalf("go list found no modules: %v", err)
	}
	for _, file := range []string{"go.mod", "go.sum"} {
		text, err := os.ReadFile("../../rclgo/" + file)
		if err != nil {
			t.Fatal(err)
		}
		for module := range strings.Lines(string(modules)) {
			if module = strings.TrimSpace(module); !strings.Contains(string(text), module+" ") {
				t.Fatalf("rclgo/%s lacks %s; run `go mod tidy` in rclgo/", file, module)
			}
		}
	}
}
