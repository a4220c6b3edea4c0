package main

import (
	"fmt"

	"github.com/ood-monitor/ood_monitor/internal/core/cli"
	"github.com/ood-monitor/ood_monitor/internal/core/display"
	"github.com/ood-monitor/ood_monitor/internal/desk/plan"
	"github.com/ood-monitor/ood_monitor/ood/modelfile"
)

type planCommand struct {
	Model       string    `arg:"" help:"The model to teach."`
	MaxSpeed    float64   `required:"" placeholder:"M/S" help:"Highest forward speed."`
	MaxReverse  float64   `placeholder:"M/S" help:"Highest reverse speed (default: none)."`
	MaxSideways float64   `placeholder:"M/S" help:"Highest sideways speed (default: none)."`
	MaxTurn     float64   `default:"0.5" help:"Highest turn rate, in rad/s."`
	Space       []float64 `required:"" placeholder:"LENGTH,WIDTH" help:"Metres of free floor for the robot's centre. It starts in the middle, facing along the length."`
	Seconds     float64   `default:"120" help:"Length of the drive."`
	Output      string    `short:"o" placeholder:"FILE" help:"Write the manoeuvres as YAML, which simulate --plan rehearses."`
	JSON        bool      `help:"Print the result as JSON."`
}

func (cmd *planCommand) Run(c *console) error {
	if len(cmd.Space) != 2 {
		return cli.Usagef("--space takes a length and a width, as in 6,4")
	}
	if err := checkOutputs([]string{cmd.Model}, planKind.at(cmd.Output)); err != nil {
		return err
	}
	file, err := modelfile.Read(cmd.Model)
	if err != nil {
		return err
	}
	drive, err := plan.New(file.Model, plan.Limits{
		Forward: cmd.MaxSpeed, Reverse: cmd.MaxReverse, Sideways: cmd.MaxSideways, Turn: cmd.MaxTurn,
		Length: cmd.Space[0], Width: cmd.Space[1], Seconds: cmd.Seconds,
	})
	if err != nil {
		return err
	}
	if cmd.Output != "" {
		if err := writeOutput(planKind.at(cmd.Output), drive.Encode); err != nil {
			return err
		}
	}
	if cmd.JSON {
		return printJSON(c, drive)
	}
	c.printf("%s of the commands within these limits are unfamiliar.\n", display.Percent(drive.Unfamiliar))
	if len(drive.Manoeuvres) > 0 {
		c.printf("Start in the middle, facing along the length, and record. Positions are dead reckoning:\n")
		c.printf("keep a hand on the stop, and steer back if the robot strays.\n\n%v", manoeuvreTable(drive))
	}
	return nil
}

func manoeuvreTable(drive plan.Plan) display.Table {
	var table display.Table
	for _, name := range []string{"at, s", "hold, s", "vx", "vy", "wz", "ends ahead, m", "left, m", "facing", "then"} {
		table.Columns = append(table.Columns, display.Column{Name: name, Numeric: name != "then"})
	}
	var time float64
	for _, m := range drive.Manoeuvres {
		var sideways, then string
		if m.EndsLeg {
			then = "go back to the start"
		}
		if m.Sideways != 0 {
			sideways = fmt.Sprintf("%.2f", m.Sideways)
		}
		table.Rows = append(table.Rows, []string{
			fmt.Sprintf("%.1f", time), fmt.Sprintf("%.1f", m.Seconds), fmt.Sprintf("%.2f", m.Forward), sideways, fmt.Sprintf("%.2f", m.Turn),
			fmt.Sprintf("%.1f", m.End[0]), fmt.Sprintf("%.1f", m.End[1]), fmt.Sprintf("%.0f°", m.End[2]), then,
		})
		time += m.Seconds
	}
	return table.WithoutBlankColumns()
}
