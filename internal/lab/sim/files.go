package sim

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"strings"

	"go.yaml.in/yaml/v3"
)

// fileVersion is the format of world and policy files. A file that states no
// version has this one, so that one can be written by hand.
const fileVersion = 1

type worldFile struct {
	Version int     `yaml:"format_version"`
	Thrust  float64 `yaml:"gain"`
	Drag    float64 `yaml:"drag"`
	// Delay is not an int, because the decoder would cut 1.5 to 1 in silence.
	Delay        float64 `yaml:"delay"`
	SensorNoise  float64 `yaml:"sensor_noise"`
	ProcessNoise float64 `yaml:"process_noise"`
}

func newWorldFile(w World) worldFile {
	return worldFile{fileVersion, w.Thrust, w.Drag, float64(w.Delay), w.SensorNoise, w.ProcessNoise}
}

type policyFile struct {
	Version int `yaml:"format_version"`
	Policy  `yaml:",inline"`
}

// LoadWorld returns the built-in world of that name, or else reads a YAML file.
// A key that the file leaves out keeps its nominal value.
func LoadWorld(nameOrPath string) (World, error) {
	for _, w := range builtinWorlds() {
		if w.name == nameOrPath {
			return w.world, nil
		}
	}
	f := newWorldFile(Nominal())
	if err := ReadYAML(nameOrPath, &f); err != nil {
		return World{}, loadError("world", nameOrPath, WorldNames(), err)
	}
	w := World{f.Thrust, f.Drag, int(f.Delay), f.SensorNoise, f.ProcessNoise}
	if f.Delay != math.Trunc(f.Delay) {
		return World{}, fmt.Errorf("world %s: delay is %g, but must be a whole number of steps", nameOrPath, f.Delay)
	}
	if err := errors.Join(checkVersion(f.Version), w.Validate()); err != nil {
		return World{}, fmt.Errorf("world %s: %w", nameOrPath, err)
	}
	return w, nil
}

// LoadPolicy returns the tight or the cautious policy, or else reads a YAML
// file. A key that the file leaves out keeps its cautious value.
func LoadPolicy(nameOrPath string) (Policy, error) {
	switch nameOrPath {
	case "tight":
		return Tight(), nil
	case "cautious":
		return Cautious(), nil
	}
	f := policyFile{fileVersion, Cautious()}
	if err := ReadYAML(nameOrPath, &f); err != nil {
		return Policy{}, loadError("policy", nameOrPath, []string{"tight", "cautious"}, err)
	}
	if err := errors.Join(checkVersion(f.Version), f.Validate()); err != nil {
		return Policy{}, fmt.Errorf("policy %s: %w", nameOrPath, err)
	}
	return f.Policy, nil
}

// Encode writes a valid world as the file that LoadWorld reads.
func (w World) Encode(to io.Writer) error {
	return writeYAML(to, newWorldFile(w))
}

// Encode writes a valid policy as the file that LoadPolicy reads.
func (p Policy) Encode(to io.Writer) error {
	return writeYAML(to, policyFile{fileVersion, p})
}

// ReadYAML decodes a file over the defaults in into. An unknown key is an error,
// so that a misspelt one cannot leave its default in force.
func ReadYAML[T any](path string, into *T) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	decoder := yaml.NewDecoder(file)
	decoder.KnownFields(true)
	if err = decoder.Decode(into); errors.Is(err, io.EOF) {
		return errors.New("the file is empty")
	}
	return err
}

func writeYAML[T worldFile | policyFile](to io.Writer, content T) error {
	text, err := yaml.Marshal(content)
	if err != nil {
		return err
	}
	_, err = to.Write(text)
	return err
}

func loadError(kind, name string, builtin []string, err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s %q is neither a file nor one of %s", kind, name, strings.Join(builtin, ", "))
	}
	return fmt.Errorf("%s %s: %w", kind, name, err)
}

func checkVersion(version int) error {
	if version != fileVersion {
		return fmt.Errorf("format_version is %d, but this build reads %d", version, fileVersion)
	}
	return nil
}
