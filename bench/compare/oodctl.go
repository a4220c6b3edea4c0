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

// releasedCommit is the last release, which knew only velocities.
const releasedCommit = "cbd7e8b"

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

// buildReleased builds the released oodctl from the checkout's history.
func buildReleased(scratch string) (string, error) {
	source, program := filepath.Join(scratch, "released"), filepath.Join(scratch, "oodctl")
	archive, err := output("", nil, "git", "archive", "--prefix=released/", releasedCommit)
	if err == nil {
		_, err = output(scratch, archive, "tar", "-x")
	}
	if err == nil {
		_, err = output(source, nil, "go", "build", "-o", program, "./oodctl")
	}
	if err != nil {
		return "", fmt.Errorf("building the release, for want of --released: %w", err)
	}
	return program, nil
}

// oodctl is a build of the program, run as a user would.
type oodctl struct {
	program, scratch string
	released         bool
}

// flags tell a fit of the robot's columns. The release takes no other signals, and
// a throttle and a steering angle only as the commands of vx and wz.
func (o oodctl) flags(r robot) (flags []string) {
	if o.released {
		for i, control := range r.controls()[:min(len(r.controls()), 2)] {
			flags = append(flags, "--column", []string{"cmd_vx=", "cmd_wz="}[i]+control)
		}
		return flags
	}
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
	if _, err := output("", nil, o.program, slices.Concat([]string{"fit", r.path(trainLog), "-o", model}, o.flags(r), options)...); err != nil {
		return nil, err
	}
	var all tested
	for _, path := range r.tests() {
		args := []string{"score", path, "--model", model, "-o", scores}
		if o.released {
			args = append(args, o.flags(r)...) // Its models do not remember them.
		}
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
