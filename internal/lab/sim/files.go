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

// FileVersion is the format of world and policy files. A file that states no
// version has this one, so that one can be written by hand.
const FileVersion = 1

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
	return worldFile{FileVersion, w.Thrust, w.Drag, float64(w.Delay), w.SensorNoise, w.ProcessNoise}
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
		return World{}, LoadError("world", nameOrPath, WorldNames(), err)
	}
	w := World{f.Thrust, f.Drag, int(f.Delay), f.SensorNoise, f.ProcessNoise}
	if f.Delay != math.Trunc(f.Delay) {
		return World{}, fmt.Errorf("world %s: delay is %g, but must be a whole number of steps", nameOrPath, f.Delay)
	}
	if err := errors.Join(CheckVersion(f.Version), w.Validate()); err != nil {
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
	f := policyFile{FileVersion, Cautious()}
	if err := ReadYAML(nameOrPath, &f); err != nil {
		return Policy{}, LoadError("policy", nameOrPath, []string{"tight", "cautious"}, err)
	}
	if err := errors.Join(CheckVersion(f.Version), f.Validate()); err != nil {
		return Policy{}, fmt.Errorf("policy %s: %w", nameOrPath, err)
	}
	return f.Policy, nil
}

// Encode writes a valid world as the file that LoadWorld reads.
func (w World) Encode(to io.Writer) error {
	return WriteYAML(to, newWorldFile(w))
}

// Encode writes a valid policy as the file that LoadPolicy reads.
func (p Policy) Encode(to io.Writer) error {
	return WriteYAML(to, policyFile{FileVersion, p})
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

// WriteYAML writes the file that ReadYAML reads.
func WriteYAML[T any](to io.Writer, content T) error {
	text, err := yaml.Marshal(content)
	if err != nil {
		return err
	}
	_, err = to.Write(text)
	return err
}

// LoadError explains why a name opened neither a built-in nor a file.
func LoadError(kind, name string, builtin []string, err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s %q is neither a file nor one of %s", kind, name, strings.Join(builtin, ", "))
	}
	return fmt.Errorf("%s %s: %w", kind, name, err)
}

// CheckVersion refuses a file of another format than this build reads.
func CheckVersion(version int) error {
	if version != FileVersion {
		return fmt.Errorf("format_version is %d, but this build reads %d", version, FileVersion)
	}
	return nil
}
