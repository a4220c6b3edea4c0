// Package modelfile loads and saves fitted models. The file is a ROS 2 parameter
// file, as `oodctl fit` writes it and the monitor node reads it.
package modelfile

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/google/renameio/v2"

	"github.com/ood-monitor/ood_monitor/internal/core/signal"
	"github.com/ood-monitor/ood_monitor/internal/ros/param"
	"github.com/ood-monitor/ood_monitor/ood"
)

// Version is the newest format that this release reads, and the one it writes.
const Version = 4

const (
	prefix  = "model."
	heading = "A model for ood_monitor, written by `oodctl fit`. Pass it to the node with --params-file."
)

// These say where a model's signals come from. A program that fills its own
// samples can leave them empty.
type (
	// Layout lists the topics, fields, columns and time-outs behind a sample.
	Layout = signal.Layout
	// Source is one signal of a Layout, and where it comes from.
	Source = signal.Source
	// Input is a topic and its type.
	Input = signal.Input
	// Timeouts are the silences after which a message no longer counts.
	Timeouts = signal.Timeouts
)

// File is a model and what it was fitted on.
type File struct {
	Model  ood.Model
	Layout Layout
	Fitted time.Time
	// Parent is the Hash of the model that this one was taught from, or "".
	Parent string
	// Hash identifies the model's values, however its file is laid out. Reading
	// sets it, and writing ignores it.
	Hash string
}

// Read loads and checks the model in a parameter file.
func Read(path string) (File, error) {
	values, err := ReadParams(path)
	if err != nil {
		return File{}, err
	}
	file, err := FromParams(values)
	if err != nil {
		return File{}, fmt.Errorf("%s: %w", path, err)
	}
	return file, nil
}

// ReadParams returns the parameters in a model's file, for FromParams.
func ReadParams(path string) (param.Values, error) {
	parsed, err := param.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return nodeValues(parsed)
}

// Parse is Read for the text of a file.
func Parse(text []byte) (File, error) {
	parsed, err := param.Parse(text)
	if err != nil {
		return File{}, err
	}
	values, err := nodeValues(parsed)
	if err != nil {
		return File{}, err
	}
	return FromParams(values)
}

func nodeValues(parsed param.File) (param.Values, error) {
	// A user may have keyed the file by their node's name in place of /**.
	node := "/ood_monitor"
	if nodes := parsed.Nodes(); len(nodes) == 1 {
		node = "/" + strings.ReplaceAll(strings.TrimPrefix(nodes[0], "/"), "*", "any")
	}
	return parsed.For(node)
}

// FromParams loads and checks the model among a node's parameters. It passes
// over names that do not start with "model.".
func FromParams(values param.Values) (File, error) {
	var r record
	if err := r.identify(values); err != nil {
		return File{}, err
	}
	old, table := migration{record: &r}, r.table
	if r.format < Version {
		table = old.table
	}
	sum, err := r.read(table(), values)
	if err == nil && r.format < Version {
		err = old.upgrade()
	}
	if err != nil {
		return File{}, err
	}
	file, err := r.file()
	file.Hash = sum
	return file, err
}

// identify reads the format, the method and the signals, which decide what else to expect.
func (r *record) identify(values param.Values) error {
	value, ok := values[prefix+"format"]
	if !ok {
		return errors.New("no model: model.format is not set. Fit one with `oodctl fit LOG -o model.yaml`, " +
			"give it to the node with --params-file, and keep it keyed by /** or by the node's name")
	}
	if format, err := param.As[int](value); err == nil && format > Version {
		return fmt.Errorf("the model has format version %d, and this release reads up to %d: upgrade ood_monitor",
			format, Version)
	}
	if err := r.header().Apply(values); err != nil {
		return err
	}
	return r.expect(values)
}

// read fills the record through its table, and returns the model's hash.
func (r *record) read(table param.Table, values param.Values) (string, error) {
	if err := table.Apply(values); err != nil {
		return "", fmt.Errorf("the model is incomplete or damaged: %w", err)
	}
	for _, name := range table.Unknown(values) {
		if strings.HasPrefix(name, prefix) {
			return "", fmt.Errorf("%s is no parameter of a %s model", name, r.method)
		}
	}
	for _, spread := range r.spread {
		if err := spread(); err != nil {
			return "", err
		}
	}
	return hash(table), nil
}

// hash covers names and values alone, so that a reworded description in a later
// release leaves it, and the trend that is saved under it, as they were.
func hash(table param.Table) string {
	digest, values := sha256.New(), table.Values()
	for _, name := range table.Names() {
		fmt.Fprintln(digest, name, param.Format(values[name]))
	}
	return fmt.Sprintf("%.6x", digest.Sum(nil))
}

// Write replaces path with the model, whole or not at all.
func Write(path string, file File) error {
	var text bytes.Buffer
	if err := Encode(&text, file); err != nil {
		return err
	}
	return renameio.WriteFile(path, text.Bytes(), 0o644)
}

// Encode writes the model's file. It refuses a model that Read would refuse.
func Encode(w io.Writer, file File) error {
	if err := file.Model.Validate(); err != nil {
		return err
	}
	table := newRecord(file).table()
	// A time-out that was left to the default would read as 0, which elsewhere means none.
	table = slices.DeleteFunc(table, func(p param.Param) bool {
		return strings.HasSuffix(p.Descriptor().Name, "_timeout") && p.Value().Double == 0
	})
	text := table.Marshal(heading)
	if _, err := Parse(text); err != nil {
		return fmt.Errorf("the model's file could not be read again: %w", err)
	}
	_, err := w.Write(text)
	return err
}
