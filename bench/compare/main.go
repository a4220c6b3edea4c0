// Command compare prints how the two methods and scikit-learn's EllipticEnvelope
// and OneClassSVM detect shifts in the same logs, at matched false alarms. Its
// output is the Markdown that docs/evaluation.md carries.
package main

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/ood-monitor/ood_monitor/internal/display"
	"github.com/ood-monitor/ood_monitor/internal/evaluate"
)

type flags struct {
	Python string `default:"python3" env:"PYTHON" help:"A Python that has scikit-learn."`
	Data   string `default:"../shared/data" help:"The public recordings. Without them, only the toy robot is compared."`
}

func main() {
	var f flags
	context := kong.Parse(&f)
	context.FatalIfErrorf(run(f, os.Stdout))
}

func run(f flags, out io.Writer) error {
	datasets, err := loadDatasets(f.Data)
	if err != nil {
		return err
	}
	var version string
	for _, d := range datasets {
		ours, rate, err := d.ours()
		if err != nil {
			return fmt.Errorf("%s: %w", d.name, err)
		}
		var peers []outcome
		if peers, version, err = d.peers(f.Python, rate); err != nil {
			return err
		}
		d.print(out, append(ours, peers...))
	}
	fmt.Fprintf(out, "The peers are those of scikit-learn %s.\n", version)
	return nil
}

// print writes a table whose cells are the runs caught and their median delay.
func (d dataset) print(out io.Writer, outcomes []outcome) {
	row := func(cells []string) { fmt.Fprintf(out, "| %s |\n", strings.Join(cells, " | ")) }
	header := []string{"detector", fmt.Sprintf("false alarms of %d", len(d.nominal))}
	for _, shift := range d.shifts {
		header = append(header, fmt.Sprintf("%s, of %d", shift.name, len(shift.runs)))
	}
	fmt.Fprintf(out, "**%s**\n\n", d.name)
	row(header)
	row(slices.Repeat([]string{"---"}, len(header)))
	for _, o := range outcomes {
		cells := []string{o.detector, fmt.Sprint(o.falseAlarms)}
		for _, delays := range o.delays {
			cell := fmt.Sprint(len(delays))
			if delay := evaluate.NewDelay(delays); delay != nil {
				cell += " at " + display.Seconds(delay.Median)
			}
			cells = append(cells, cell)
		}
		row(cells)
	}
	fmt.Fprintln(out)
}
