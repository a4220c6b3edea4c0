//go:build python

package main

// These are the C functions that the Python package calls. It builds this program as a shared library.

// #include <stdint.h>
// #include <stdlib.h>
import "C"

import (
	"bytes"
	"encoding/json"
	"fmt"
	"runtime/cgo"
	"unsafe"

	"github.com/ood-monitor/ood_monitor/internal/desk/batch"
	"github.com/ood-monitor/ood_monitor/ood"
	"github.com/ood-monitor/ood_monitor/ood/modelfile"
)

// request is one call. Its JSON names the Method, and gives what that needs.
type request struct {
	Method string
	Args   []string
	Model  string // the text of its file
	Count  int
	Rate   float64
	Batch  cgo.Handle
	Robots []int
}

func (r *request) answer() (any, error) {
	switch r.Method {
	case "run":
		var stdout, stderr bytes.Buffer
		status := run(r.Args, &stdout, &stderr)
		return map[string]any{"status": status, "stdout": stdout.String(), "stderr": stderr.String()}, nil
	case "describe", "open":
		return r.aboutModel()
	case "cause":
		return r.Batch.Value().(*batch.Batch).Cause(r.Robots[0]), nil
	case "reset":
		for _, robot := range r.Robots {
			r.Batch.Value().(*batch.Batch).Reset(robot)
		}
	case "close":
		r.Batch.Delete()
	}
	return nil, nil
}

func (r *request) aboutModel() (any, error) {
	file, err := modelfile.Parse([]byte(r.Model))
	if err != nil {
		return nil, err
	}
	if r.Method == "open" {
		robots, err := batch.New(file, r.Count, r.Rate)
		if err != nil {
			return nil, err
		}
		return cgo.NewHandle(robots), nil
	}
	var states []string
	for state := range ood.StateSevere + 1 {
		states = append(states, state.String())
	}
	info := file.Model.Info()
	return map[string]any{
		"signals": ood.Names(info.Signals), "commands": batch.Commands(file), "rate": info.Rate,
		"parameters": append([]ood.Parameter{}, info.Parameters...), "states": states,
	}, nil
}

// oodCall answers a request with JSON that holds a "result" or an "error". The caller passes that to oodFree.
//
//export oodCall
func oodCall(text *C.char) (reply *C.char) {
	encode := func(key string, value any) *C.char {
		encoded, _ := json.Marshal(map[string]any{key: value}) // it holds only text and finite numbers
		return C.CString(string(encoded))
	}
	defer func() { // a panic must not end the interpreter
		if cause := recover(); cause != nil {
			reply = encode("error", fmt.Sprint(cause))
		}
	}()
	var r request
	if err := json.Unmarshal([]byte(C.GoString(text)), &r); err != nil {
		return encode("error", err.Error())
	}
	result, err := r.answer()
	if err != nil {
		return encode("error", err.Error())
	}
	return encode("result", result)
}

//export oodFree
func oodFree(reply *C.char) { C.free(unsafe.Pointer(reply)) }

// oodStep is Batch.Step on arrays of the batch's shape.
//
//export oodStep
func oodStep(handle C.uintptr_t, values, commands, results *C.double) {
	robots := cgo.Handle(handle).Value().(*batch.Batch)
	count, signals, commanded, width := robots.Shape()
	rows := func(first *C.double, width int) []float64 { return unsafe.Slice((*float64)(first), count*width) }
	robots.Step(rows(values, signals), rows(commands, commanded), rows(results, width))
}
