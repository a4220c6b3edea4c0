package predict

import (
	"errors"
	"math"
	"slices"

	"github.com/ood-monitor/ood_monitor/internal/core/stats"
)

const (
	// Inputs are quite new once they lie newDistance beyond the log's own spacing, in large inputs.
	// Many inputs lie far apart anyway, and then it takes half the spacing.
	newDistance = 0.2
	// spacedShare of held-out driving lies within that spacing.
	spacedShare = 0.75
	// mostPoints bounds the time of a look-up.
	mostPoints = 400
)

// Familiar is a sample of the driving in the log.
type Familiar struct {
	// Points holds, for each point, every input as it stood and then as it had been over the last second.
	Points []float64
	// Spacing is the distance from the nearest point that is usual in such driving.
	Spacing float64
}

func (f *Familiar) check(inputs int) error {
	whole := len(f.Points) == 0 || inputs > 0 && len(f.Points)%(2*inputs) == 0
	if !whole || !stats.AllFinite(f.Points) || !(f.Spacing >= 0) {
		return errors.New("the model's familiar points need two finite values for each input and point, " +
			"and a spacing that is not negative")
	}
	return nil
}

// nearest returns the Euclidean distance from a point to the nearest known one, or to any that is near enough,
// and that one's place. The search begins at the place from.
func (f *Familiar) nearest(point []float64, enough float64, from int) (distance float64, place int) {
	least, k := math.Inf(1), from
	for left := len(f.Points); left > 0 && least > enough*enough; left -= len(point) {
		var sum float64
		for i := 0; i < len(point) && sum < least; i++ {
			off := point[i] - f.Points[k+i]
			sum += off * off
		}
		if sum < least {
			least, place = sum, k
		}
		if k += len(point); k == len(f.Points) {
			k = 0
		}
	}
	return math.Sqrt(least), place
}

// novelty is 0 within the spacing, and 1 for driving that is quite new. Near is as a rule the place
// that the last call returned, since the robot has not gone far.
func (f *Familiar) novelty(point []float64, near int) (novelty float64, place int) {
	distance, place := f.nearest(point, f.Spacing, near)
	return stats.Clamp((distance-f.Spacing)/max(newDistance, f.Spacing/2), 0, 1/newDistance), place
}

func squaredDistance(point, other []float64) (sum float64) {
	for j, x := range point {
		sum += (x - other[j]) * (x - other[j])
	}
	return sum
}

// thin keeps at most mostPoints points, such that each of the others lies near one of them.
func thin(points []float64, inputs int) []float64 {
	for radius := newDistance / 4; inputs > 0; radius *= math.Sqrt2 {
		var kept Familiar
		distance, near := 0.0, 0
		for point := range slices.Chunk(points, 2*inputs) {
			if len(kept.Points) > mostPoints*len(point) {
				break
			}
			if distance, near = kept.nearest(point, radius, near); distance > radius {
				kept.Points = append(kept.Points, point...)
			}
		}
		if len(kept.Points) <= mostPoints*2*inputs {
			return kept.Points
		}
	}
	return nil
}
