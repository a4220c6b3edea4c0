package evidence

const (
	// sensorTilt is the change in the logarithm of the highest band of vibration, against the others,
	// that marks a new filter or new rounding in a sensor. A floor changes all bands alike.
	sensorTilt = 0.4
	// A sensor has been rounded once it repeats itself in sensorRepeats more of its readings.
	sensorRepeats = 0.3
)

// SensorChange is what has become of a sensor.
type SensorChange uint8

// The changes of a sensor.
const (
	Unchanged SensorChange = iota
	Filtered
	Rounded
)

func (d *Detector) countRepeats(values []float64) {
	for i, value := range values {
		if d.repeats[i] *= 1 - d.fading/4; value == d.last[i] {
			d.repeats[i] += d.fading / 4
		}
	}
	copy(d.last, values)
}

// Sensor returns the first signal whose noise has changed its shape, and how.
func (d *Detector) Sensor() (signal int, change SensorChange) {
	for i, tilt := range d.tilts {
		if d.repeats[i] > d.model.Slow.Repeats[i]+sensorRepeats {
			return i, Rounded
		} else if tilt < -sensorTilt {
			return i, Filtered
		}
	}
	return 0, Unchanged
}
