//go:build fastdds

package dds

import (
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/ood-monitor/ood_monitor/internal/core/msgs"
	"github.com/ood-monitor/ood_monitor/test/stack"
)

// fault is one row of the table in docs/faults.md.
type fault struct {
	name    string
	setting setting
	// play causes the fault, checks the reaction and any recovery, and returns how
	// long the reaction took to show at the wheels.
	play func(*puppet) time.Duration
}

const stampedPolicy = "-p input_type:=twist_stamped -p cautious_source:=limit -r cmd_vel_policy:=cmd_vel_stamped"

func faults() []fault {
	notFinite := forward(math.NaN())
	return []fault{
		{name: "changed_robot", play: changedRobot},
		{name: "severe_change", setting: setting{monitorArgs: "-p severe_score:=3.0"}, play: severeChange},
		{name: "monitor_killed", play: monitorEnds(syscall.SIGKILL)},
		{name: "monitor_interrupted", play: monitorEnds(syscall.SIGINT)},
		{name: "monitor_hung_up", play: monitorEnds(syscall.SIGHUP)},
		{name: "monitor_suspended", play: monitorSuspended},
		{name: "mux_killed", play: muxKilled},
		{name: "mux_interrupted", play: muxEnds(syscall.SIGINT)},
		{name: "mux_terminated", play: muxEnds(syscall.SIGTERM)},
		{name: "mux_hung_up", play: muxEnds(syscall.SIGHUP)},
		{name: "mux_suspended", play: muxSuspended},
		{name: "stderr_closed", setting: setting{stderr: closedPipe}, play: alarmUnheard},
		{name: "stderr_blocked", setting: setting{stderr: fullPipe}, play: alarmUnheard},
		{name: "odom_silent", play: badReadings("nothing on /odom", func(p *puppet) { p.reading = nil })},
		{name: "odom_not_finite", play: badReadings("finite", func(p *puppet) { p.reading = &notFinite })},
		{name: "odom_malformed", play: badReadings("malformed", func(p *puppet) { p.cutReading = true })},
		{name: "policy_silent", play: badPolicy(func(p *puppet) { p.policy = nil })},
		{name: "policy_not_finite", play: badPolicy(func(p *puppet) { p.policy = &notFinite })},
		{name: "policy_malformed", play: badPolicy(func(p *puppet) { p.cutPolicy = true })},
		{name: "policy_stale", setting: setting{muxArgs: stampedPolicy}, play: badPolicy(func(p *puppet) { p.late = 5 * time.Second })},
		{name: "policy_zero_in_fallback", setting: setting{muxArgs: "-p zero_veto:=true"}, play: zeroInFallback},
		{name: "cautious_silent", play: cautiousSilent},
		{name: "flag_malformed", play: flagMalformed},
	}
}

func TestFaultsLeadToCaution(t *testing.T) {
	t.Parallel()
	for _, f := range faults() {
		t.Run(f.name, func(t *testing.T) {
			t.Parallel()
			f.play(drivingPuppet(t, f.setting))
		})
	}
}

// BenchmarkReaction reports the time from each fault to its reaction at the wheels.
func BenchmarkReaction(b *testing.B) {
	for _, f := range faults() {
		b.Run(f.name, func(b *testing.B) {
			var times []time.Duration
			for b.Loop() {
				trial := &scope{TB: b}
				b.Cleanup(trial.end) // for a trial that fails
				p := drivingPuppet(trial, f.setting)
				time.Sleep(rand.N(2 * puppetPeriod)) // so that the fault falls anywhere between two heartbeats
				times = append(times, f.play(p))
				trial.end()
			}
			slices.Sort(times)
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(1000*times[len(times)/2].Seconds(), "median-ms")
			b.ReportMetric(1000*times[len(times)-1].Seconds(), "worst-ms")
		})
	}
}

// scope frees one trial's processes and domain before the next begins.
type scope struct {
	testing.TB
	cleanups []func()
}

func (s *scope) Cleanup(f func()) { s.cleanups = append(s.cleanups, f) }

func (s *scope) end() {
	for _, f := range slices.Backward(s.cleanups) {
		f()
	}
	s.cleanups = nil
}

// trip makes the monitor alarm, and returns when the change began and when the
// cautious policy took over.
func (p *puppet) trip() (change, swap time.Time) {
	p.tb.Helper()
	change = p.drive(strangeSpeed)
	swap = p.awaitCommand(gentle, change)
	p.awaitState("alarm", change)
	return change, swap
}

func changedRobot(p *puppet) time.Duration {
	change, swap := p.trip()
	p.staysCautious(p.awaitCommand(gentle, p.drive(usualSpeed)))
	return swap.Sub(change)
}

func severeChange(p *puppet) time.Duration {
	change := p.drive(strangeSpeed)
	stop := p.awaitZero(change)
	p.awaitState("severe", change)
	held := p.awaitMode("stop", p.drive(usualSpeed))
	p.monitor.Kill() // which must not release it
	p.staysStopped(held)
	return stop.Sub(change)
}

func signal(node *stack.Process, s syscall.Signal) time.Time {
	now := time.Now()
	node.Signal(s)
	return now
}

func monitorEnds(s syscall.Signal) func(*puppet) time.Duration {
	return func(p *puppet) time.Duration {
		fault := signal(p.monitor, s)
		swap := p.awaitCommand(gentle, fault)
		if status := p.monitor.Wait(); s != syscall.SIGKILL && status != 0 {
			p.tb.Errorf("the monitor ended with status %d", status)
		}
		p.staysCautious(swap)
		p.start(monitorNode, "")
		p.awaitCommand(bold, swap)
		return swap.Sub(fault)
	}
}

func monitorSuspended(p *puppet) time.Duration {
	fault := signal(p.monitor, syscall.SIGSTOP)
	swap := p.awaitCommand(gentle, fault)
	p.staysCautious(swap)
	p.awaitCommand(bold, signal(p.monitor, syscall.SIGCONT))
	return swap.Sub(fault)
}

// muxKilled times the restart, since nothing is left to react.
func muxKilled(p *puppet) time.Duration {
	p.mux.Kill()
	p.wheels.AwaitSilence(lasting)
	restart := time.Now()
	// With no cautious source, and a ramp that no stall of the machine can outlast.
	p.Do(func() { p.cautious = nil })
	p.start(muxNode, "-p ramp_time:=600")
	first := p.wheels.Await("motion", restart, func(m msgs.Twist) bool { return m != msgs.Twist{} })
	if first.Message.Linear.X > bold.Linear.X/10 {
		p.tb.Errorf("the restarted mux began with %+v", first.Message)
	}
	return first.At.Sub(restart)
}

func closedPipe(tb testing.TB) *os.File {
	reader, writer := pipe(tb)
	must(tb, reader.Close())
	return writer
}

func fullPipe(tb testing.TB) *os.File {
	_, writer := pipe(tb)
	size, err := unix.FcntlInt(writer.Fd(), unix.F_GETPIPE_SZ, 0)
	must(tb, err)
	_, err = writer.Write(make([]byte, size))
	must(tb, err)
	return writer
}

func pipe(tb testing.TB) (reader, writer *os.File) {
	reader, writer, err := os.Pipe()
	must(tb, err)
	tb.Cleanup(func() {
		reader.Close()
		writer.Close()
	})
	return reader, writer
}

// alarmUnheard requires all that an alarm and a shutdown bring, from nodes that
// cannot write their log.
func alarmUnheard(p *puppet) time.Duration {
	change, swap := p.trip()
	p.awaitSaved("tripped: true")
	p.monitor.Interrupt()
	muxEnds(syscall.SIGINT)(p)
	return swap.Sub(change)
}

// zeroInFallback is a collision monitor's stop, upstream of the mux.
func zeroInFallback(p *puppet) time.Duration {
	p.trip()
	fault := p.Do(func() { p.policy = &msgs.Twist{} })
	stop := p.awaitZero(fault)
	// The first zero may be a time-out's. These many in a row are the policy's own.
	const inARow = 30
	stack.Await(p.tb, "a run of zeros", func() bool {
		heard := p.wheels.After(stop)
		return len(heard) >= inARow && !slices.ContainsFunc(heard[len(heard)-inARow:], func(h stack.Heard[msgs.Twist]) bool { return h.Message != msgs.Twist{} })
	})
	p.awaitCommand(gentle, p.Do(func() { p.policy = &bold }))
	return stop.Sub(fault)
}

func muxEnds(s syscall.Signal) func(*puppet) time.Duration {
	return func(p *puppet) time.Duration {
		fault := signal(p.mux, s)
		p.mux.Succeed()
		last := p.wheels.AwaitSilence(lasting)
		if last.Message != (msgs.Twist{}) {
			p.tb.Errorf("the base was left with %+v", last.Message)
		}
		return last.At.Sub(fault)
	}
}

// muxSuspended times the zero after SIGCONT. The policy has ended meanwhile. On a
// busy machine DDS may hand over a queued command so late that it passes for a new
// one, so only the first and the last message are certain.
func muxSuspended(p *puppet) time.Duration {
	p.mux.Signal(syscall.SIGSTOP)
	p.wheels.AwaitSilence(lasting)
	p.Do(func() { p.policy = nil })
	resumed := signal(p.mux, syscall.SIGCONT)
	first, last := p.wheels.AwaitCount(1, resumed)[0], p.wheels.AwaitSilence(lasting)
	if first.Message != (msgs.Twist{}) || last.Message != (msgs.Twist{}) {
		p.tb.Errorf("the wheels got %+v first and %+v last", first.Message, last.Message)
	}
	p.awaitCommand(bold, p.Do(func() { p.policy = &bold }))
	return first.At.Sub(resumed)
}

func badReadings(cause string, spoil func(*puppet)) func(*puppet) time.Duration {
	return func(p *puppet) time.Duration {
		fault := p.Do(func() { spoil(p) })
		swap := p.awaitCommand(gentle, fault)
		named := p.status.Await("the cause "+cause, fault, func(m msgs.Status) bool { return strings.Contains(m.Cause, cause) })
		p.staysCautious(p.awaitMode("cautious", named.At))
		p.Do(func() { p.cutReading = false })
		p.awaitCommand(bold, p.drive(usualSpeed))
		p.neverAlarmed()
		return swap.Sub(fault)
	}
}

func badPolicy(spoil func(*puppet)) func(*puppet) time.Duration {
	return func(p *puppet) time.Duration {
		fault := p.Do(func() { spoil(p) })
		stop := p.awaitZero(fault)
		p.staysStopped(stop)
		p.awaitCommand(bold, p.Do(func() { p.policy, p.cutPolicy, p.late = &bold, false, 0 }))
		if h, found := p.wheels.Find(always, func(m msgs.Twist) bool { return math.IsNaN(m.Linear.X) }); found {
			p.tb.Errorf("%+v reached the wheels", h.Message)
		}
		return stop.Sub(fault)
	}
}

func cautiousSilent(p *puppet) time.Duration {
	p.trip()
	fault := p.Do(func() { p.cautious = nil })
	stop := p.awaitZero(fault)
	p.staysStopped(stop)
	return stop.Sub(fault)
}

func flagMalformed(p *puppet) time.Duration {
	fault := p.Do(func() { p.stray = func(flag *stack.Outlet[*msgs.Bool]) { flag.SendCut(&msgs.Bool{}, 0) } })
	swap := p.awaitCommand(gentle, fault)
	p.awaitCommand(bold, p.Do(func() { p.stray = nil }))
	return swap.Sub(fault)
}
