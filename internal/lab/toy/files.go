package toy

import (
	"fmt"
	"io"
	"math"

	"github.com/ood-monitor/ood_monitor/internal/core/cli"
	"github.com/ood-monitor/ood_monitor/internal/desk/yamlfile"
)

type worldFile struct {
	Thrust float64 `yaml:"gain"`
	Drag   float64 `yaml:"drag"`
	// Delay is not an int, because the decoder would cut 1.5 to 1 in silence.
	Delay        float64 `yaml:"delay"`
	SensorNoise  float64 `yaml:"sensor_noise"`
	ProcessNoise float64 `yaml:"process_noise"`
}

func (w World) file() worldFile {
	return worldFile{w.Thrust, w.Drag, float64(w.Delay), w.SensorNoise, w.ProcessNoise}
}

func (f worldFile) world() World {
	return World{f.Thrust, f.Drag, int(f.Delay), f.SensorNoise, f.ProcessNoise}
}

func (f worldFile) Validate() error {
	if f.Delay != math.Trunc(f.Delay) {
		return fmt.Errorf("delay is %g, but must be a whole number of steps", f.Delay)
	}
	return f.world().Validate()
}

// LoadWorld returns the built-in world of that name, or else reads a YAML file.
// A key that the file leaves out keeps its nominal value.
func LoadWorld(nameOrPath string) (World, error) {
	f, err := yamlfile.Load("world", nameOrPath, Nominal().file(), builtinWorlds()...)
	return f.world(), err
}

// With returns the world with one parameter changed, if that can be simulated. The names are those of its file.
func (w World) With(parameter string, value float64) (World, error) {
	f := w.file()
	*map[string]*float64{
		"gain": &f.Thrust, "drag": &f.Drag, "delay": &f.Delay, "sensor_noise": &f.SensorNoise,
		"process_noise": &f.ProcessNoise,
	}[parameter] = value
	return f.world(), cli.Usage(f.Validate())
}

// LoadPolicy returns the tight or the cautious policy, or else reads a YAML
// file. A key that the file leaves out keeps its cautious value.
func LoadPolicy(nameOrPath string) (Policy, error) {
	builtins := []yamlfile.Builtin[Policy]{{Name: "tight", Content: Tight()}, {Name: "cautious", Content: Cautious()}}
	return yamlfile.Load("policy", nameOrPath, Cautious(), builtins...)
}

// Encode writes a valid world as the file that LoadWorld reads.
func (w World) Encode(to io.Writer) error { return yamlfile.Write(to, w.file()) }

// Encode writes a valid policy as the file that LoadPolicy reads.
func (p Policy) Encode(to io.Writer) error { return yamlfile.Write(to, p) }
