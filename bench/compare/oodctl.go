package main

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
)

// output runs a program in a folder, and returns what it prints.
func output(folder string, input []byte, program string, args ...string) ([]byte, error) {
	var complaints bytes.Buffer
	command := exec.Command(program, args...)
	command.Dir, command.Stdin, command.Stderr = folder, bytes.NewReader(input), &complaints
	printed, err := command.Output()
	if err != nil {
		return nil, fmt.Errorf("%s: %w\n%s", program, err, &complaints)
	}
	return printed, nil
}

// oodctl is a build of the program, run as a user would.
type oodctl struct {
	program, scratch string
}

// flags tell a fit of the robot's columns.
func (r robot) flags() (flags []string) {
	for _, name := range r.Signals {
		flags = append(flags, "--signal", name)
	}
	for _, name := range r.controls() {
		flags = append(flags, "--command", name)
	}
	return flags
}

// evidence fits a model with some options, and scores the robot's tests.
func (o oodctl) evidence(r robot, options ...string) (tested, error) {
	model, scores := filepath.Join(o.scratch, "model.yaml"), filepath.Join(o.scratch, "scores.csv")
	defer os.Remove(model)
	if _, err := output("", nil, o.program,
		slices.Concat([]string{"fit", r.path(trainLog), "-o", model}, r.flags(), options)...); err != nil {
		return nil, err
	}
	var all tested
	for _, path := range r.tests() {
		args := []string{"score", path, "--model", model, "-o", scores}
		_, errScore := output("", nil, o.program, args...)
		text, errRead := os.ReadFile(scores)
		clips, errParse := parseScores(text)
		if err := errors.Join(errScore, errRead, errParse); err != nil {
			return nil, err
		}
		all = append(all, clips)
	}
	return all, nil
}

// parseScores returns the evidence of each run in a scores.csv.
func parseScores(text []byte) ([]clip, error) {
	const run, time, evidence = 0, 1, 4
	rows, err := csv.NewReader(bytes.NewReader(text)).ReadAll()
	var clips []clip
	var start float64
	for i := 1; err == nil && i < len(rows); i++ {
		at, errTime := strconv.ParseFloat(rows[i][time], 64)
		value, errValue := strconv.ParseFloat(rows[i][evidence], 64)
		if err = errors.Join(errTime, errValue); i == 1 || rows[i][run] != rows[i-1][run] {
			clips, start = append(clips, clip{}), at
		}
		c := &clips[len(clips)-1]
		c.Times, c.Values = append(c.Times, at-start), append(c.Values, value)
	}
	return clips, err
}
