package mujoco

import (
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/ood-monitor/ood_monitor/internal/desk/yamlfile"
	"github.com/ood-monitor/ood_monitor/internal/lab/sim"
)

// maxDelay is the longest added delay, in seconds.
const maxDelay = 1.0

// World is what is wrong with the robot or its floor. In the zero World nothing is.
type World struct {
	// Load is the kilograms that it carries.
	Load float64 `yaml:"load"`
	// GripLoss is the share of the floor's friction that is gone.
	GripLoss float64 `yaml:"grip_loss"`
	// Brake is the torque, in N m, with which the left wheel's brake drags.
	Brake float64 `yaml:"brake"`
	// MotorLoss is the share of the left motor's torque that is gone.
	MotorLoss float64 `yaml:"motor_loss"`
	// Delay is the seconds by which commands come later than usual.
	Delay float64 `yaml:"delay"`
	// TyreWear is the share of the left tyre's radius that is gone.
	TyreWear float64 `yaml:"tyre_wear"`
}

func builtinWorlds() []yamlfile.Builtin[World] {
	return []yamlfile.Builtin[World]{
		{Name: "nominal"},
		{Name: "load", Content: World{Load: 60}},
		{Name: "wet_floor", Content: World{GripLoss: 0.85}},
		{Name: "brake", Content: World{Brake: 0.6}},
		{Name: "weak_motor", Content: World{MotorLoss: 0.4}},
		{Name: "delay", Content: World{Delay: 0.25}},
		{Name: "worn_tyre", Content: World{TyreWear: 0.03}},
	}
}

// WorldNames lists the built-in worlds, nominal first.
func WorldNames() []string { return yamlfile.Names(builtinWorlds()) }

// LoadWorld returns the built-in world of that name, or else reads a YAML file.
func LoadWorld(nameOrPath string) (World, error) {
	return yamlfile.Load("world", nameOrPath, World{}, builtinWorlds()...)
}

// Validate names every parameter that is out of range.
func (w World) Validate() error {
	return errors.Join(
		yamlfile.Within("load", w.Load, 0, 150), yamlfile.Within("grip_loss", w.GripLoss, 0, 0.99),
		yamlfile.Within("brake", w.Brake, 0, 20),
		yamlfile.Within("motor_loss", w.MotorLoss, 0, 1), yamlfile.Within("delay", w.Delay, 0, maxDelay),
		yamlfile.Within("tyre_wear", w.TyreWear, 0, 0.1),
	)
}

// String says in one line what is wrong.
func (w World) String() string {
	var parts []string
	add := func(format string, value float64) {
		if value != 0 {
			parts = append(parts, fmt.Sprintf(format, value))
		}
	}
	add("a load of %.3g kg", w.Load)
	add("%.3g%% less grip", 100*w.GripLoss)
	add("a brake that drags with %.3g N m", w.Brake)
	add("%.3g%% less torque from one motor", 100*w.MotorLoss)
	add("commands %.3g s later", w.Delay)
	add("one tyre %.3g%% smaller", 100*w.TyreWear)
	if parts == nil {
		return "healthy"
	}
	return strings.Join(parts, ", ")
}

// Change is a world that sets in during each episode, at a time drawn uniformly
// between From and To seconds. Until then the robot is healthy.
type Change struct {
	World    World
	From, To float64
}

// Validate names what is out of range.
func (c Change) Validate() error {
	if !(c.From >= 0 && c.From <= c.To && c.To < math.Inf(1)) {
		return fmt.Errorf("a change cannot come between %g and %g s", c.From, c.To)
	}
	return c.World.Validate()
}

// day is how a healthy robot differs from one episode to the next.
type day struct {
	// load is odds and ends on the deck, in kg, and grip the floor's friction coefficient.
	load, grip float64
	// rolling is the coefficient of rolling resistance, and roughness the share by
	// which it varies from place to place.
	rolling, roughness float64
	// latency is the seconds from a command to the speed loops.
	latency float64
	// torque, in N m/A, falls as a motor warms. Radius is in metres.
	torque, radius      [2]float64
	gyroBias, accelBias float64
}

func drawDay(dice sim.Dice) day {
	about := func(value, share float64) float64 { return value * dice.Between(1-share, 1+share) }
	return day{
		load: dice.Between(0, 3), grip: about(0.8, 0.2), rolling: about(0.015, 0.2), roughness: about(0.3, 0.3),
		latency:  dice.Between(0.02, 0.04),
		torque:   [2]float64{about(torqueConstant, 0.03), about(torqueConstant, 0.03)},
		radius:   [2]float64{about(wheelRadius, 0.002), about(wheelRadius, 0.002)},
		gyroBias: 0.003 * dice.NormFloat64(), accelBias: 0.03 * dice.NormFloat64(),
	}
}
