package main

import (
	_ "embed"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/ood-monitor/ood_monitor/internal/core/fitted"
	"github.com/ood-monitor/ood_monitor/internal/ros/param"
	"github.com/ood-monitor/ood_monitor/ood"
)

//go:embed numpy_monitor.py
var numpyMonitor string

func (b binaries) mux(args ...string) process {
	return process{command: []string{filepath.Join(b.Bin, "mux_node")}, args: args}
}

func (b binaries) monitor(model string, args ...string) process {
	return process{command: []string{filepath.Join(b.Bin, "ood_monitor_node")}, args: append(args, "--params-file", model)}
}

// bareRelay runs the given binary, or else this program as the relay.
func bareRelay(path string) (process, error) {
	if path != "" {
		return process{command: []string{path}}, nil
	}
	self, err := os.Executable()
	return process{command: []string{self}, env: []string{runAsRelay + "=1"}}, err
}

// twistMux finds twist_mux in the sourced ROS 2, and gives it two inputs and a
// lock, as our mux has.
func twistMux() (process, bool) {
	for _, prefix := range filepath.SplitList(os.Getenv("AMENT_PREFIX_PATH")) {
		path, err := exec.LookPath(filepath.Join(prefix, "lib", "twist_mux", "twist_mux"))
		if err != nil {
			continue
		}
		p := process{command: []string{path}, args: []string{"-r", "cmd_vel_out:=cmd_vel"}}
		for _, assignment := range []string{
			"use_stamped:=false",
			"topics.policy.topic:=cmd_vel_policy", "topics.policy.timeout:=0.5", "topics.policy.priority:=20",
			"topics.cautious.topic:=cmd_vel_cautious", "topics.cautious.timeout:=0.5", "topics.cautious.priority:=10",
			"locks.fallback.topic:=ood_monitor/fallback", "locks.fallback.timeout:=0.5", "locks.fallback.priority:=30",
		} {
			p.args = append(p.args, "-p", assignment)
		}
		return p, true
	}
	return process{}, false
}

func hasRclpy() bool {
	return exec.Command("python3", "-c", "import numpy, rclpy, nav_msgs").Run() == nil
}

func pythonMonitor(training ood.Log) (process, error) {
	model, _, err := ood.FitGaussian(training, ood.DefaultGaussianOptions())
	if err != nil {
		return process{}, err
	}
	gaussian := fitted.Open(model).Gaussian
	return process{command: []string{"python3", "-c", numpyMonitor}, args: []string{
		"-p", "mean:=" + param.Format(param.Of(gaussian.Mean)),
		"-p", "covariance:=" + param.Format(param.Of(gaussian.Covariance)),
		"-p", "threshold:=" + param.Format(param.Of(model.Info().Threshold)),
	}}, nil
}
