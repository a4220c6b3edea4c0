// Package check checks a live ROS 2 graph before the nodes are armed on it.
//
// It starts the real monitor and mux in memory, with the arguments that they would
// get, so what it checks is what they would do. Their endpoints are compared with
// the graph's, and the monitor is fed the robot's messages. Nothing is published.
package check

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/ood-monitor/ood_monitor/internal/core/cli"
	"github.com/ood-monitor/ood_monitor/internal/core/display"
	"github.com/ood-monitor/ood_monitor/internal/ros"
)

const (
	name = "ood_check"
	// defaultSeconds leaves five for discovery, and five to judge the streams by.
	defaultSeconds = 10
	maxSeconds     = 3600

	usage = `Checks a live robot before the monitor and the mux are armed on it. It publishes nothing.

  ros2 launch ood_monitor robot.launch.py check:=true ...   with the arguments for arming
  ood_check [--seconds N] [--bypass NODE]... MONITOR_ARGUMENTS... [--mux MUX_ARGUMENTS...]

It listens for 10 seconds, or N, and exits with status 1 if it finds a problem.
A NODE may drive the base past the mux; any other that can is a problem.
`
)

// finding is something that the user should know, and what to do about it.
type finding struct {
	text, remedy string
	// advisory findings may be intended, and do not fail the check.
	advisory bool
}

// Main runs the check with the process's arguments, and exits.
func Main(dial ros.Dialer) {
	if err := run(os.Args[1:], dial, os.Stdout); err != nil {
		fmt.Fprintf(os.Stderr, "%s: %v\n", name, err)
		os.Exit(cli.ExitStatus(err))
	}
}

func run(args []string, dial ros.Dialer, out io.Writer) error {
	switch {
	case slices.Contains(args, "--help") || slices.Contains(args, "-h"):
		_, err := io.WriteString(out, usage)
		return err
	case slices.Contains(args, "--version"):
		_, err := fmt.Fprintln(out, name, cli.Version)
		return err
	}
	duration, args, err := cutSeconds(args)
	if err != nil {
		return err
	}
	accepted, args, err := cutOption(args, "--bypass")
	if err != nil {
		return err
	}
	r, err := rehearse(args)
	if err != nil {
		return err
	}
	defer r.close()
	live, err := dial(ros.Identity{Name: name, Namespace: r.monitor.Namespace, Enclave: r.monitor.Enclave, Inspects: true})
	if err != nil {
		return err
	}
	defer live.Close()
	if err := r.listen(context.Background(), live, duration); err != nil {
		return err
	}
	w := newWiring(live, r)
	findings := slices.Concat(w.connections(), w.impostors(), w.bypasses(accepted), r.findings(w.unfed()))
	return report(out, w.table(r.rates), findings)
}

// cutOption takes every use of one of the check's own options out of the nodes' arguments.
func cutOption(args []string, option string) (values, rest []string, err error) {
	for i := slices.Index(args, option); i >= 0; i = slices.Index(args, option) {
		if i+1 == len(args) || strings.HasPrefix(args[i+1], "-") {
			return nil, nil, cli.Usagef("%s wants a value", option)
		}
		values = append(values, args[i+1])
		args = slices.Concat(args[:i], args[i+2:])
	}
	return values, args, nil
}

func cutSeconds(args []string) (duration time.Duration, rest []string, err error) {
	values, rest, err := cutOption(args, "--seconds")
	if err != nil || len(values) == 0 {
		return defaultSeconds * time.Second, rest, err
	}
	seconds, err := strconv.Atoi(values[len(values)-1])
	if err != nil || seconds < defaultSeconds || seconds > maxSeconds {
		return 0, nil, cli.Usagef("--seconds wants a whole number from %d to %d", defaultSeconds, maxSeconds)
	}
	return time.Duration(seconds) * time.Second, rest, nil
}

// report prints the findings, and returns an error if any is a problem.
func report(out io.Writer, inputs display.Table, findings []finding) error {
	var text strings.Builder
	text.WriteString(inputs.String())
	problems := 0
	for _, f := range findings {
		label := "Note"
		if !f.advisory {
			label = "Problem"
			problems++
		}
		fmt.Fprintf(&text, "\n%s: %s.\n  %s.\n", label, display.Printable(f.text), display.Printable(f.remedy))
	}
	var verdict error
	if problems > 0 {
		verdict = fmt.Errorf("found %s", display.Counted(problems, "problem"))
	} else {
		text.WriteString("\nNo problem found.\n")
	}
	_, err := io.WriteString(out, text.String())
	return errors.Join(verdict, err)
}
