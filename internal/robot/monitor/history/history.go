// Package history keeps the models that a monitor has been given while it ran, so
// that it can roll back, and comes back on the last one after a restart.
//
// Its directory holds a copy of each model, named by its hash, and an index. Every
// file is replaced whole and the index last, so a kill leaves the old history or the new.
package history

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/renameio/v2"
	"go.yaml.in/yaml/v3"

	"github.com/ood-monitor/ood_monitor/internal/ros/param"
	"github.com/ood-monitor/ood_monitor/ood/modelfile"
)

const (
	// Prefix starts the name of each of a model's parameters.
	Prefix = "model."
	// depth is the most models that are kept, the one in force among them.
	depth = 5

	version    = 1
	indexName  = "index.yaml"
	copySuffix = ".model.yaml"
)

// Model is a checked model, and where it came from.
type Model struct {
	modelfile.File
	// Path is "" for a model that came among the node's parameters.
	Path   string
	values param.Values
}

// FromParams returns the model among a node's parameters.
func FromParams(values param.Values) (Model, error) {
	values = maps.Clone(values)
	maps.DeleteFunc(values, func(name string, _ param.Value) bool { return !strings.HasPrefix(name, Prefix) })
	file, err := modelfile.FromParams(values)
	return Model{File: file, values: values}, err
}

// Read returns the model in a file.
func Read(path string) (Model, error) {
	values, err := modelfile.ReadParams(path)
	if err != nil {
		return Model{}, err
	}
	model, err := FromParams(values)
	if err != nil {
		return Model{}, fmt.Errorf("%s: %w", path, err)
	}
	model.Path = path
	return model, nil
}

// Parameters lists the model's values, exactly as they were given.
func (m Model) Parameters() param.Table { return param.Fixed(m.values, "Part of the fitted model.") }

// History is a stack of models with the one in force on top. It is never changed
// in place, so one goroutine may save it while another goes on.
type History struct {
	launched string // the hash of the model that the node was started with
	models   []Model
}

// New returns the history of a node that has only the model it was launched with.
func New(launched Model) History { return History{launched.Hash, []Model{launched}} }

// Top returns the model in force.
func (h History) Top() Model { return h.models[len(h.models)-1] }

// Push returns the history with another model in force.
func (h History) Push(model Model) History {
	h.models = slices.Concat(h.models[max(0, len(h.models)+1-depth):], []Model{model})
	return h
}

// Pop returns the history with the model before in force.
func (h History) Pop() (History, error) {
	if len(h.models) == 1 {
		return h, errors.New("there is no earlier model to roll back to")
	}
	h.models = h.models[:len(h.models)-1]
	return h, nil
}

type index struct {
	Format   int
	Launched string
	Models   []entry
}

type entry struct{ Hash, Path string }

// Open returns the saved history if the node was launched with the same model as
// before, or with the one last in force. Any other starts a new history, and so
// does an error.
func Open(directory string, launched Model) (History, error) {
	fresh, path := New(launched), filepath.Join(directory, indexName)
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return fresh, nil
	}
	var saved index
	if err == nil {
		err = yaml.Unmarshal(text, &saved)
	}
	if err != nil {
		return fresh, err
	}
	if saved.Format != version || len(saved.Models) == 0 {
		return fresh, fmt.Errorf("%s is damaged, or of a newer format", path)
	}
	if saved.Launched != launched.Hash && saved.Models[len(saved.Models)-1].Hash != launched.Hash {
		return fresh, fresh.Save(directory)
	}
	h := History{launched: launched.Hash}
	for _, e := range saved.Models {
		model, err := Read(filepath.Join(directory, e.Hash+copySuffix))
		if err != nil {
			return fresh, err
		}
		if model.Hash != e.Hash {
			return fresh, fmt.Errorf("%s has changed since it was saved", model.Path)
		}
		model.Path = e.Path
		h.models = append(h.models, model)
	}
	if saved.Launched != h.launched {
		return h, h.Save(directory)
	}
	return h, nil
}

// Save writes the history, and deletes the copies that it no longer needs.
func (h History) Save(directory string) error {
	if err := os.MkdirAll(directory, 0o755); err != nil {
		return err
	}
	saved := index{Format: version, Launched: h.launched}
	for _, model := range h.models {
		saved.Models = append(saved.Models, entry{model.Hash, model.Path})
		if err := write(directory, model.Hash+copySuffix, model.Parameters().Marshal("A model that the monitor has had in force.")); err != nil {
			return err
		}
	}
	text, err := yaml.Marshal(saved)
	if err != nil {
		return err
	}
	if err := write(directory, indexName, text); err != nil {
		return err
	}
	files, err := os.ReadDir(directory)
	for _, file := range files {
		hash, isCopy := strings.CutSuffix(file.Name(), copySuffix)
		if isCopy && !slices.ContainsFunc(saved.Models, func(e entry) bool { return e.Hash == hash }) {
			err = errors.Join(err, os.Remove(filepath.Join(directory, file.Name())))
		}
	}
	return err
}

// write returns once the file would outlast a power cut.
func write(directory, name string, text []byte) error {
	if err := renameio.WriteFile(filepath.Join(directory, name), text, 0o644, renameio.WithTempDir(directory)); err != nil {
		return err
	}
	handle, err := os.Open(directory)
	if err != nil {
		return err
	}
	defer handle.Close()
	return handle.Sync()
}
