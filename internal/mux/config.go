package mux

import (
	"errors"
	"time"

	"github.com/ood-monitor/ood_monitor/internal/mux/ladder"
	"github.com/ood-monitor/ood_monitor/internal/ros/param"
)

// The values of cautious_source.
const (
	sourceTopic = "topic"
	sourceLimit = "limit"
)

// auto leaves a type to the parameter stamped.
const auto = "auto"

// shortestTimeout is the monitor's heartbeat period. A time-out must outlast it.
const shortestTimeout = 100 * time.Millisecond

type config struct {
	stamped, reliable     bool
	cautiousSource        string
	inputType, outputType string
	wheelbase             float64
	stampTolerance        time.Duration
	speedLimitTopic       string
	ladder                ladder.Config
}

func (c *config) table() param.Table {
	positive, noLessThanZero := param.Above(0.0), param.AtLeast(time.Duration(0))
	limits, types := &c.ladder.Limits, param.OneOf(auto, typeTwist, typeStamped, typeAckermann)
	return param.Table{
		param.Bind("stamped", &c.stamped, false,
			"Makes `auto` mean twist_stamped, not twist, for both types below."),
		param.Bind("input_type", &c.inputType, auto,
			"Message type of both sources. Another never connects; diagnostics name a mismatch.", types),
		param.Bind("output_type", &c.outputType, auto, "Message type on cmd_vel.", types),
		param.Bind("wheelbase", &c.wheelbase, 0,
			"Metres between a car's axles. Needed to convert to or from Ackermann commands, and to limit their turn rate.", param.AtLeast(0.0)),
		param.Bind("cautious_source", &c.cautiousSource, sourceTopic,
			"What drives during a fallback: `topic` forwards cmd_vel_cautious, and stops while it is silent; `limit` slows the policy's own command.",
			param.OneOf(sourceTopic, sourceLimit)),
		param.Bind("zero_veto", &c.ladder.ZeroVeto, true,
			"A zero from the policy stops the cautious source too. Without it, a fallback overrides a collision stop upstream."),
		param.Bind("limit.linear_speed", &limits.LinearSpeed, 0.2,
			"Top speed of a limited policy, in m/s. At or above the robot's own, a fallback changes nothing.", positive).Writable(),
		param.Bind("limit.angular_speed", &limits.AngularSpeed, 0.5,
			"Top turn rate of a limited policy, in rad/s.", positive).Writable(),
		param.Bind("limit.linear_acceleration", &limits.LinearAcceleration, 0.5,
			"How fast a limited policy may gain speed, in m/s².", positive).Writable(),
		param.Bind("limit.angular_acceleration", &limits.AngularAcceleration, 1.5,
			"How fast a limited policy may tighten a turn, in rad/s². The whole twist waits for it, so too low a value makes the robot hesitate.", positive).Writable(),
		param.Bind("limit.slow_down_time", &limits.SlowDownTime, 0,
			"Seconds over which to come down to the limits, for a robot that could tip. It is above them for that long. A stop is never spread.", noLessThanZero).Writable(),
		param.Bind("governor.max_speed", &limits.Ceiling, 0,
			"The most, in m/s, that the monitor's governor may put in place of limit.linear_speed. 0 ignores the governor.", param.AtLeast(0.0)).Writable(),
		param.Bind("speed_limit_topic", &c.speedLimitTopic, "",
			"Where to tell Nav2 the speed limit of a fallback, usually `speed_limit`. Another node's limit there is restored afterwards."),
		param.Bind("ramp_time", &c.ladder.RampTime, time.Second,
			"Seconds that the policy takes to reach full speed after a start or a fallback. 0 hands back at once.", noLessThanZero),
		param.Bind("heartbeat_timeout", &c.ladder.HeartbeatTimeout, 500*time.Millisecond,
			"Seconds without the monitor's flag before the fallback begins. The policy drives unwatched for that long.", param.Above(shortestTimeout)),
		param.Bind("command_timeout", &c.ladder.CommandTimeout, 500*time.Millisecond,
			"Seconds without a command before zero is sent. Below the source's period, the robot stutters.", param.Above(tickPeriod)),
		param.Bind("stamp_tolerance", &c.stampTolerance, 500*time.Millisecond,
			"Seconds by which a stamped command may be later than is usual for its source, before it stops the robot. 0 ignores stamps.", noLessThanZero),
		param.Bind("zero_time", &c.ladder.ZeroTime, time.Second,
			"Seconds for which zero is repeated after a stop. A mux downstream is blocked for that long.", noLessThanZero),
		param.Bind("start_stopped", &c.ladder.StartStopped, false,
			"Hold the robot until the monitor first reports no fallback. Set it with severe_score, or a restarted mux drives cautiously until it hears of the stop."),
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
	c.ladder.Limited = c.cautiousSource == sourceLimit
	if (c.inputType == typeAckermann) != (c.outputType == typeAckermann) && c.wheelbase == 0 {
		return errors.New("set wheelbase, to convert between a twist and a steering angle")
	}
	if c.ladder.Limits.Ceiling > 0 && !c.ladder.Limited {
		return errors.New("governor.max_speed limits the policy's own command: set cautious_source to limit")
	}
	return nil
}
