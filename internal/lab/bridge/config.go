package bridge

import (
	"time"

	"github.com/ood-monitor/ood_monitor/internal/ros/param"
)

const (
	// A faster timer than shortestStep would only waste CPU, since each step waits
	// for three round trips. The toy reaches it at maxSpeed.
	shortestStep = 250 * time.Microsecond
	maxSpeed     = 1000

	toyRobot, mujocoRobot = "toy", "mujoco"
)

type config struct {
	robot                 string
	worlds                worlds
	schedule              []string
	policy, cautious      string
	seed, episodes        int
	speed                 float64
	stamped, publishClock bool
	externalDriver        bool
	startTimeout          time.Duration
}

func (c *config) table() param.Table {
	return param.Table{
		param.Bind("robot", &c.robot, toyRobot,
			"The point in its corridor, or the differential drive among shelves, which needs a build with MuJoCo.", param.OneOf(toyRobot, mujocoRobot)),
		param.Bind("world", &c.worlds.name, "nominal",
			"How the robot responds. Setting it while the node runs takes effect at the next step.", c.worlds.check()).Writable(),
		param.Bind("world_schedule", &c.schedule, nil,
			"Changes of world, each as `SECONDS:WORLD`, in simulated seconds since the robot set off."),
		param.Bind("seed", &c.seed, 1,
			"Chooses each episode's start and noise, as in `oodctl simulate`.", param.AtLeast(0)),
		param.Bind("policy", &c.policy, "tight", "What cmd_vel_policy follows: `tight`, `cautious` or a policy file."),
		param.Bind("cautious_policy", &c.cautious, "cautious", "The same for cmd_vel_cautious."),
		param.Bind("external_driver", &c.externalDriver, false,
			"Leave the driving to another node, such as Nav2: publish no commands, and the robot's pose on /tf."),
		param.Bind("episodes", &c.episodes, 0, "Exit after this many episodes. 0 goes on for ever.", param.AtLeast(0)),
		param.Bind("speed", &c.speed, 1,
			"The most simulated seconds to a real one. The mux's ramps keep to real time, so above 1 set its ramp_time to 0.",
			param.Between[float64](1, maxSpeed)),
		param.Bind("stamped", &c.stamped, false,
			"Speak TwistStamped in place of Twist. It must agree with the mux's stamped and the monitor's command_type."),
		param.Bind("publish_clock", &c.publishClock, false, "Publish the simulated time on /clock, for nodes with use_sim_time."),
		param.Bind("start_timeout", &c.startTimeout, 5*time.Second,
			"Seconds to wait, once commands come back on cmd_vel, for the mux to choose the policy. The robot then sets off in whatever mode.",
			param.AtLeast(time.Duration(0))),
	}
}
