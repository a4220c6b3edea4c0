package mujoco

import (
	"math"

	"gonum.org/v1/gonum/spatial/r2"
)

// What the base's firmware believes of the robot, and how it is tuned.
const (
	wheelRadius = 0.1 // m
	track       = 0.5 // m
	// The firmware limits each command, and ramps towards it.
	topSpeed, topTurn   = 2.0, 2.0 // m/s, rad/s
	speedRamp, turnRamp = 1.5, 4.0 // m/s², rad/s²
	// The current limit is just enough to follow the ramp with an empty robot.
	torqueConstant = 0.5 // N m/A, at the wheel
	currentLimit   = 8.0 // A
	// The speed loops close at about 2 Hz on the floor, and stay stable on a wheel that spins free.
	proportionalGain = 6.0  // A per rad/s
	integralGain     = 20.0 // A per rad
)

// drive is the firmware: a ramp, and a PI speed loop for each wheel.
type drive struct {
	target   r2.Vec
	integral [2]float64
}

// currents runs the loops for dt seconds, given the wheels' speeds in rad/s.
func (d *drive) currents(command r2.Vec, spin [2]float64, dt float64) (current [2]float64) {
	d.target.X += limit(limit(command.X, topSpeed)-d.target.X, speedRamp*dt)
	d.target.Y += limit(limit(command.Y, topTurn)-d.target.Y, turnRamp*dt)
	for side, lever := range [2]float64{-track / 2, track / 2} {
		shortfall := (d.target.X+lever*d.target.Y)/wheelRadius - spin[side]
		wanted := proportionalGain*shortfall + d.integral[side]
		if current[side] = limit(wanted, currentLimit); current[side] == wanted { // no wind-up
			d.integral[side] += integralGain * shortfall * dt
		}
	}
	return current
}

// limit keeps x within ±bound, and takes NaN for zero.
func limit(x, bound float64) float64 {
	if math.IsNaN(x) {
		return 0
	}
	return max(-bound, min(bound, x))
}
