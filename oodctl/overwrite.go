package main

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/ood-monitor/ood_monitor/internal/core/cli"
	"github.com/ood-monitor/ood_monitor/internal/core/plaincsv"
	"github.com/ood-monitor/ood_monitor/internal/desk/logs/bag"
	"github.com/ood-monitor/ood_monitor/internal/ros/param"
)

// kind is a kind of file that oodctl writes. Every file of a kind holds its mark.
type kind struct {
	name, mark string
	// heads says that the mark is a comment, which writeOutput puts first. Any other
	// is part of the content.
	heads bool
}

var (
	modelKind          = kind{name: "model", mark: " model.format: "}
	scoresKind         = kind{name: "table of scores", mark: "run,time,score,fallback,evidence,state,"}
	simulatedLogKind   = kind{name: "simulated log", mark: "," + plaincsv.Simulated + "\n"}
	pictureKind        = kind{name: "picture", mark: "tEXtSoftware\x00oodctl"}
	scoreReportKind    = reportKind("score")
	fleetReportKind    = reportKind("fleet")
	evaluateReportKind = reportKind("evaluate")
	worldKind          = yamlKind("world")
	robotKind          = yamlKind("robot")
	rangesKind         = yamlKind("set of ranges")
	policyKind         = yamlKind("policy")
	planKind           = yamlKind("plan")
)

func reportKind(command string) kind {
	return kind{name: "report of " + command, mark: " · oodctl " + command + "</title>"}
}

func yamlKind(name string) kind {
	return kind{name: name, mark: "# A " + name + ", written by oodctl.\n", heads: true}
}

// output is a file that a command writes. An empty path is no output.
type output struct {
	kind
	path string
}

func (k kind) at(path string) output { return output{k, path} }

// checkOutputs refuses an output that would replace an input, a file in an input's
// folder, another output, or a file that oodctl did not write as the same kind.
func checkOutputs(inputs []string, outputs ...output) error {
	for i, out := range outputs {
		if out.path == "" {
			continue
		}
		for _, input := range inputs {
			if replaces(out.path, input) {
				return fmt.Errorf("writing %s would overwrite the input %s", out.path, input)
			}
		}
		for _, other := range outputs[:i] {
			if samePath(out.path, other.path) {
				return cli.Usagef("two outputs are both %s", out.path)
			}
		}
		if err := out.checkKind(); err != nil {
			return err
		}
	}
	return nil
}

func replaces(output, input string) bool {
	existing, err := filepath.EvalSymlinks(output)
	return err == nil && (sameFile(existing, input) || sameFile(filepath.Dir(existing), input))
}

// samePath also holds for a file that does not exist yet.
func samePath(a, b string) bool {
	return sameFile(a, b) || filepath.Base(a) == filepath.Base(b) && sameFile(filepath.Dir(a), filepath.Dir(b))
}

func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

// checkKind passes a path with nothing to lose, or with a file of the output's kind.
func (o output) checkKind() error {
	if bag.Owns(o.path) {
		return fmt.Errorf("writing %s would change a bag: name another output", o.path)
	}
	head, err := readHead(o.path)
	if err != nil || len(head) == 0 || bytes.Contains(head, []byte(o.mark)) {
		return err
	}
	return fmt.Errorf("%s exists, and is no %s that oodctl wrote: name another output, or delete that file first",
		o.path, o.name)
}

// readHead returns the regular file at path, if there is one, up to the size of the largest model.
func readHead(path string) ([]byte, error) {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return nil, nil // writing will say what is wrong with the path
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("cannot tell what would be overwritten: %w", err)
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, param.MaxFileSize+1))
}
