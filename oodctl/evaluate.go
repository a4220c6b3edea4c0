package main

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/ood-monitor/ood_monitor/internal/desk/evaluate"
	"github.com/ood-monitor/ood_monitor/internal/lab/study/paired"
	"github.com/ood-monitor/ood_monitor/internal/lab/toy"
	"github.com/ood-monitor/ood_monitor/ood"
	"github.com/ood-monitor/ood_monitor/ood/modelfile"
)

type evaluateCommand struct {
	Model  string `required:"" placeholder:"FILE" help:"Model written by oodctl fit."`
	Report string `placeholder:"FILE" help:"Write an HTML page with charts."`
	JSON   bool   `help:"Print the result as JSON."`
	Sweep  bool   `help:"Also show each log's detections against the false alarms, had more or less evidence alarmed."`

	Nominal []string `group:"Labelled logs" sep:"none" placeholder:"LOG" help:"Log that should not alarm, and that the model was not fitted on. Repeatable."`
	Shifted []string `group:"Labelled logs" sep:"none" placeholder:"LOG" help:"Log that should alarm. Repeatable."`
	Onset   float64  `group:"Labelled logs" placeholder:"SECONDS" help:"When the shift begins in each shifted run (default: at its first reading)."`

	World        []string `group:"Simulation, where no log is given" placeholder:"WORLD" help:"Shifted worlds, by name or file (default: all that are built in)."`
	NominalWorld string   `group:"Simulation, where no log is given" default:"nominal" help:"World that the model was fitted in."`
	Policy       string   `group:"Simulation, where no log is given" default:"tight" help:"tight, cautious or a policy file."`
	Episodes     int      `group:"Simulation, where no log is given" default:"200" help:"Episodes in each world."`
	Seed         uint64   `group:"Simulation, where no log is given" default:"1000" help:"Seed. It should not be that of the training log."`
	ScoringFlags
}

// Validate is called by kong, which makes its errors usage errors.
func (cmd *evaluateCommand) Validate() error {
	switch {
	case cmd.labelled() && len(cmd.World) > 0:
		return errors.New("give labelled logs or --world, not both")
	case !(cmd.Onset >= 0) || math.IsInf(cmd.Onset, 0):
		return errors.New("--onset must be finite and not negative")
	case cmd.Onset > 0 && len(cmd.Shifted) == 0:
		return errors.New("--onset needs a --shifted log")
	}
	return nil
}

func (cmd *evaluateCommand) labelled() bool { return len(cmd.Nominal)+len(cmd.Shifted) > 0 }

func (cmd *evaluateCommand) Run(c *console) error {
	inputs := slices.Concat([]string{cmd.Model, cmd.NominalWorld, cmd.Policy}, cmd.Nominal, cmd.Shifted, cmd.World)
	if err := checkOutputs(inputs, evaluateReportKind.at(cmd.Report)); err != nil {
		return err
	}
	file, err := cmd.readModel(cmd.Model)
	if err != nil {
		return err
	}
	var result evaluate.Result
	if cmd.labelled() {
		result, err = cmd.onLogs(c, file)
	} else {
		result, err = cmd.inSimulation(file)
	}
	if err != nil {
		return err
	}
	if cmd.Report != "" {
		if err := writeOutput(evaluateReportKind.at(cmd.Report), func(w io.Writer) error {
			return result.WriteHTML(w, cmd.Model)
		}); err != nil {
			return err
		}
	}
	return printResult(c, result, cmd.JSON)
}

func (cmd *evaluateCommand) onLogs(c *console, file modelfile.File) (evaluate.Result, error) {
	info := file.Model.Info()
	var nominal *evaluate.Condition
	if len(cmd.Nominal) > 0 {
		nominal = evaluate.NewCondition("nominal", 0, info)
		if err := cmd.replay(c, cmd.Nominal, file, nominal); err != nil {
			return evaluate.Result{}, err
		}
	}
	if len(cmd.Shifted) == 0 {
		return cmd.measure(info, nominal)
	}
	shifted := evaluate.NewCondition("shifted", cmd.Onset, info)
	if err := cmd.replay(c, cmd.Shifted, file, shifted); err != nil {
		return evaluate.Result{}, err
	}
	return cmd.measure(info, nominal, shifted)
}

func (cmd *evaluateCommand) inSimulation(file modelfile.File) (evaluate.Result, error) {
	policy, err := toy.LoadPolicy(cmd.Policy)
	if err != nil {
		return evaluate.Result{}, err
	}
	shifted := slices.Clone(cmd.World)
	if len(shifted) == 0 {
		shifted = toy.WorldNames()
	}
	shifted = slices.DeleteFunc(shifted, func(name string) bool { return name == cmd.NominalWorld })

	var conditions []*evaluate.Condition
	for _, name := range append([]string{cmd.NominalWorld}, shifted...) {
		world, err := toy.LoadWorld(name)
		if err != nil {
			return evaluate.Result{}, err
		}
		trial := toy.NewRobot(world, cmd.Seed).Trial(policy, nil)
		trial.Model, trial.Monitor = file.Model, new(cmd.monitorOptions())
		condition, err := paired.Simulate(name, trial, cmd.Episodes)
		if err != nil {
			return evaluate.Result{}, fmt.Errorf("simulating, since there is no --nominal or --shifted log: %w", err)
		}
		conditions = append(conditions, condition)
	}
	return cmd.measure(file.Model.Info(), conditions[0], conditions[1:]...)
}

func (cmd *evaluateCommand) measure(info ood.Info, nominal *evaluate.Condition, shifted ...*evaluate.Condition) (evaluate.Result, error) {
	result, err := evaluate.Evaluate(info, nominal, shifted...)
	if cmd.Sweep {
		result.Sweep = evaluate.NewSweep(nominal, shifted...)
	}
	return result, err
}
