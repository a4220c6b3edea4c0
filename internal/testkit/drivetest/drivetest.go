// Package drivetest writes logs of a differential drive that shuttles along a hall, for tests of the review page.
package drivetest

import (
	"bufio"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"
)

// SillX is where the sill lies, in metres.
const SillX = 6

const rate = 50

// Shift is one log. Its troubles begin at the Onset, but for the Sill.
type Shift struct {
	Seed    uint64
	Seconds int
	Sill    bool
	Onset   float64
	// Drag, in amperes, is on the left wheel, and Load adds to the mass as a share of it.
	Drag, Load float64
	// Delay is in seconds, and Tilt in m/s² on the accelerometer.
	Delay, Tilt float64
	Slip        bool
}

// robot is the state of a Shift.
type robot struct {
	x, y, heading, v, w, turn float64
	goal                      [2]float64
	sent                      [][2]float64
}

// command steers for the goal, and chooses another at the far end of the hall when it is reached.
func (r *robot) command(random *rand.Rand) [2]float64 {
	far := math.Hypot(r.goal[0]-r.x, r.goal[1]-r.y)
	if far < 0.4 {
		r.goal = [2]float64{SillX + math.Copysign(6+8*random.Float64(), SillX-r.x), random.Float64() - 0.5}
	}
	off := math.Remainder(math.Atan2(r.goal[1]-r.y, r.goal[0]-r.x)-r.heading, 2*math.Pi)
	return [2]float64{min(1, 0.3+far/2) * max(0, 1-math.Abs(off)), max(-1, min(1, 2*off))}
}

// Write saves the shift as a CSV file of 13 signals and a pose, and returns its path.
func (s Shift) Write(tb testing.TB, path string) string {
	tb.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		tb.Fatal(err)
	}
	file, err := os.Create(path)
	if err != nil {
		tb.Fatal(err)
	}
	defer file.Close()
	out, random, r := bufio.NewWriter(file), rand.New(rand.NewPCG(s.Seed, 5)), robot{sent: make([][2]float64, rate)}
	fmt.Fprintln(out, "time,x,y,cmd_vx,cmd_wz,vx,wz,gyro_x,gyro_y,gyro_z,accel_x,accel_y,accel_z,"+
		"wheel_left,wheel_right,current_left,current_right,battery_current")
	for k := range s.Seconds * rate {
		now := Shift{Sill: s.Sill}
		if float64(k)/rate >= s.Onset {
			now = s
		}
		values := r.step(&now, random)
		r.sent = append(r.sent[1:], r.command(random))
		fmt.Fprintf(out, "%.2f,%.3f,%.3f,%.3f,%.3f", float64(k)/rate, r.x, r.y, r.sent[rate-1][0], r.sent[rate-1][1])
		for _, value := range values {
			fmt.Fprintf(out, ",%.4f", value)
		}
		fmt.Fprintln(out)
	}
	if err := out.Flush(); err != nil {
		tb.Fatal(err)
	}
	return path
}

// Signals are the flags of a fit that watches all 13.
func Signals() (flags []string) {
	for _, name := range []string{"gyro_x", "gyro_y", "gyro_z", "accel_x", "accel_y", "accel_z", "wheel_left",
		"wheel_right",
		"current_left", "current_right", "battery_current"} {
		flags = append(flags, "--signal="+name)
	}
	return flags
}

func (r *robot) step(s *Shift, random *rand.Rand) []float64 {
	due := r.sent[rate-1-int(s.Delay*rate)]
	accel, swerve := (due[0]-r.v)/0.25, (due[1]-r.w)/0.25
	r.v, r.w = r.v+accel/rate, r.w+swerve/rate
	if r.turn = r.w; s.Slip && math.Abs(swerve) > 0.5 { // the wheels spin, and the body turns on as before
		r.turn = r.w - 0.4*swerve
	}
	r.heading += r.w / rate
	r.x, r.y = r.x+r.v*math.Cos(r.heading)/rate, r.y+r.v*math.Sin(r.heading)/rate
	var jolt float64
	if off := (r.x - SillX) / 0.25; s.Sill && math.Abs(off) < 1 {
		jolt = r.v * (1 + math.Cos(math.Pi*off)) / 2
	}
	noisy := func(value, deviation float64) float64 { return value + deviation*random.NormFloat64() }
	current := func(side float64) float64 { return (1+s.Load)*(accel+side*swerve/4) + 0.8*math.Tanh(10*r.v) + 0.5*r.v }
	left, right := current(-1)+s.Drag*math.Tanh(10*r.v), current(1)
	return []float64{
		noisy(r.v, 0.005), noisy(r.w, 0.01), noisy(0, 0.01), noisy(0.8*jolt, 0.01), noisy(r.turn, 0.005),
		noisy(accel+s.Tilt, 0.05), noisy(r.v*r.w, 0.05), noisy(9.81+3*jolt, 0.05),
		noisy(10*r.v-2.5*r.w, 0.05), noisy(10*r.v+2.5*r.w, 0.05),
		noisy(left, 0.05), noisy(right, 0.05), noisy(1+0.3*r.v*(left+right), 0.05),
	}
}
