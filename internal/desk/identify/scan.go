package identify

import (
	"math"

	"github.com/ood-monitor/ood_monitor/internal/core/response"
)

// minIndependence is the least share of the normal equations' determinant that
// may survive cancellation. Below it the answer would be rounding error.
const minIndependence = 1e-10

// Scan regresses each reading on the one before and on the command, at each lag
// from 0. It shows what a fit with the wrong lag would conclude, and enters no
// other figure.
type Scan struct {
	// Residuals are the mean squared errors of the next reading.
	Residuals []float64 `json:"residuals"`
	Gains     []float64 `json:"gains"`
	Drags     []float64 `json:"drags"`
}

// scan stops early at a lag that leaves nothing to fit.
func scan(s response.Series) Scan {
	scan := Scan{[]float64{}, []float64{}, []float64{}}
	for lag := range s.MaxLag + 1 {
		var vv, vu, uu, vy, uy, yy, n float64
		for _, g := range s.Segments {
			commands := g.Delayed(lag)
			for k, y := range g.Readings[1:] {
				if v, u := g.Readings[k], commands[k+1]; !math.IsNaN(v + y) {
					vv, vu, uu, vy, uy, yy, n = vv+v*v, vu+v*u, uu+u*u, vy+v*y, uy+u*y, yy+y*y, n+1
				}
			}
		}
		determinant := vv*uu - vu*vu
		if !(determinant > minIndependence*vv*uu) {
			break
		}
		kept, driven := (vy*uu-uy*vu)/determinant, (uy*vv-vy*vu)/determinant
		scan.Residuals = append(scan.Residuals, max(0, yy-kept*vy-driven*uy)/n)
		scan.Gains, scan.Drags = append(scan.Gains, driven*s.Rate), append(scan.Drags, (1-kept)*s.Rate)
	}
	return scan
}
