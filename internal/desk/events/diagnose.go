package events

import (
	"cmp"
	"math"
	"regexp"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/ood-monitor/ood_monitor/internal/core/stats"
	"github.com/ood-monitor/ood_monitor/ood"
)

// The likely causes.
const (
	LeftDrags   = "The left side drags"
	RightDrags  = "The right side drags"
	Slippery    = "The floor is slippery"
	Heavier     = "The load is heavier"
	Late        = "Commands come late"
	SensorMoved = "A sensor has moved"
)

// Sizes count in limits of the signal's CUSUM.
const (
	// The driving from leadSeconds before an event is judged, up to judgedSeconds of it, smoothed over smoothSeconds.
	leadSeconds, judgedSeconds, smoothSeconds = 3, 30, 0.1
	// A pattern explains a residual if it takes explainedShare of its squares.
	explainedShare = 0.5
	// The wheels slip if they and a witness disagree by slipSize for slipShare of the time.
	slipSize, slipShare = 2, 0.05
	// A side drags if its effort is up by dragSize, and by as much more than the other's.
	dragSize = 0.2
	// The robot moves beyond movingShare of its usual speed.
	movingShare = 0.15
	// A load adds at least loadShare to the effort of accelerating, and a delay at least leastDelay seconds.
	loadShare, leastDelay = 0.6, 0.03
	// A sensor that has moved is off by a whole limit for movedSeconds or more, and nothing else by quietSize.
	movedSeconds, quietSize = 10, 0.3
)

// roles says which signals measure what, by their names and kinds. One that the robot lacks is -1.
type roles struct {
	speed int
	// witnesses pairs a velocity by the wheels with the same one by a sensor that no slip deceives.
	witnesses [][2]int
	// efforts holds the left and the right.
	efforts           []int
	motions, inertial []int
}

func findRoles(info ood.Info) (r roles) {
	all := func(pattern string, kind ood.Kind) (places []int) {
		for i, s := range info.Signals {
			if regexp.MustCompile("(?i)"+pattern).MatchString(s.Name) && (kind == ood.KindOther || s.Kind == kind) {
				places = append(places, i)
			}
		}
		return places
	}
	for wheels, witness := range map[string]string{"wz": "gyro_?z|yaw_?rate", "vx": "(ground|lidar|gps).*(vx|speed)"} {
		if found := all(witness, ood.KindOther); info.Index(wheels) >= 0 && found != nil {
			r.witnesses = append(r.witnesses, [2]int{info.Index(wheels), found[0]})
		}
	}
	if left, right := all("left|(^|_)l($|_)", ood.KindEffort), all("right|(^|_)r($|_)", ood.KindEffort); left != nil &&
		right != nil {
		r.efforts = []int{left[0], right[0]}
	}
	r.speed, r.motions, r.inertial = info.Index("vx"), all("^[vw][xyz]$", ood.KindRate), all("gyro|accel", ood.KindOther)
	return r
}

// trace is one signal during an event, smoothed.
type trace struct {
	value, predicted, residual []float64
	limit                      float64
}

// scene is all signals during an event.
type scene struct {
	roles
	traces []trace
	// rate is that of the readings, and moving the speed beyond which the robot moves.
	rate, moving float64
}

func (c *Columns) scene(run *Run, e *Event) (*scene, error) {
	s, limits := &scene{roles: c.roles, traces: make([]trace, len(c.Signals)), rate: c.info.Rate}, make([]float64,
		len(c.Signals))
	from, to := run.within(e.Start-leadSeconds, min(e.End, e.Start+judgedSeconds)+1)
	smoothing := stats.Approach(smoothSeconds, s.rate)
	smooth := func(list *[]float64, x float32) {
		last := float64(x)
		if len(*list) > 0 {
			last = (*list)[len(*list)-1]
		}
		*list = append(*list, last+smoothing*(float64(x)-last))
	}
	err := run.tape.Each(from, to, func(time float64, row []float32) {
		for i := 0; i < len(s.traces) && row[drivingColumn] > 0 && time >= from && time <= to; i++ {
			t, own := &s.traces[i], row[columnOf(i, 0):]
			smooth(&t.value, own[value])
			smooth(&t.predicted, own[predicted])
			limits[i] += float64(own[limit])
		}
	})
	for i := range s.traces {
		t := &s.traces[i]
		t.residual, t.limit = difference(t.value, t.predicted), limits[i]/float64(len(t.value))
	}
	if s.speed >= 0 {
		s.moving = movingShare * c.info.Scales[s.speed]
	}
	return s, err
}

// diagnose returns the physical cause that an event's pattern tells, or "".
func (c *Columns) diagnose(run *Run, e *Event) (string, error) {
	s, err := c.scene(run, e)
	if err != nil || c.info.Method != ood.MethodDynamics || float64(len(s.traces[0].value)) < max(s.rate, 3) {
		return "", err
	}
	return cmp.Or(s.wheelsDisagree(), s.oneSideDrags(), s.heavier(), s.late(), s.sensorAlone()), nil
}

// wheelsDisagree finds slip, which comes and goes. A steady proportion is a witness that is turned, and
// one that grows with the speed could be a worn tyre.
func (s *scene) wheelsDisagree() string {
	for _, pair := range s.witnesses {
		wheels, witness := &s.traces[pair[0]], &s.traces[pair[1]]
		gap := centred(difference(witness.residual, wheels.residual))
		if stats.Quantile(sizes(gap), 1-slipShare) <= slipSize*witness.limit {
			continue
		}
		_, byItself := regress(gap, centred(wheels.value))
		if s.speed >= 0 {
			if _, bySpeed := regress(gap, centred(s.traces[s.speed].value)); bySpeed > explainedShare {
				continue
			}
		}
		if byItself > 1-slipShare {
			return SensorMoved
		}
		return Slippery
	}
	return ""
}

// resistance is a side's usual residual in the direction of travel.
func (s *scene) resistance(side int) float64 {
	effort := &s.traces[s.efforts[side]]
	var along []float64
	for k, speed := range s.traces[s.speed].predicted {
		if math.Abs(speed) > s.moving {
			// A motor that is mounted the other way round has the other sign in its prediction too.
			along = append(along, effort.residual[k]*math.Copysign(1, speed)/effort.limit)
		}
	}
	sign, _ := regress(effort.predicted, s.traces[s.speed].predicted)
	return math.Copysign(1, sign) * stats.Median(along)
}

func (s *scene) oneSideDrags() string {
	if s.efforts == nil || s.speed < 0 {
		return ""
	}
	switch left, right := s.resistance(0), s.resistance(1); {
	case min(left, left-right) > dragSize:
		return LeftDrags
	case min(right, right-left) > dragSize:
		return RightDrags
	}
	return ""
}

// heavier finds both efforts higher in proportion to the acceleration. A slope raises them at a steady speed too.
func (s *scene) heavier() string {
	if s.efforts == nil || s.speed < 0 {
		return ""
	}
	for _, place := range s.efforts {
		effort, speed := &s.traces[place], &s.traces[s.speed]
		usual, _ := regress(centred(effort.predicted), s.slope(speed.predicted))
		now, _ := regress(centred(effort.value), s.slope(speed.value))
		_, share := regress(effort.residual, s.slope(speed.value))
		if !(now/usual > 1+loadShare && share > explainedShare/2) {
			return ""
		}
	}
	return Heavier
}

// late finds velocities that all trail their predictions by one time. Without efforts to rule out a load, it
// takes two of them.
func (s *scene) late() string {
	if s.efforts != nil && s.speed >= 0 && math.Abs(s.resistance(0)) > 2*dragSize {
		return "" // a slope holds the robot back too
	}
	var residuals, slopes []float64
	for _, place := range s.motions {
		t := &s.traces[place]
		for k, slope := range s.slope(t.predicted) {
			residuals, slopes = append(residuals, t.residual[k]/t.limit), append(slopes, -slope/t.limit)
		}
	}
	if delay, share := regress(residuals, slopes); delay > leastDelay && share > explainedShare &&
		(s.efforts != nil || len(s.motions) > 1) {
		return Late
	}
	return ""
}

// sensorAlone finds an inertial sensor that stays off while the robot drives as ever. On a slope the efforts would not.
func (s *scene) sensorAlone() string {
	off := func(size float64) func(int) bool {
		return func(place int) bool {
			return stats.Median(sizes(s.traces[place].residual)) > size*s.traces[place].limit
		}
	}
	lasts := float64(len(s.traces[0].value)) > movedSeconds*s.rate
	if lasts && s.efforts != nil && slices.ContainsFunc(s.inertial, off(1)) &&
		!slices.ContainsFunc(slices.Concat(s.motions, s.efforts), off(quietSize)) {
		return SensorMoved
	}
	return ""
}

func (s *scene) slope(x []float64) []float64 {
	slopes := make([]float64, len(x))
	for k := range x {
		slopes[k] = (x[min(k+1, len(x)-1)] - x[max(k-1, 0)]) * s.rate / 2
	}
	return slopes
}

// regress returns the slope of y on x through zero, and the share of y's squares that this explains.
func regress(y, x []float64) (slope, share float64) {
	cross := floats.Dot(x, y)
	slope = cross / floats.Dot(x, x)
	return slope, slope * cross / floats.Dot(y, y)
}

func difference(x, y []float64) []float64 { return floats.SubTo(make([]float64, len(x)), x, y) }

func centred(x []float64) []float64 {
	mean := stat.Mean(x, nil)
	return stats.Column(x, func(v *float64) float64 { return *v - mean })
}

func sizes(x []float64) []float64 {
	return stats.Column(x, func(v *float64) float64 { return math.Abs(*v) })
}
