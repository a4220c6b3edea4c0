package mux

import (
	"errors"
	"math"
	"time"

	"github.com/ood-monitor/ood_monitor/internal/robot/mux/ladder"
	"github.com/ood-monitor/ood_monitor/internal/ros/param"
)

// The values of cautious_source.
const (
	sourceTopic = "topic"
	sourceLimit = "limit"
)

// auto leaves a type to the parameter stamped, and a path to ROS_HOME.
const auto = "auto"

// defaultSteering, in radians, is 46°: about the most that a car's linkage reaches.
const defaultSteering = 0.8

// shortestTimeout is the monitor's heartbeat period. A time-out must outlast it.
const shortestTimeout = 100 * time.Millisecond

type config struct {
	stamped, reliable      bool
	cautiousSource         string
	inputType, outputType  string
	wheelbase, maxSteering float64
	stampTolerance         time.Duration
	heldPath               string
	ladder                 ladder.Config
}

func (c *config) table() param.Table {
	positive, noLessThanZero := param.Above(0.0), param.AtLeast(time.Duration(0))
	limits, types := &c.ladder.Limits, param.OneOf(auto, typeTwist, typeStamped, typeAckermann)
	preset := ladder.DefaultConfig()
	return param.Table{
		param.Bind("stamped", &c.stamped, false,
			"Makes `auto` mean twist_stamped, not twist, for both types below."),
		param.Bind("input_type", &c.inputType, auto,
			"Message type of both sources. Another never connects; diagnostics name a mismatch.", types),
		param.Bind("output_type", &c.outputType, auto, "Message type on cmd_vel.", types),
		param.Bind("wheelbase", &c.wheelbase, 0,
			"Metres between a car's axles. Needed to convert to or from Ackermann commands. "+
				"At 0, a car's turn is limited as if it were 0.1, which slows a longer car more than it need.",
			param.AtLeast(0.0)),
		param.Bind("max_steering_angle", &c.maxSteering, defaultSteering,
			"The most, in radians, that a twist may steer a car. A tighter turn is widened to it.",
			positive, param.Check[float64]{Rule: "below π/2", OK: func(v float64) bool { return v < math.Pi/2 }}),
		param.Bind("cautious_source", &c.cautiousSource, sourceLimit,
			"What drives during a fallback, within the limits below: `limit` is the policy's own command; "+
				"`topic` is cmd_vel_cautious, and stops while that is silent.",
			param.OneOf(sourceLimit, sourceTopic)),
		param.Bind("zero_veto", &c.ladder.ZeroVeto, preset.ZeroVeto,
			"The cautious topic drives no faster than the policy asks, and stops at its zero. "+
				"Without it, a fallback overrides a collision stop or a speed zone upstream."),
		param.Bind("limit.linear_speed", &limits.LinearSpeed, preset.Limits.LinearSpeed,
			"Top speed in a fallback, in m/s. At or above the robot's own, a fallback changes nothing.",
			positive).Writable(),
		param.Bind("limit.angular_speed", &limits.AngularSpeed, preset.Limits.AngularSpeed,
			"Top turn rate in a fallback, in rad/s.", positive).Writable(),
		param.Bind("limit.linear_acceleration", &limits.LinearAcceleration, preset.Limits.LinearAcceleration,
			"How fast the robot may gain speed in a fallback, in m/s².", positive).Writable(),
		param.Bind("limit.angular_acceleration", &limits.AngularAcceleration, preset.Limits.AngularAcceleration,
			"How fast it may tighten a turn, in rad/s². "+
				"The whole twist waits for it, so too low a value makes the robot hesitate.", positive).Writable(),
		param.Bind("limit.slow_down_time", &limits.SlowDownTime, preset.Limits.SlowDownTime,
			"Seconds over which to come down to the limits, for a robot that could tip. "+
				"It is above them for that long. A stop is never spread.", noLessThanZero).Writable(),
		param.Bind("governor.max_speed", &limits.Ceiling, preset.Limits.Ceiling,
			"The most, in m/s, that the monitor's governor may put in place of limit.linear_speed. "+
				"0 ignores the governor.", param.AtLeast(0.0)).Writable(),
		param.Bind("governor.state_file", &c.heldPath, auto,
			"Where a mux that starts with governor.max_speed keeps the governor's last limit. "+
				"`auto` is `$ROS_HOME/ood_monitor/domain_ID/NAMESPACE/NODE.limit`. With \"\", a restart forgets it."),
		param.Bind("ramp_time", &c.ladder.RampTime, preset.RampTime,
			"Seconds that the policy takes to reach full speed after a start or a fallback. 0 hands back at once.",
			noLessThanZero),
		param.Bind("heartbeat_timeout", &c.ladder.HeartbeatTimeout, preset.HeartbeatTimeout,
			"Seconds without the monitor's flag before the fallback begins. The policy drives unwatched for that long.",
			param.Above(shortestTimeout)),
		param.Bind("command_timeout", &c.ladder.CommandTimeout, preset.CommandTimeout,
			"Seconds without a command before zero is sent. Below the source's period, the robot stutters.",
			param.Above(tickPeriod)),
		param.Bind("stamp_tolerance", &c.stampTolerance, 500*time.Millisecond,
			"Seconds by which a stamped command may be [late](nodes.md#old-commands) before it stops the robot. "+
				"0 ignores stamps.", noLessThanZero),
		param.Bind("zero_time", &c.ladder.ZeroTime, preset.ZeroTime,
			"Seconds for which zero is repeated after a stop. A mux downstream is blocked for that long.",
			noLessThanZero),
		param.Bind("start_stopped", &c.ladder.StartStopped, preset.StartStopped,
			"Hold the robot until the monitor first reports no fallback. "+
				"A mux that starts during an alarm then does not drive, even cautiously."),
		param.Bind("reliable", &c.reliable, false,
			"Read commands reliably. A best-effort publisher is then not heard at all."),
	}
}

// complete settles what one parameter leaves to another, and refuses pairs that
// cannot work.
func (c *config) complete() error {
	for _, choice := range []*string{&c.inputType, &c.outputType} {
		if *choice == auto && c.stamped {
			*choice = typeStamped
		} else if *choice == auto {
			*choice = typeTwist
		}
	}
	c.ladder.CautiousSource = c.cautiousSource == sourceTopic
	if (c.inputType == typeAckermann) != (c.outputType == typeAckermann) && c.wheelbase == 0 {
		return errors.New("set wheelbase, to convert between a twist and a steering angle")
	}
	if c.ladder.Limits.Ceiling > 0 && c.ladder.CautiousSource {
		return errors.New("governor.max_speed limits the policy's own command: set cautious_source to limit")
	}
	return nil
}
