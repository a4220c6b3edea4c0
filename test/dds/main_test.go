//go:build fastdds

package dds

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ood-monitor/ood_monitor/internal/robot/monitor/metrics"
)

const (
	monitorNode = "ood_monitor_node"
	muxNode     = "mux_node"
	bridgeNode  = "sim_bridge"

	// parallel is the default of -parallel. The tests mostly wait for time-outs.
	parallel = "5"
)

var nodesDir = flag.String("nodes", "", "test the three nodes in this directory, such as those that colcon built")

// workDir holds the programs and models that every test shares.
var workDir string

func TestMain(m *testing.M) {
	err := flag.Set("test.parallel", parallel)
	flag.Parse()
	status := 1
	if err = errors.Join(err, prepare()); err == nil {
		status = m.Run()
	} else {
		fmt.Fprintln(os.Stderr, err)
	}
	os.RemoveAll(workDir)
	os.Exit(status)
}

func prepare() (err error) {
	if workDir, err = os.MkdirTemp("", "ood-dds"); err != nil {
		return err
	}
	programs := []string{"oodctl"}
	if *nodesDir == "" {
		*nodesDir, programs = workDir, append(programs, monitorNode, muxNode, bridgeNode, metrics.Program)
	}
	tags, err := output(exec.Command("../../scripts/fastdds-tags"))
	if err != nil {
		return err
	}
	if err := build(workDir, strings.TrimSpace(string(tags)), programs...); err != nil {
		return err
	}
	if err := os.WriteFile(shared("puppet.csv"), puppetLog(), 0o644); err != nil {
		return err
	}
	for _, line := range []string{
		"simulate --world nominal --episodes 50 --seed 100 -o nominal.csv",
		"fit nominal.csv --method dynamics -o dynamics.yaml",
		"fit nominal.csv --method gaussian -o gaussian.yaml",
		"fit puppet.csv --method gaussian -o puppet.yaml",
	} {
		if _, err := oodctl(strings.Fields(line)...); err != nil {
			return err
		}
	}
	return nil
}

func shared(name string) string { return filepath.Join(workDir, name) }

func build(into, tags string, programs ...string) error {
	// Without symbols and debug information, linking takes half as long.
	cmd := exec.Command("go", "build", "-tags="+tags, "-ldflags=-s -w", "-o", into+"/")
	for _, program := range programs {
		cmd.Args = append(cmd.Args, "../../"+program)
	}
	_, err := output(cmd)
	return err
}

// oodctl runs in workDir.
func oodctl(args ...string) ([]byte, error) {
	cmd := exec.Command(shared("oodctl"), args...)
	cmd.Dir = workDir
	return output(cmd)
}

func output(cmd *exec.Cmd) ([]byte, error) {
	var complaints strings.Builder
	cmd.Stderr = &complaints
	result, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("%v: %w\n%s", cmd, err, &complaints)
	}
	return result, nil
}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}
