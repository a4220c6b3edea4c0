package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"text/tabwriter"
	"time"

	"github.com/ood-monitor/ood_monitor/internal/core/stats"
)

type latencyCommand struct {
	Binaries binaries `embed:""`
	Relay    string   `type:"existingfile" help:"The bare relay, built on the nodes' transport. By default it is this program, on Fast DDS."`
	Pings    int      `default:"2000" help:"Round trips to time through each node."`
}

// The contenders' names.
const (
	ourMux       = "mux_node"
	theirMux     = "twist_mux"
	commandRelay = "bare relay of commands"
	ourMonitor   = "ood_monitor_node"
	theirMonitor = "rclpy and numpy monitor"
	readingRelay = "bare relay of readings"
)

// ratio compares the medians of two contenders. A target of 0 is none.
type ratio struct {
	ours, theirs string
	target       float64
}

func ratios() []ratio {
	return []ratio{
		{ourMux, theirMux, 0.9},
		{ourMux, commandRelay, 0},
		{ourMonitor, readingRelay, 1.25},
		{ourMonitor, theirMonitor, 0.5},
	}
}

func (c *latencyCommand) Run(ctx context.Context) error {
	if c.Pings < 1 {
		return fmt.Errorf("--pings must be at least 1, not %d", c.Pings)
	}
	s, err := newStage(ctx)
	if err != nil {
		return err
	}
	defer s.close()
	contenders, err := c.contenders(s)
	if err != nil {
		return err
	}
	for i, contender := range contenders {
		contender.namespace = fmt.Sprintf("/n%d", i)
		contender.memory = footprint{name: contender.name, pid: s.start(contender.namespace, contender.process)}
	}
	r := race{contenders: contenders, drive: s.samples, pings: c.Pings}
	if err := s.drive(r.setup); err != nil {
		return err
	}
	for _, contender := range contenders {
		if err := contender.memory.sample(); err != nil {
			return err
		}
	}
	return printLatencies(os.Stdout, contenders)
}

func (c *latencyCommand) contenders(s *stage) ([]*contender, error) {
	relay, err := bareRelay(c.Relay)
	if err != nil {
		return nil, err
	}
	contenders := []*contender{
		{name: ourMux, process: c.Binaries.mux("-p", "ramp_time:=0")},
		{name: commandRelay, process: relay},
		{name: ourMonitor, process: c.Binaries.monitor(s.model, "-r", "~/score:=score"), scores: true},
		{name: readingRelay, process: relay, scores: true},
	}
	if p, found := twistMux(); found {
		contenders = slices.Insert(contenders, 2, &contender{name: theirMux, process: p})
	}
	if hasRclpy() {
		p, err := pythonMonitor(s.training)
		if err != nil {
			return nil, err
		}
		contenders = append(contenders, &contender{name: theirMonitor, process: p, scores: true})
	}
	return contenders, nil
}

// quantile is in microseconds.
func (c *contender) quantile(p float64) float64 {
	times := make([]float64, len(c.times))
	for i, t := range c.times {
		times[i] = float64(t) / float64(time.Microsecond)
	}
	return stats.Quantile(times, p)
}

func printLatencies(out io.Writer, contenders []*contender) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	medians := map[string]float64{}
	fmt.Fprintln(table, "round trip through\tmedian µs\tp99 µs\ttimed\tlost\tresident MB")
	for _, c := range contenders {
		medians[c.name] = c.quantile(0.5)
		fmt.Fprintf(table, "%s\t%.0f\t%.0f\t%d\t%d\t%.1f\n", c.name, medians[c.name], c.quantile(0.99), len(c.times), c.lost, c.memory.samples[0])
	}
	fmt.Fprintln(table, "\nratio of medians\tmeasured\ttarget")
	for _, r := range ratios() {
		fmt.Fprintf(table, "%s / %s\t%s\n", r.ours, r.theirs, r.verdict(medians))
	}
	return table.Flush()
}

func (r ratio) verdict(medians map[string]float64) string {
	theirs, ran := medians[r.theirs]
	if !ran {
		return "-\tleft out: it needs a sourced ROS 2 that has it"
	}
	measured := medians[r.ours] / theirs
	switch {
	case r.target == 0:
		return fmt.Sprintf("%.2f\t-", measured)
	case measured <= r.target:
		return fmt.Sprintf("%.2f\tat most %v: met", measured, r.target)
	}
	return fmt.Sprintf("%.2f\tat most %v: MISSED", measured, r.target)
}
