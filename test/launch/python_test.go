// Package launch tests the parts of launch/ that need no ROS.
package launch

import (
	"os/exec"
	"strings"
	"testing"
)

// systemPython is the one that has Debian's python3-yaml, whatever comes first in PATH.
const systemPython = "/usr/bin/python3"

// python runs a script beside the launch files, and returns all that it printed.
func python(t *testing.T, script string, args ...string) (string, error) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), systemPython, append([]string{"-B", "-c", script}, args...)...)
	cmd.Dir = "../../launch"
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
