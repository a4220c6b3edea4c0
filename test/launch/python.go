// Package launch runs, for tests, the parts of launch/ that need no ROS.
package launch

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ood-monitor/ood_monitor/internal/testkit/shareddata"
)

// systemPython is the one that has Debian's python3-yaml, whatever comes first in PATH.
const systemPython = "/usr/bin/python3"

// python runs a script that may import from launch/, and returns all that it printed.
func python(t *testing.T, script string, args ...string) (string, error) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), systemPython, append([]string{"-B", "-c", script}, args...)...)
	cmd.Env = append(cmd.Environ(), "PYTHONPATH="+filepath.Join(shareddata.Checkout, "launch"))
	output, err := cmd.CombinedOutput()
	if cmd.ProcessState == nil || strings.Contains(string(output), "No module named 'yaml'") {
		t.Skip("python3-yaml is not installed; `make test` installs it")
	}
	return strings.TrimSpace(string(output)), err
}

func mustPython(t *testing.T, script string, args ...string) string {
	t.Helper()
	output, err := python(t, script, args...)
	if err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return output
}

const planScript = `
import collections, sys
from ood_plan import Plan
args = collections.defaultdict(str, (word.split(':=') for word in sys.argv[2:]))
print(*Plan(args, sys.argv[1], 'jazzy').check_arguments())`

// Check returns the command line that robot.launch.py gives ood_check on Jazzy, in a full
// namespace. It holds the command lines of the monitor and, after --mux, of the mux.
func Check(t *testing.T, namespace string, arguments ...string) string {
	t.Helper()
	return mustPython(t, planScript, append([]string{namespace}, arguments...)...)
}

// RecordedModel returns a file with the toy's model, as if from a bag with that command.
func RecordedModel(t *testing.T, topic, commandType string) string {
	t.Helper()
	toy, err := os.ReadFile(filepath.Join(shareddata.Checkout, "config", "toy_model.yaml"))
	if err != nil {
		t.Fatal(err)
	}
	text := strings.NewReplacer(
		`model.command_topic: ""`, "model.command_topic: "+topic,
		`model.command_type: ""`, "model.command_type: "+commandType,
	).Replace(string(toy))
	file := filepath.Join(t.TempDir(), "model.yaml")
	if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return file
}
