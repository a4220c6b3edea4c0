package main

import "github.com/ood-monitor/ood_monitor/internal/lab/demo"

type demoCommand struct{}

func (*demoCommand) Run(c *console) error {
	story, err := demo.Run()
	if err != nil {
		return err
	}
	c.printf("%s", story)
	return nil
}
