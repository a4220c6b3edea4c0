package main

import (
	"os/exec"

	"github.com/ood-monitor/ood_monitor/internal/desk/scratch"
	"github.com/ood-monitor/ood_monitor/internal/lab/demo"
	"github.com/ood-monitor/ood_monitor/ood"
)

type demoCommand struct {
	Review bool `help:"End by opening the review page on the demo's logs."`
	ServingFlags
}

func (cmd *demoCommand) Run(c *console) error {
	story, err := demo.Run()
	if err != nil {
		return err
	}
	if c.printf("%s", story); !cmd.Review {
		return nil
	}
	folder, err := scratch.Folder()
	if err != nil {
		return err
	}
	defer scratch.Remove(folder)
	logs, model, err := story.Save(folder)
	if err != nil {
		return err
	}
	o := ood.DefaultOptions()
	page := reviewCommand{Paths: []string{logs}, Model: model, ScoringFlags: ScoringFlags{
		Timeout: o.Timeout, HealthyWindow: o.HealthyWindow, RateTolerance: o.RateTolerance,
	}}
	library, err := page.library(c, folder)
	if err != nil {
		return err
	}
	c.printf("\n")
	return cmd.serve(c, library, func(url string) {
		_ = exec.Command("xdg-open", url).Start() // without a desktop, the printed address serves
	})
}
