package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/ood-monitor/ood_monitor/internal/core/display"
)

const (
	// minimumRate, in Hz, is above any robot's odometry.
	minimumRate = 2000
	// memoryLimit, in MB, is what a node may hold.
	memoryLimit = 30
	// growthLimit, in MB, is the growth over a run's second half that still counts
	// as flat. Over a million readings it is 2 bytes each.
	growthLimit = 1
)

type soakCommand struct {
	Binaries binaries `embed:""`
	Readings int      `default:"1000000" help:"Readings to send."`
	Rate     int      `default:"2500" help:"Readings a second."`
}

// soakResult is what a stream measured.
type soakResult struct {
	readings, scores    int
	commands, forwarded int
	backlog             int // the most readings that awaited their scores
	elapsed             time.Duration
	nodes               []*footprint
}

// footprint is a process's resident memory through a run, in MB.
type footprint struct {
	name    string
	pid     int
	samples []float64
	// code is the part that is mapped from the program and its libraries.
	code float64
}

func (c *soakCommand) Run(ctx context.Context) error {
	if c.Readings < 1 || c.Rate < 1 {
		return errors.New("--readings and --rate must be at least 1")
	}
	s, err := newStage(ctx)
	if err != nil {
		return err
	}
	defer s.close()
	// The mux's output is kept from the monitor, which must see the commands that
	// the replayed readings follow.
	mux := c.Binaries.mux("-p", "reliable:=true", "-p", "cautious_source:=limit", "-r", "cmd_vel:=forwarded")
	flow := stream{soakCommand: c, drive: s.samples}
	flow.result.nodes = []*footprint{
		{name: ourMonitor, pid: s.start(soakNamespace, c.Binaries.monitor(s.model, "-p", "reliable:=true"))},
		{name: ourMux, pid: s.start(soakNamespace, mux)},
	}
	if err := s.drive(flow.setup); err != nil {
		return err
	}
	return errors.Join(flow.result.print(os.Stdout), flow.result.check())
}

func (f *footprint) sample() error {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", f.pid))
	if err != nil {
		return err
	}
	var resident, mapped float64 // in KiB
	for name, value := range map[string]*float64{"VmRSS:": &resident, "RssFile:": &mapped} {
		_, rest, _ := strings.Cut(string(status), name)
		if _, err := fmt.Sscan(rest, value); err != nil {
			return fmt.Errorf("the memory of %s: %s %w", f.name, name, err)
		}
	}
	const kibPerMB = 1e6 / 1024
	f.samples, f.code = append(f.samples, resident/kibPerMB), mapped/kibPerMB
	return nil
}

// growth is how far the second half of the run raised the peak of the first.
func (f *footprint) growth() float64 {
	return slices.Max(f.samples) - slices.Max(f.samples[:(len(f.samples)+1)/2])
}

func (r soakResult) rate() float64 { return float64(r.readings) / r.elapsed.Seconds() }

func (r soakResult) print(out io.Writer) error {
	fmt.Fprintf(out, "%d readings in %.0f s (%.0f Hz): %d scored, at most %d awaited at once\n",
		r.readings, r.elapsed.Seconds(), r.rate(), r.scores, r.backlog)
	fmt.Fprintf(out, "%d commands: %d forwarded\n\n", r.commands, r.forwarded)
	table := display.NewTable(1, "resident MB", "at first", "peak", "growth in the second half", "program and libraries")
	megabytes := func(x float64) string { return fmt.Sprintf("%.1f", x) }
	for _, f := range r.nodes {
		peak := slices.Max(f.samples)
		table.Add(f.name, megabytes(f.samples[0]), megabytes(peak), megabytes(f.growth()), megabytes(f.code))
	}
	_, err := fmt.Fprint(out, table)
	return err
}

// check allows for the commands that the mux drops, by design, when a busy machine
// stalls it.
func (r soakResult) check() error {
	var failures []error
	require := func(ok bool, format string, args ...any) {
		if !ok {
			failures = append(failures, fmt.Errorf(format, args...))
		}
	}
	require(r.scores == r.readings, "%d readings gave %d scores", r.readings, r.scores)
	require(r.rate() >= minimumRate, "the rate was below %d Hz", minimumRate)
	require(r.commands-r.forwarded <= r.commands/100, "the mux dropped over 1%% of the commands")
	for _, f := range r.nodes {
		require(slices.Max(f.samples) < memoryLimit, "%s went over %d MB", f.name, memoryLimit)
		require(f.growth() <= growthLimit, "%s kept growing", f.name)
	}
	return errors.Join(failures...)
}
