package main

import (
	_ "embed"
	"encoding/json"
)

//go:embed run_prototype.py
var prototypeRunner string

// prototype runs the Python file at path, which is no part of this project.
func prototype(python, path string, r robot) (all tested, err error) {
	question, err := json.Marshal(r.manifest)
	if err != nil {
		return nil, err
	}
	answer, err := output("", question, python, append([]string{"-B", "-c", prototypeRunner, path, r.path(trainLog)}, r.tests()...)...)
	if err != nil {
		return nil, err
	}
	err = json.Unmarshal(answer, &all)
	return all, err
}
