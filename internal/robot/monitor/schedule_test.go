package monitor

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/ood-monitor/ood_monitor/internal/core/fitted"
	"github.com/ood-monitor/ood_monitor/internal/core/msgs"
	"github.com/ood-monitor/ood_monitor/internal/robot/monitor/history"
	"github.com/ood-monitor/ood_monitor/internal/robot/monitor/statefile"
	"github.com/ood-monitor/ood_monitor/internal/robot/mux"
	"github.com/ood-monitor/ood_monitor/internal/ros"
)

var (
	schedules = flag.Int64("schedules", 0, "random schedules of each kind to run, in place of a few seconds' worth")
	firstSeed = flag.Int64("seed", 0, "seed of the first schedule")
)

// mostViolations are enough to show a pattern.
const mostViolations = 20

// A schedule is three seconds of a robot at 10 Hz: time enough to earn trust,
// trip, be reset and earn it again.
const (
	scheduleSteps = 30
	scheduleStep  = 100 * time.Millisecond
)

// Each schedule starts the real monitor and mux afresh, on a hostile network,
// and the oracle checks every message against the safety rules.
func TestNoScheduleBreaksASafetyRule(t *testing.T) {
	names := [occasions]string{"the policy drove", "a cautious command drove", "a stop was held", "a latch outlived its process", "the policy drove after a reset"}
	runSchedules(t, 5000, names[:], func(seed int64) (string, []bool) {
		s := newSchedule(seed)
		verdict := s.run(scheduleSteps, func() {
			if s.chance(0.25) {
				s.disturb()
			}
		})
		return verdict.violation, verdict.seen[:]
	})
}

// runSchedules fails on each violation, and if too few schedules reach an occasion.
func runSchedules(t *testing.T, count int64, occasions []string, run func(seed int64) (violation string, seen []bool)) {
	defer debug.SetGCPercent(debug.SetGCPercent(1000)) // the heap is tiny, and collecting it was half the time
	count = cmp.Or(*schedules, count)
	var next, violations atomic.Int64
	reached := make([]atomic.Int64, len(occasions))
	var workers sync.WaitGroup
	for range runtime.GOMAXPROCS(0) {
		workers.Go(func() {
			for i := next.Add(1) - 1; i < count && violations.Load() < mostViolations; i = next.Add(1) - 1 {
				violation, seen := run(*firstSeed + i)
				if violation != "" {
					violations.Add(1)
					t.Errorf("-seed %d -schedules 1: %s", *firstSeed+i, violation)
				}
				for k := range seen {
					if seen[k] {
						reached[k].Add(1)
					}
				}
			}
		})
	}
	workers.Wait()
	for k, name := range occasions {
		t.Logf("%s in %d of %d schedules", name, reached[k].Load(), count)
		if !t.Failed() && reached[k].Load() < count/50 {
			t.Errorf("too few schedules in which %s", name)
		}
	}
}

// schedule is the world around the two nodes.
type schedule struct {
	network
	oracle oracle
	disk   disk
	codec  msgs.Codec
	reused msgs.Odometry

	simTime, severe bool
	badValues       float64 // the chance of one in a message
	stamp           time.Duration
	vx              float64
	asked           float64 // by the policy, or 0 for a new speed at each step
	frame           string

	clockPaused, odomSilent, policySilent, cautiousSilent, impostor, stampStuck bool
}

func newSchedule(seed int64) *schedule {
	random := rand.New(rand.NewPCG(uint64(seed), 0))
	sometimes := func(most float64) float64 { return max(0, most*(2*random.Float64()-1)) }
	s := &schedule{
		network: network{random: random, loss: sometimes(0.3), delay: sometimes(0.3), duplicate: sometimes(0.3), wall: time.Unix(2e9, 0)},
		simTime: random.IntN(2) == 0, severe: random.IntN(2) == 0, badValues: sometimes(0.05),
		stamp: time.Hour, vx: usual, frame: "base_link",
	}
	s.oracle = oracle{network: &s.network, limitMode: random.IntN(2) == 0}
	s.watcher = &s.oracle
	return s
}

// run calls meddle before each step's messages.
func (s *schedule) run(steps int, meddle func()) *oracle {
	s.startMonitor()
	s.now += time.Duration(s.random.Int64N(int64(scheduleStep)))
	s.startMux()
	for range steps {
		s.heal()
		meddle()
		s.publish()
		s.advance(scheduleStep/2 + time.Duration(s.random.Int64N(int64(scheduleStep))))
		s.oracle.idle()
	}
	return &s.oracle
}

func (s *schedule) disturb() {
	switch s.random.IntN(20) {
	case 0, 1, 2:
		s.vx = strange
	case 3, 4:
		s.vx = wild
	case 5:
		s.callReset()
	case 6:
		s.end(s.monitor)
	case 7:
		s.end(s.mux)
	case 8:
		s.monitor.suspended, s.oracle.monitor.excused = true, true
	case 9:
		s.mux.suspended, s.oracle.mux.stalled = true, true
	case 10:
		s.stamp += time.Duration(s.random.NormFloat64() * float64(10*time.Second))
	case 11:
		s.wall = s.wall.Add(time.Duration(s.random.NormFloat64() * float64(time.Hour)))
	case 12:
		s.clockPaused = true
	case 13:
		s.odomSilent = true
	case 14:
		s.policySilent = true
	case 15:
		s.cautiousSilent = true
	case 16:
		s.impostor = true
	case 17:
		s.frame = "odom"
	case 18:
		s.emit("/ood_monitor/fallback", &msgs.Bool{Data: true})
	case 19:
		s.emit("/ood_monitor/stop", &msgs.Bool{Data: s.chance(0.5)})
	}
}

// heal ends each disturbance after about half a second, which is the time-out.
func (s *schedule) heal() {
	if s.chance(0.2) {
		s.vx, s.frame = usual, "base_link"
	}
	for _, on := range [...]*bool{&s.clockPaused, &s.odomSilent, &s.policySilent, &s.cautiousSilent, &s.impostor} {
		*on = *on && !s.chance(0.2)
	}
	for _, p := range [...]*process{s.monitor, s.mux} {
		if p.suspended && s.chance(0.2) {
			p.resume()
		}
	}
	if s.monitor.dead && s.chance(0.4) {
		s.disk.damaged = s.disk.damaged || s.chance(0.1)
		s.startMonitor()
	}
	if s.mux.dead && s.chance(0.4) {
		s.startMux()
	}
	if s.oracle.tripped && s.chance(0.15) {
		s.callReset()
	}
}

func (s *schedule) publish() {
	if !s.clockPaused {
		s.stamp += scheduleStep
		s.send("/clock", s.codec.Encode(&msgs.Clock{Clock: msgs.TimeAt(s.stamp)}))
	}
	if !s.odomSilent {
		if !s.stampStuck {
			s.reused.Header.Stamp = msgs.TimeAt(s.stamp)
		}
		s.reused.ChildFrameID, s.reused.Twist.Twist = s.frame, forward(s.value(s.vx))
		s.emit("/odom", &s.reused)
	}
	if !s.policySilent {
		vx := cmp.Or(s.asked, math.Copysign(0.5+s.random.Float64(), s.random.Float64()-0.1))
		asked := msgs.Twist{Linear: msgs.Vector3{X: vx}, Angular: msgs.Vector3{Z: s.value(s.random.Float64())}}
		if s.asked == 0 && s.chance(0.05) {
			asked = msgs.Twist{}
		}
		s.emit("/cmd_vel_policy", &asked)
	}
	if !s.cautiousSilent {
		s.emit("/cmd_vel_cautious", &msgs.Twist{Linear: msgs.Vector3{Y: s.value(0.3)}})
	}
	if s.impostor { // a second publisher, for whom all is well
		s.emit("/ood_monitor/fallback", &msgs.Bool{})
	}
}

func (s *schedule) value(good float64) float64 {
	if s.chance(s.badValues) {
		return [...]float64{math.NaN(), math.Inf(1), math.Inf(-1)}[s.random.IntN(3)]
	}
	return good
}

// emit sends a message, now and then cut short.
func (s *schedule) emit(topic string, m msgs.Message) {
	payload := s.codec.Encode(m)
	if s.chance(s.badValues / 2) {
		payload = payload[:s.random.IntN(len(payload))]
	}
	s.send(topic, payload)
}

// end kills a process, or shuts it down.
func (s *schedule) end(p *process) {
	if p.running() && s.chance(0.5) {
		s.oracle.require(p.node.Close() == nil, "a node failed")
	}
	p.dead, p.suspended = true, false
}

func (s *schedule) callReset() {
	if !s.monitor.running() {
		return
	}
	before := s.oracle
	s.oracle.reset()
	var reply msgs.TriggerResponse
	if s.codec.Decode(s.monitor.reset(s.codec.Encode(&msgs.TriggerRequest{})), &reply) != nil || !reply.Success {
		s.oracle.tripped, s.oracle.monitor = before.tripped, before.monitor
	}
}

func (s *schedule) startMonitor() {
	s.oracle.monitor = monitorView{readingAt: never, resetAt: never}
	s.oracle.seen[latchCarriedOver] = s.oracle.seen[latchCarriedOver] || s.oracle.tripped
	s.oracle.tripped = s.oracle.tripped || s.disk.damaged
	m, model := &monitor{config: new(config)}, testModel()
	c := m.config
	fitted.Open(model.Model).Rate = 1 / scheduleStep.Seconds()
	if s.oracle.governed.ceiling > 0 {
		model = scheduledModel()
	}
	s.start(&s.monitor, ros.Program{Name: "ood_monitor", Parameters: c.table(m.setModelFile), Setup: func(n *ros.Node) error {
		c.stateFile, c.blackBox.Directory, c.journalDirectory, c.options.HealthyWindow = "disk", "", "", 0.3
		if s.oracle.governed.ceiling > 0 {
			c.governor.velocity = "ground_vx"
		}
		if s.severe {
			c.options.SevereScore = 10
		}
		return m.setup(n, history.Model{File: model}, func(string) (store, error) { return &s.disk, nil })
	}})
}

func (s *schedule) startMux() {
	s.oracle.mux = muxView{policyAt: never, movingAt: never}
	if s.oracle.limitMode {
		s.start(&s.mux, mux.Program(), "-p", fmt.Sprint("governor.max_speed:=", s.oracle.governed.ceiling),
			"-p", "governor.state_file:=''")
	} else {
		s.start(&s.mux, mux.Program(), "-p", "cautious_source:=topic")
	}
}

func (s *schedule) start(slot **process, program ros.Program, args ...string) {
	if s.simTime {
		args = append(args, "-p", "use_sim_time:=true")
	}
	p := &process{network: &s.network}
	*slot = p
	var err error
	p.node, err = program.Start(append(args, "--log-level", "error"), func(ros.Identity) (ros.Transport, error) { return p, nil }, io.Discard)
	if err != nil {
		panic(fmt.Sprintf("%s does not start: %v", program.Name, err))
	}
}

// disk is a state file that is written at once.
type disk struct {
	state   statefile.State
	damaged bool
}

func (d *disk) Load() (statefile.State, error) {
	if d.damaged {
		return statefile.State{}, errors.New("damaged")
	}
	return d.state, nil
}

func (d *disk) Save(state statefile.State) { *d = disk{state: state} }
func (*disk) Err() error                   { return nil }
func (*disk) Close() error                 { return nil }
