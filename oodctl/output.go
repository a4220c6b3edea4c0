package main

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/renameio/v2"

	"github.com/ood-monitor/ood_monitor/internal/core/plaincsv"
	"github.com/ood-monitor/ood_monitor/internal/desk/scratch"
	"github.com/ood-monitor/ood_monitor/internal/ros/param"
	"github.com/ood-monitor/ood_monitor/ood"
	"github.com/ood-monitor/ood_monitor/ood/modelfile"
)

// writeOutput replaces a file with what write writes, or leaves it as it was if
// that fails or it is of another kind. With an empty path, write gets a nil writer.
func writeOutput(out output, write func(io.Writer) error) error {
	if out.path == "" {
		return write(nil)
	}
	if err := out.checkKind(); err != nil {
		return err
	}
	return replaceFile(out.path, func(w io.Writer) error {
		if out.heads {
			if _, err := io.WriteString(w, out.mark); err != nil {
				return err
			}
		}
		return write(w)
	})
}

func writeSimulatedLog(path string, log ood.Log) error {
	if path == "" {
		return nil
	}
	mark := plaincsv.Column{Name: plaincsv.Simulated, Cell: func(int) string { return "" }}
	return writeOutput(simulatedLogKind.at(path), func(w io.Writer) error { return plaincsv.Write(w, log, mark) })
}

// writePicture writes a PNG file, with its mark in a chunk after the header.
func writePicture(path string, draw func(io.Writer) error) error {
	const headerSize, chunkTypeSize = 33, 4
	var png bytes.Buffer
	if err := draw(&png); err != nil {
		return err
	}
	mark := []byte(pictureKind.mark)
	chunk := append(binary.BigEndian.AppendUint32(nil, uint32(len(mark)-chunkTypeSize)), mark...)
	chunk = binary.BigEndian.AppendUint32(chunk, crc32.ChecksumIEEE(mark))
	return writeOutput(pictureKind.at(path), writing(slices.Insert(png.Bytes(), headerSize, chunk...)))
}

// writeModel writes a model with the parameters that were added by hand to the
// earlier files. Where they differ, the first file's stand.
func writeModel(c *console, path string, model modelfile.File, earlier ...string) error {
	var fresh bytes.Buffer
	if err := modelfile.Encode(&fresh, model); err != nil {
		return err
	}
	var added param.File
	for _, from := range earlier {
		file, err := readParameters(from)
		if err != nil {
			return err
		}
		added.Merge(file, "model")
	}
	text, kept, err := added.Graft(fresh.Bytes())
	if err != nil {
		return fmt.Errorf("the model cannot be saved: %w", err)
	}
	if len(kept) == 0 {
		return writeOutput(modelKind.at(path), writing(fresh.Bytes()))
	}
	if _, err := modelfile.Parse(text); err != nil {
		return fmt.Errorf("with %s, the model could not be read again: %w", strings.Join(kept, ", "), err)
	}
	c.log.Info().Msgf("keeping %s", strings.Join(kept, ", "))
	return writeOutput(modelKind.at(path), writing(text))
}

// readParameters reads the parameter file at path, if there is one.
func readParameters(path string) (param.File, error) {
	text, err := readHead(path)
	if err != nil {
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
