// Command compare prints how oodctl and scikit-learn's detectors find the changes in the same
// robots' logs, at matched false alarms and at their own thresholds. Its output is Markdown.
package main

import (
	"fmt"
	"io"
	"os"

	"github.com/alecthomas/kong"

	"github.com/ood-monitor/ood_monitor/internal/desk/scratch"
)

type flags struct {
	Oodctl  string `default:"bin/oodctl" help:"The oodctl to judge."`
	Python  string `default:"python3" env:"PYTHON" help:"A Python that has scikit-learn, SciPy and pandas."`
	Data    string `default:"../shared/data" help:"The recordings. Without them, only the toy robot is compared."`
	NoPeers bool   `help:"Leave out scikit-learn's detectors, which take most of the time."`
}

func main() {
	var f flags
	context := kong.Parse(&f)
	scratch.RemoveOnSignal()
	context.FatalIfErrorf(run(f, os.Stdout))
}

// detector holds an outcome for each robot, under each way to set its threshold.
// Those that it lacks are nil.
type detector struct {
	name string
	// matched is at the same false alarms as the others, fitted at its own threshold
	// for 6 an hour, and cautious at the default budget.
	matched, fitted, cautious []outcome
}

// add takes a robot's evidence, which alarms above 1 at 6 false alarms an hour.
func (d *detector) add(r robot, t tested) {
	d.matched, d.fitted = append(d.matched, t.at(t.matched(), r.Onset)), append(d.fitted, t.at(1, r.Onset))
}

func run(f flags, out io.Writer) error {
	folder, err := scratch.Folder()
	if err != nil {
		return err
	}
	defer scratch.Remove(folder)
	robots, err := findRobots(f.Data, folder)
	if err != nil {
		return err
	}
	ours := detector{name: "ood_monitor"}
	var peers peers
	for _, r := range robots {
		fmt.Fprintln(os.Stderr, r.name)
		if err := ours.addBuild(r, oodctl{f.Oodctl, folder}); err != nil {
			return err
		}
		if !f.NoPeers {
			if err := peers.add(f.Python, r); err != nil {
				return err
			}
		}
	}
	best, settings := peers.best(robots)
	printTables(out, robots, append([]detector{ours}, best...))
	_, err = fmt.Fprint(out, settings)
	return err
}

func (d *detector) addBuild(r robot, build oodctl) error {
	evidence, err := build.evidence(r, "--false-alarms-per-hour", "6")
	if err != nil {
		return err
	}
	d.add(r, evidence)
	if evidence, err = build.evidence(r); err != nil {
		return err
	}
	d.cautious = append(d.cautious, evidence.at(1, r.Onset))
	return nil
}
