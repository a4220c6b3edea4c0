package logs

import (
	"cmp"
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/ood-monitor/ood_monitor/internal/core/msgs"
	"github.com/ood-monitor/ood_monitor/internal/core/signal"
	"github.com/ood-monitor/ood_monitor/internal/testkit/bagtest"
)

// base is a robot that gets a new command every 4 s, and reports at 10 Hz for a minute.
type base struct {
	timeout time.Duration // after which it stops
	lag     float64
	// publish records a command, and returns the speed that the base hears, if it hears one.
	publish func(record func(topic string, vx float64), k int, vx float64) (float64, bool)
	// motion is how the velocities are to be had, or "" for a plain twist.
	motion string
}

func onChange(record func(string, float64), k int, vx float64) (float64, bool) {
	if k%40 < 3 {
		record("/cmd_vel", vx)
	}
	return vx, k%40 < 3
}

func (b base) save(t *testing.T) string {
	t.Helper()
	random := rand.New(rand.NewPCG(1, 2))
	var messages []bagtest.Message
	var wish, command, speed, x, y float64
	var heard time.Duration
	for k := range 600 {
		at := time.Hour + time.Duration(k)*100*ms
		if k%40 == 0 {
			wish = 0.3 + random.Float64()
		}
		if at-heard > b.timeout {
			command = 0
		}
		speed += (command - speed) * 0.1 / (b.lag + 0.1)
		sine, cosine := math.Sincos(float64(k) / 30)
		x, y = x+0.1*speed*cosine, y+0.1*speed*sine
		m := msgs.Odometry{Header: msgs.Header{Stamp: msgs.TimeAt(at)}}
		m.Pose.Pose.Position.X, m.Pose.Pose.Position.Y = x+0.002*random.NormFloat64(), y
		m.Pose.Pose.Orientation.Z, m.Pose.Pose.Orientation.W = math.Sincos(float64(k) / 60)
		m.Twist.Twist.Linear = map[string]msgs.Vector3{
			"": {X: speed + 0.01*random.NormFloat64()}, signal.IntoBody: {X: speed * cosine, Y: speed * sine},
		}[b.motion]
		messages = append(messages, bagtest.Record("/odom", at, &m))
		record := func(topic string, vx float64) { messages = append(messages, bagtest.Twist(topic, at+ms, vx, 0)) }
		if vx, sent := b.publish(record, k, wish); sent {
			command, heard = vx, at
		}
	}
	return bagtest.Save(t, "log.mcap", bagtest.MCAP(t, bagtest.Layout{PerChunk: 500}, messages))
}

func TestAFitFindsHowLongTheBaseHoldsACommand(t *testing.T) {
	for _, c := range []struct {
		base     base
		low, top time.Duration
		said     string
	}{
		{base{timeout: time.Hour, lag: 0.2}, signal.Never, signal.Never, "the base holds its last command"},
		{base{timeout: time.Hour, lag: 1}, signal.Never, signal.Never, "the base holds its last command"},
		{base{timeout: 3 * time.Second, lag: 0.1}, 2500 * ms, 3250 * ms, "holds its last command for about"},
		{base{timeout: 500 * ms, lag: 0.2}, 500 * ms, 500 * ms, "counts as a stop"},
		{base{timeout: 500 * ms, lag: 1}, 500 * ms, 500 * ms, "counts as a stop"},
	} {
		c.base.publish = onChange
		got := load(t, nil, c.base.save(t))
		if wantText(t, got.said, c.said); got.layout.Timeouts.Command < c.low || got.layout.Timeouts.Command > c.top {
			t.Errorf("%+v: the time-out is %v", c.base, got.layout.Timeouts.Command)
		}
	}
}

func TestAHeldCommandInALaterLogHoldsForAllUnlessAFlagSays(t *testing.T) {
	first, held := saveBag(t, bagtest.Drive(5)...), base{timeout: time.Hour, publish: onChange}.save(t)
	if got := load(t, nil, first, held); got.layout.Timeouts.Command != signal.Never || !got.runs[0][0].Unaligned {
		t.Errorf("got %+v", got.layout)
	}
	if got := load(t, func(o *Options) { o.Timeouts.Command = time.Second }, held); got.layout.Timeouts.Command != time.Second {
		t.Errorf("got %+v", got.layout)
	}
}

func TestTheCommandThatExplainsTheMotionIsTaken(t *testing.T) {
	for _, c := range []struct{ wished, obeyed string }{{"/cmd_vel", "/cmd_vel_safe"}, {"/cmd_vel_base", "/cmd_vel"}, {"/cmd_a", "/cmd_b"}, {"/cmd_vel_nav", "/cmd_vel"}} {
		path := base{timeout: time.Second, lag: 0.2, publish: func(record func(string, float64), k int, vx float64) (float64, bool) {
			if record(c.wished, vx); k > 500 { // a fallback
				vx = 0.1
			}
			record(c.obeyed, vx)
			return vx, true
		}}.save(t)
		got := load(t, onlyVX, path)
		if got.layout.Command.Topic != c.obeyed {
			t.Errorf("%+v: %s", c, got.said)
		}
		if c.wished != "/cmd_vel_nav" {
			wantText(t, got.said, "taking "+c.obeyed+", which explains")
		}
		// As fitted before the mux was installed.
		model := got.layout.Moved(got.layout.Readings, signal.Input{Topic: c.wished, Type: got.layout.Command.Type})
		scored, err := loadFor([]string{path}, model, DefaultOptions())
		if err != nil {
			t.Fatal(err)
		}
		wantSamples(t, scored, got.runs[0])
	}
}

func TestAFitFindsWhereTheVelocitiesAre(t *testing.T) {
	for motion, said := range map[string]string{"": "", signal.IntoBody: "world's frame",
		signal.FromPose: "a pose and no twist"} {
		got := load(t, onlyVX, base{timeout: time.Hour, lag: 0.1, publish: onChange, motion: motion}.save(t))
		last := got.runs[0][590]
		if wantText(t, got.said, said); got.layout.Signals[0].Derivation() != cmp.Or(motion, signal.OdometryTwist) ||
			math.Abs(last.Values[0]-last.Command[0]) > 0.1 {
			t.Errorf("%q: got %q and %+v", motion, got.layout.Signals[0].Path, last)
		}
	}
}

func TestReadingsLoggedAtTimeZeroAreLeftOut(t *testing.T) {
	messages := bagtest.Drive(20)
	for i := range 10 {
		messages[i].Time = 0
	}
	got := load(t, onlyVX, saveBag(t, messages...))
	if wantText(t, got.said, "WRN", "left out its first 5 readings"); len(got.runs[0]) != 15 {
		t.Errorf("got %+v", got.runs)
	}
	simulated := saveBag(t, bagtest.Odometry("/odom", 0, 1, 0), bagtest.Odometry("/odom", 100*ms, 1, 0))
	if got := load(t, nil, simulated); len(got.runs[0]) != 2 {
		t.Errorf("a simulator may start at 0, but got %+v", got.runs)
	}
}
