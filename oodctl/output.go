package main

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/renameio/v2"

	"github.com/ood-monitor/ood_monitor/internal/ros/param"
	"github.com/ood-monitor/ood_monitor/internal/scratch"
	"github.com/ood-monitor/ood_monitor/ood/modelfile"
)

// writeOutput replaces path with what write writes, or leaves it as it was if
// that fails or it holds a log. With an empty path, write gets a nil writer.
func writeOutput(path string, write func(io.Writer) error) error {
	if path == "" {
		return write(nil)
	}
	if err := checkNoLog(path); err != nil {
		return err
	}
	return replaceFile(path, write)
}

// writeSimulatedLog is writeOutput for a simulator's CSV log, which may replace
// one that the same simulator wrote.
func writeSimulatedLog(path string, write func(io.Writer) error) error {
	var log bytes.Buffer
	if err := write(&log); err != nil {
		return err
	}
	if sameSimulator(path, log.Bytes()) {
		return replaceFile(path, writing(log.Bytes()))
	}
	return writeOutput(path, writing(log.Bytes()))
}

// writeModel is writeOutput for a model. It keeps the parameters that were added
// by hand to the first of the earlier files that has any.
func writeModel(c *console, path string, model modelfile.File, earlier ...string) error {
	var fresh bytes.Buffer
	if err := modelfile.Encode(&fresh, model); err != nil {
		return err
	}
	for _, from := range earlier {
		old, err := readParameters(from)
		if err != nil {
			return err
		}
		text, kept, err := old.Graft(fresh.Bytes())
		if err != nil {
			return fmt.Errorf("the model cannot be saved: %w", err)
		}
		if len(kept) > 0 {
			c.log.Info().Msgf("keeping %s from %s", strings.Join(kept, ", "), from)
			return writeOutput(path, writing(text))
		}
	}
	return writeOutput(path, writing(fresh.Bytes()))
}

// readParameters reads the parameter file at path, if that is what is there.
func readParameters(path string) (param.File, error) {
	text, err := readHead(path, param.MaxFileSize+1)
	if err != nil || !bytes.Contains(text, []byte("ros__parameters")) {
		return param.File{}, err
	}
	file, err := param.Parse(text)
	if err != nil {
		return file, fmt.Errorf("the parameters in %s would be lost, so mend or delete it: %w", path, err)
	}
	return file, nil
}

func writing(content []byte) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := w.Write(content)
		return err
	}
}

func replaceFile(path string, write func(io.Writer) error) error {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return writeInPlace(path, write)
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	var file *renameio.PendingFile
	temporary, err := scratch.Track(func() (_ string, err error) {
		file, err = renameio.NewPendingFile(path, renameio.WithTempDir(filepath.Dir(path)),
			renameio.WithPermissions(0o644), renameio.WithExistingPermissions())
		if err != nil {
			return "", fmt.Errorf("cannot write %s: %w", path, err)
		}
		return file.Name(), nil
	})
	if err != nil {
		return err
	}
	defer scratch.Remove(temporary)
	defer file.Close()
	if err := write(file); err != nil {
		return err
	}
	return file.CloseAtomicallyReplace()
}

// writeInPlace serves a pipe or a device, which a rename would destroy.
func writeInPlace(path string, write func(io.Writer) error) error {
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	defer file.Close()
	return write(file)
}

// printResult prints a result for a person, or as JSON.
func printResult[T fmt.Stringer](c *console, result T, asJSON bool) error {
	if asJSON {
		return printJSON(c, result)
	}
	_, err := fmt.Fprint(c.out, result)
	return err
}
