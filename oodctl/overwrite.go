package main

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/ood-monitor/ood_monitor/internal/cli"
	"github.com/ood-monitor/ood_monitor/internal/logs/bag"
	"github.com/ood-monitor/ood_monitor/internal/logs/table"
)

const numericCell = ` *"?[-+]?\.?\d[-+.:\deETZ]*"? *`

var (
	// result matches what oodctl writes other than logs: a page, scores, a model,
	// or a file with a format version.
	result = regexp.MustCompile(`\A(?i:<!doctype html|run,time,score,)|(?m)^(format_version|\s+ros__parameters):`)
	// readings matches a table's row with a number in it, an echoed message, or a bag's metadata.
	readings = regexp.MustCompile(`(?m)^` + numericCell + `[,;\t|]|^[^#\n]*[,;\t|]` + numericCell + `([,;\t|]|\r?$)|^(header|linear|rosbag2_bagfile_information):\r?$`)
	// blackBoxName matches the name of a black box's file.
	blackBoxName = regexp.MustCompile(`^alarm-\d`)
)

// checkOutputs refuses an output that would replace a log, an input, a file in
// an input's folder, or another output. An empty name is no output.
func checkOutputs(outputs, inputs []string) error {
	if err := checkOverlap(outputs, inputs); err != nil {
		return err
	}
	for _, output := range outputs {
		if err := checkNoLog(output); err != nil {
			return err
		}
	}
	return nil
}

// checkOverlap is checkOutputs for an output that is itself a log.
func checkOverlap(outputs, inputs []string) error {
	for i, output := range outputs {
		if output == "" {
			continue
		}
		for _, input := range inputs {
			if replaces(output, input) {
				return fmt.Errorf("writing %s would overwrite the input %s", output, input)
			}
		}
		for _, other := range outputs[:i] {
			if sameFile(output, other) || filepath.Base(output) == filepath.Base(other) && sameFile(filepath.Dir(output), filepath.Dir(other)) {
				return cli.Usagef("two outputs are both %s", output)
			}
		}
	}
	return nil
}

func replaces(output, input string) bool {
	existing, err := filepath.EvalSymlinks(output)
	return err == nil && (sameFile(existing, input) || sameFile(filepath.Dir(existing), input))
}

func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

// checkNoLog refuses a path that may hold a log, even one that oodctl cannot
// read: any part of a bag, any binary file but a picture, and any table of numbers.
func checkNoLog(path string) error {
	head, err := readHead(path, table.MaxRow)
	if err != nil {
		return err
	}
	binary := slices.ContainsFunc(head, func(b byte) bool { return b < '\t' })
	if bytes.HasPrefix(head, []byte("\x89PNG")) {
		return nil
	}
	if bag.Owns(path) || binary || !result.Match(head) && readings.Match(head) {
		return fmt.Errorf("writing %s would overwrite a log: name another output, or delete that file first", path)
	}
	return nil
}

// readHead returns the start of the regular file at path, if there is one.
func readHead(path string, size int64) ([]byte, error) {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return nil, nil // writing will say what is wrong with the path
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("cannot tell what would be overwritten: %w", err)
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, size))
}

// sameSimulator reports whether the file at path comes from the simulator that
// made a new log: it has the same columns, and its clock ticks alike.
func sameSimulator(path string, log []byte) bool {
	const rows = 3
	opening := func(text []byte) [][]byte {
		lines := bytes.SplitN(text, []byte("\n"), rows+2)
		lines = lines[:min(len(lines), rows+1)]
		for i := 1; i < len(lines); i++ {
			lines[i], _, _ = bytes.Cut(lines[i], []byte(","))
		}
		return lines
	}
	old, err := readHead(path, table.MaxRow)
	return err == nil && !blackBoxName.MatchString(filepath.Base(path)) && slices.EqualFunc(opening(old), opening(log), bytes.Equal)
}
