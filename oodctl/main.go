// Command oodctl fits, scores and evaluates models offline. It needs no ROS.
package main

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/alecthomas/kong"
	"github.com/rs/zerolog"

	"github.com/ood-monitor/ood_monitor/internal/scratch"
)

type commands struct {
	Demo     demoCommand     `cmd:"" group:"Start here" help:"Watch the monitor save a toy robot. Needs no ROS."`
	Inspect  inspectCommand  `cmd:"" group:"Your logs" help:"List a log's topics, with their rates, gaps and means."`
	Fit      fitCommand      `cmd:"" group:"Your logs" help:"Fit a model to logs of normal driving."`
	Score    scoreCommand    `cmd:"" group:"Your logs" help:"Score logs against a model, as the live monitor would."`
	Evaluate evaluateCommand `cmd:"" group:"Your logs" help:"Measure a model's false alarms and detections, on labelled logs or in simulation."`
	Identify identifyCommand `cmd:"" group:"Your logs" help:"Measure a robot's gain, drag and command lag from its logs."`
	Simulate simulateCommand `cmd:"" group:"The toy robot" help:"Drive the toy robot, with or without the monitor."`
	Train    trainCommand    `cmd:"" group:"The toy robot" help:"Search for a policy that holds up outside its simulator."`
	Stress   stressCommand   `cmd:"" group:"The toy robot" help:"Find where a policy fails, and whether the monitor notices."`
	Transfer transferCommand `cmd:"" group:"The toy robot" help:"Compare the training strategies on the floor, delay by delay."`
	Explore  exploreCommand  `cmd:"" group:"The toy robot" help:"Train unattended, with and without the look-ahead."`
}

// Exit statuses. An alarm is a result, so it exits 0 unless asked otherwise.
const (
	exitFailed = 1
	exitUsage  = 2
	exitAlarm  = 3
)

// errAlarm ends a command that was asked to fail on an alarm.
var errAlarm = errors.New("the monitor alarmed")

func main() {
	scratch.RemoveOnSignal()
	os.Exit(run(os.Args[1:], os.Stdout, os.Stderr))
}

func run(args []string, stdout, stderr io.Writer) int {
	parser := kong.Must(new(commands),
		kong.Name("oodctl"),
		kong.Description("Fit a model to a robot's logs, and find where it stops behaving as it did."),
		kong.Writers(stdout, stderr),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true}),
	)
	if len(args) == 0 {
		args = []string{"--help"}
	}
	command, err := parser.Parse(args)
	if err != nil {
		fmt.Fprintf(stderr, "oodctl: %v (see oodctl --help)\n", err)
		return exitUsage
	}
	log := zerolog.New(zerolog.ConsoleWriter{Out: stderr, NoColor: true, PartsExclude: []string{zerolog.TimestampFieldName}})
	if err := command.Run(&console{out: stdout, err: stderr, log: log}); err != nil {
		fmt.Fprintf(stderr, "oodctl: %v\n", err)
		if errors.Is(err, errAlarm) {
			return exitAlarm
		}
		return exitFailed
	}
	return 0
}
