package mux

import (
	"math"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/ood-monitor/ood_monitor/internal/core/msgs"
	"github.com/ood-monitor/ood_monitor/internal/testkit/nodetest"
)

// offer sends a flag and a command of the policy every step, for a time.
func offer(b *nodetest.Bench, d time.Duration, raised bool, command func() msgs.Message) {
	for range d / step {
		b.Advance(step)
		b.Send("/ood_monitor/fallback", &msgs.Bool{Data: raised})
		b.Send("/cmd_vel_policy", command())
	}
}

func steadily(m msgs.Message) func() msgs.Message { return func() msgs.Message { return m } }

func near[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateApprox(0, 1e-6)); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func TestEveryTypeConvertsToEveryOtherAndALimitKeepsTheArc(t *testing.T) {
	const steering = math.Pi / 4 // with a wheelbase of 2 m, a radius of 2 m
	arc := func(speed float64) msgs.Twist {
		return msgs.Twist{Linear: msgs.Vector3{X: speed}, Angular: msgs.Vector3{Z: speed / 2}}
	}
	for _, direction := range []float64{1, -1} {
		for input, command := range map[string]msgs.Message{
			typeTwist:     new(arc(direction)),
			typeStamped:   &msgs.TwistStamped{Twist: arc(direction)},
			typeAckermann: &msgs.AckermannDriveStamped{Drive: msgs.AckermannDrive{Speed: float32(direction), SteeringAngle: steering}},
		} {
			for _, output := range []string{typeTwist, typeStamped, typeAckermann} {
				t.Run(input+" to "+output, func(t *testing.T) {
					b := nodetest.New(t)
					b.Start(Program(), "-p", "input_type:="+input, "-p", "output_type:="+output, "-p", "wheelbase:=2")
					plain, stamped := nodetest.Record[msgs.Twist](b, "/cmd_vel"), nodetest.Record[msgs.TwistStamped](b, "/cmd_vel")
					car := nodetest.Record[msgs.AckermannDriveStamped](b, "/cmd_vel")
					want := func(speed float64) {
						t.Helper()
						switch output {
						case typeTwist:
							near(t, plain.Last(), arc(speed))
						case typeStamped:
							near(t, stamped.Last().Twist, arc(speed))
						default:
							near(t, car.Last().Drive, msgs.AckermannDrive{Speed: float32(speed), SteeringAngle: steering})
						}
					}
					offer(b, 2*time.Second, false, steadily(command))
					want(direction)
					offer(b, step, true, steadily(command))
					want(0.1 * direction)
					b.Advance(time.Second)
					want(0)
				})
			}
		}
	}
}

func TestACarsCommandPassesWholeButCannotSpreadOurBraking(t *testing.T) {
	b := nodetest.New(t)
	b.Start(Program(), "-p", "input_type:=ackermann_stamped", "-p", "output_type:=ackermann_stamped")
	car := nodetest.Record[msgs.AckermannDriveStamped](b, "/cmd_vel")
	check := func(in msgs.AckermannDrive, raised bool, want msgs.AckermannDrive) {
		t.Helper()
		offer(b, 2*time.Second, raised, steadily(&msgs.AckermannDriveStamped{Drive: in}))
		near(t, car.Last().Drive, want)
	}
	driving := msgs.AckermannDrive{SteeringAngle: 0.3, SteeringAngleVelocity: 1, Speed: 2, Acceleration: 0.1, Jerk: 0.1}
	check(driving, false, driving)
	check(msgs.AckermannDrive{SteeringAngle: -0.4}, false, msgs.AckermannDrive{SteeringAngle: -0.4})
	check(driving, true, msgs.AckermannDrive{SteeringAngle: 0.3, SteeringAngleVelocity: 1, Speed: 0.1})
	check(msgs.AckermannDrive{Speed: 1, Jerk: float32(math.NaN())}, true, msgs.AckermannDrive{SteeringAngle: 0.3, SteeringAngleVelocity: 1})

	gentleStop := msgs.AckermannDrive{SteeringAngle: 0.1, Acceleration: 0.1}
	check(gentleStop, false, gentleStop)
	b.Send("/ood_monitor/stop", &msgs.Bool{Data: true})
	check(msgs.AckermannDrive{SteeringAngle: 0.5, Acceleration: 0.1}, false, msgs.AckermannDrive{SteeringAngle: 0.1})
}

func TestATwistSteersNoFurtherThanTheCarCan(t *testing.T) {
	for _, c := range []struct {
		speed, turn float64
		want        float32
	}{{0.01, 1, 0.8}, {0.01, -1, -0.8}, {-0.01, 1, -0.8}, {1, math.Tan(0.5), 0.5}} {
		b := nodetest.New(t)
		b.Start(Program(), "-p", "output_type:=ackermann_stamped", "-p", "wheelbase:=1")
		car := nodetest.Record[msgs.AckermannDriveStamped](b, "/cmd_vel")
		offer(b, 2*time.Second, false,
			steadily(&msgs.Twist{Linear: msgs.Vector3{X: c.speed}, Angular: msgs.Vector3{Z: c.turn}}))
		near(t, car.Last().Drive, msgs.AckermannDrive{Speed: float32(c.speed), SteeringAngle: c.want})
	}
}

func TestACarsTurnIsLimitedWithoutItsWheelbase(t *testing.T) {
	b := nodetest.New(t)
	b.Start(Program(), "-p", "input_type:=ackermann_stamped", "-p", "output_type:=ackermann_stamped", "-p",
		"limit.linear_speed:=1")
	car := nodetest.Record[msgs.AckermannDriveStamped](b, "/cmd_vel")
	offer(b, 4*time.Second, true,
		steadily(&msgs.AckermannDriveStamped{Drive: msgs.AckermannDrive{Speed: 2, SteeringAngle: math.Pi / 4}}))
	near(t, car.Last().Drive, msgs.AckermannDrive{Speed: 0.05, SteeringAngle: math.Pi / 4}) // 0.5 rad/s for a car of 0.1 m
}

func TestACarTakesItsCautiousSourcesSteeringAtTheFlag(t *testing.T) {
	r := fromTopic(t, "-p", "input_type:=ackermann_stamped", "-p", "output_type:=ackermann_stamped", "-p", "wheelbase:=1")
	car := nodetest.Record[msgs.AckermannDriveStamped](r.Bench, "/cmd_vel")
	offer(r.Bench, 2*time.Second, false,
		steadily(&msgs.AckermannDriveStamped{Drive: msgs.AckermannDrive{Speed: 2, SteeringAngle: 0.3}}))
	r.Send("/cmd_vel_cautious",
		&msgs.AckermannDriveStamped{Drive: msgs.AckermannDrive{Speed: 1, SteeringAngle: -0.2, Acceleration: 0.1}})
	r.Advance(step)
	r.flag(true)
	near(t, car.Last().Drive, msgs.AckermannDrive{Speed: 0.1, SteeringAngle: -0.2})
}

func TestWhatTheOtherTypeCannotSayIsAStandstill(t *testing.T) {
	for name, twist := range map[string]msgs.Twist{
		"a turn on the spot": {Angular: msgs.Vector3{Z: 1}},
		"beyond a float32":   {Linear: msgs.Vector3{X: 1e40}},
	} {
		b := nodetest.New(t)
		b.Start(Program(), "-p", "output_type:=ackermann_stamped", "-p", "wheelbase:=1")
		car := nodetest.Record[msgs.AckermannDriveStamped](b, "/cmd_vel")
		offer(b, 2*time.Second, false, steadily(&slow))
		if offer(b, step, false, steadily(&twist)); car.Last().Drive != (msgs.AckermannDrive{}) {
			t.Errorf("%s became %+v", name, car.Last().Drive)
		}
	}
	r := newRig(t, "-p", "input_type:=ackermann_stamped", "-p", "wheelbase:=1")
	for _, steering := range []float32{0, math.Pi / 2} {
		offer(r.Bench, time.Second, false, steadily(&msgs.AckermannDriveStamped{Drive: msgs.AckermannDrive{Speed: 1, SteeringAngle: steering}}))
	}
	r.want("stop", msgs.Twist{})
}

func TestACommandThatHasGrownStaleStopsTheRobotAndAZeroStillPasses(t *testing.T) {
	for _, tolerance := range []string{"0.5", "0"} {
		r := newRig(t, "-p", "input_type:=twist_stamped", "-p", "stamp_tolerance:="+tolerance)
		aged := func(twist msgs.Twist, age time.Duration) func() msgs.Message {
			return func() msgs.Message { // on a clock that is years behind the mux's
				return &msgs.TwistStamped{Header: msgs.Header{Stamp: msgs.TimeAt(time.Hour + r.Now() - age)}, Twist: twist}
			}
		}
		offer(r.Bench, 2*time.Second, false, aged(fast, 0))
		r.want("policy", fast)
		offer(r.Bench, step, false, aged(fast, 5*time.Second))
		if tolerance == "0" {
			r.want("policy", fast)
			continue
		}
		r.want("stop", msgs.Twist{})
		offer(r.Bench, 30*time.Second, false, aged(fast, 5*time.Second))
		r.want("stop", msgs.Twist{})

		r.base.Take()
		offer(r.Bench, step, false, aged(msgs.Twist{}, 5*time.Second))
		r.want("policy", msgs.Twist{})
		offer(r.Bench, step, false, aged(fast, 0))
		r.want("policy", fast)
		if got := nodetest.Value(r.Diagnosis("ood_mux", r.Advance), "stale_commands"); got != "301" {
			t.Errorf("diagnostics count %q stale commands", got)
		}
	}
}

func TestAZeroFromThePolicyVetoesTheCautiousSourceUnlessThatIsTurnedOff(t *testing.T) {
	vetoed, free := fromTopic(t), fromTopic(t, "-p", "zero_veto:=false")
	for _, r := range []*rig{vetoed, free} {
		r.drive(time.Second, true)
		r.Send("/cmd_vel_policy", &msgs.Twist{})
		r.Send("/cmd_vel_cautious", &slow)
	}
	vetoed.want("cautious", msgs.Twist{})
	free.want("cautious", slow)
}
