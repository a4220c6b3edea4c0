package main

import (
	"github.com/ood-monitor/ood_monitor/internal/core/cli"
	"github.com/ood-monitor/ood_monitor/internal/lab/mujoco"
	"github.com/ood-monitor/ood_monitor/internal/lab/study/fallbacks"
	"github.com/ood-monitor/ood_monitor/internal/lab/warehouse"
	"github.com/ood-monitor/ood_monitor/internal/robot/governor"
)

type fallbacksCommand struct {
	World       []string  `help:"Changes to try, as names or world files (default: all seven)."`
	ChangeAt    []float64 `default:"3,12" placeholder:"FROM,TO" help:"Seconds until the change: one time, or a range to draw from."`
	Policy      string    `default:"tight" help:"tight, cautious, or a policy file."`
	Episodes    int       `default:"50" help:"Episodes for each change and fallback."`
	Seed        uint64    `default:"1" help:"Seed of the days and the noise."`
	Model       string    `placeholder:"FILE" help:"Watch with this model, in place of fitting one."`
	Days        int       `default:"40" help:"Healthy episodes to fit the model to."`
	Distance    float64   `default:"0.5" help:"Metres within which the governed robot must stop."`
	Probability float64   `default:"0.99" help:"Probability that it does."`
	Picture     string    `placeholder:"FILE" help:"Draw the first episode of the first world, as a PNG."`
	JSON        bool      `help:"Print the result as JSON."`
}

func (cmd *fallbacksCommand) Run(c *console) error {
	inputs := append([]string{cmd.Model, cmd.Policy}, cmd.World...)
	if err := checkOutputs(inputs, pictureKind.at(cmd.Picture)); err != nil {
		return err
	}
	study, err := cmd.study()
	if err != nil {
		return err
	}
	if cmd.Picture != "" {
		if err := writePicture(cmd.Picture, study.Picture); err != nil {
			return err
		}
	}
	result, err := study.Run()
	if err != nil {
		return err
	}
	return printResult(c, result, cmd.JSON)
}

func (cmd *fallbacksCommand) study() (fallbacks.Study, error) {
	change, err := changeAt(cmd.ChangeAt)
	s := fallbacks.Study{
		Worlds: cmd.World, From: change.From, To: change.To, Episodes: cmd.Episodes, Seed: cmd.Seed,
		Governor: governor.Config{Distance: cmd.Distance, Probability: cmd.Probability},
	}
	if err != nil {
		return s, err
	}
	if err := s.Governor.Validate(); err != nil {
		return s, cli.Usage(err)
	}
	if s.Worlds == nil {
		s.Worlds = mujoco.WorldNames()
	}
	for _, world := range s.Worlds { // before the long wait
		if _, err := mujoco.LoadWorld(world); err != nil {
			return s, err
		}
	}
	if s.Policy, err = warehouse.LoadFollower(cmd.Policy); err != nil {
		return s, err
	}
	if s.Model, err = optionalModel(cmd.Model); cmd.Model == "" {
		s.Model, err = fallbacks.Fit(s.Policy, cmd.Days, cmd.Seed)
	}
	return s, err
}
