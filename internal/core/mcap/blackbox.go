package mcap

import (
	"encoding/json"
	"time"
)

const (
	// BlackBox names the metadata in which a monitor says why it saved a file, and
	// how it read the topics.
	BlackBox = "ood_monitor"
	// Modes is its Timeline of ood.Sample.Mode.
	Modes = "modes"
	// Checkpoints is its Timeline of ood.Sample.Checkpoint.
	Checkpoints = "checkpoints"
	// Muffled stands before the name of each topic in a black box that could drive a robot, were it played.
	Muffled = "/black_box"
)

// Timeline lists values, each with the log time of the reading that it came with.
type Timeline []Moment

// Moment is one entry of a Timeline.
type Moment struct {
	Time  time.Duration `json:"time"`
	Value string        `json:"value"`
}

func (t Timeline) String() string {
	text, _ := json.Marshal(t) // numbers and strings cannot fail
	return string(text)
}

// ParseTimeline reads what String wrote. Any other text, and none, is an empty Timeline.
func ParseTimeline(text string) (t Timeline) {
	if json.Unmarshal([]byte(text), &t) != nil {
		return nil
	}
	return t
}

// Advance drops the moments up to a time, and returns the value of the last, or else the given one.
func (t *Timeline) Advance(now time.Duration, value string) string {
	for len(*t) > 0 && (*t)[0].Time <= now {
		value, *t = (*t)[0].Value, (*t)[1:]
	}
	return value
}
