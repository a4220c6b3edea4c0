package monitor

import (
	"strings"
	"testing"
	"time"

	"github.com/ood-monitor/ood_monitor/internal/lab/toy"
	"github.com/ood-monitor/ood_monitor/ood"
)

func TestOnlyDrivingCompletesAResetAndTheStatusSaysHowMuch(t *testing.T) {
	y := newToy(t)
	y.start()
	y.robot.SetWorld(toy.Floor())
	y.roll(20*time.Second, 0.9, "/cmd_vel")
	y.robot.SetWorld(toy.Nominal())
	y.roll(20*time.Second, 0, "/cmd_vel")
	y.want(ood.StateAlarm, "")
	if reply := y.reset(); !strings.Contains(reply.Message, "s of scored driving") {
		t.Errorf("the reply is %+v", reply)
	}
	y.roll(time.Minute, 0, "/cmd_vel")
	y.roll(time.Minute, 0)
	y.restart()
	y.roll(time.Minute, 0)
	y.want(ood.StateRecovering, "s of scored driving, with vx above zero; teleop counts")
	y.roll(20*time.Second, 0.9, "/cmd_vel")
	y.want(ood.StateNormal, "")
}

func TestCommandsThatReachTheBaseBeforeTheMonitorLatchNothing(t *testing.T) {
	for _, down := range []time.Duration{0, 10 * time.Second} {
		for unheard := toyPeriod; unheard <= 3*time.Second; unheard += 2 * toyPeriod {
			y := newToy(t)
			y.start()
			y.roll(10*time.Second, 0.9, "/cmd_vel")
			y.roll(toyPeriod, 0, "/cmd_vel") // a mux's last word
			y.roll(down, 0)
			y.roll(unheard, 0.9)
			y.roll(20*time.Second, 0.9, "/cmd_vel")
			y.want(ood.StateNormal, "")
		}
	}
}

func TestMotionThatNoCommandEverExplainsStillAlarms(t *testing.T) {
	y := newToy(t)
	y.start("command_timeout:=0.5")
	y.roll(10*time.Second, 0.9, "/cmd_vel")
	y.roll(8*time.Second, 0.9)
	y.want(ood.StateAlarm, "nothing on /cmd_vel")
}

func TestABaseOfUnknownKindMayHoldItsCommandOrStopButNothingElse(t *testing.T) {
	for vx, want := range map[float64]ood.State{0.9: ood.StateNormal, 0: ood.StateNormal, 0.45: ood.StateAlarm} {
		y := newToy(t)
		y.start()
		y.roll(10*time.Second, 0.9, "/cmd_vel")
		y.roll(500*time.Millisecond, 0.9)
		y.roll(15*time.Second, vx)
		y.want(want, "")
	}
}

func TestCommandsThatComeInBurstsAreNotOverdue(t *testing.T) {
	y := newToy(t)
	y.start()
	burst := []string{"/cmd_vel", "/cmd_vel", "/cmd_vel"}
	y.roll(10*time.Second, 0.9, burst...)
	y.robot.SetWorld(toy.Floor())
	y.roll(2*time.Second, 0.9, burst...)
	y.want(ood.StateCaution, "vx")
}

// DDS hands a backlog over in parts, as it notices what is missing.
func TestABacklogThatTricklesInNeitherLowersTheFlagNorTrips(t *testing.T) {
	for _, vx := range []float64{usual, strange} {
		r := healthy(t)
		resume := r.monitor.Suspend()
		r.Advance(8 * time.Second)
		resume()
		for range 4 {
			for range 40 {
				r.stamp += period
				r.Send("/odom", r.odometry(forward(vx)))
			}
			r.Advance(400 * time.Millisecond)
			r.want(ood.StateFault, "held up")
		}
		r.stamp += 1600 * time.Millisecond // and now the present
		r.drive(900*time.Millisecond, usual)
		r.want(ood.StateFault, "held up")
		r.drive(300*time.Millisecond, usual)
		r.want(ood.StateNormal, "")
	}
}

func TestShadowModeCountsEachEventOnceHoweverLong(t *testing.T) {
	for _, thrust := range []float64{0.5, 0.85} {
		y, changed := newToy(t), toy.Nominal()
		changed.Thrust *= thrust
		y.start("shadow:=true")
		for event := range uint32(3) {
			y.robot.SetWorld(toy.Nominal())
			y.roll(30*time.Second, 0.9, "/cmd_vel")
			y.robot.SetWorld(changed)
			y.roll(time.Duration(8+30*event)*time.Second, 0.9, "/cmd_vel")
			if got := y.status.Last().Alarms; got != event+1 {
				t.Fatalf("at a thrust of %g, %d events were counted %d times", thrust, event+1, got)
			}
		}
	}
}
