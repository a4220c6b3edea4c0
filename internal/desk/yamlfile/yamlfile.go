// Package yamlfile reads and writes the small files that describe worlds, robots, policies and plans.
package yamlfile

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"go.yaml.in/yaml/v3"
)

// version is the format of them all. A file that states none has this one, so that it can be written by hand.
const version = 1

type versioned[T any] struct {
	Version int `yaml:"format_version"`
	Content T   `yaml:",inline"`
}

// Builtin is content that has a name in place of a file.
type Builtin[T any] struct {
	Name    string
	Content T
}

// Names lists those of some built-ins.
func Names[T any](builtins []Builtin[T]) (names []string) {
	for _, b := range builtins {
		names = append(names, b.Name)
	}
	return names
}

// Load returns the built-in of that name, or else reads a file over the defaults. An unknown key
// is an error, so that a misspelt one cannot leave its default in force.
func Load[T interface{ Validate() error }](kind, nameOrPath string, defaults T, builtins ...Builtin[T]) (T, error) {
	for _, b := range builtins {
		if b.Name == nameOrPath {
			return b.Content, nil
		}
	}
	file := versioned[T]{version, defaults}
	switch err := read(nameOrPath, &file); {
	case errors.Is(err, fs.ErrNotExist) && builtins != nil:
		return defaults, fmt.Errorf("%s %q is neither a file nor one of %s", kind, nameOrPath,
			strings.Join(Names(builtins), ", "))
	case err != nil:
		return defaults, fmt.Errorf("%s %s: %w", kind, nameOrPath, err)
	}
	return file.Content, nil
}

func read[T interface{ Validate() error }](path string, into *versioned[T]) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	decoder := yaml.NewDecoder(file)
	decoder.KnownFields(true)
	switch err := decoder.Decode(into); {
	case errors.Is(err, io.EOF):
		return errors.New("the file is empty")
	case err != nil:
		return err
	case into.Version != version:
		return fmt.Errorf("format_version is %d, but this build reads %d", into.Version, version)
	}
	return into.Content.Validate()
}

// Write writes the file that Load reads.
func Write[T any](to io.Writer, content T) error {
	return yaml.NewEncoder(to).Encode(versioned[T]{version, content})
}

// Within names a parameter that is out of its range, or is NaN.
func Within(name string, value, low, high float64) error {
	if value >= low && value <= high {
		return nil
	}
	return fmt.Errorf("%s is %g, but must be from %g to %g", name, value, low, high)
}
