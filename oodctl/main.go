// Command oodctl fits, scores and evaluates models offline. It needs no ROS.
package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"syscall"

	"github.com/alecthomas/kong"
	"github.com/rs/zerolog"
	"github.com/willabides/kongplete"

	"github.com/ood-monitor/ood_monitor/internal/core/cli"
	"github.com/ood-monitor/ood_monitor/internal/core/display"
	"github.com/ood-monitor/ood_monitor/internal/desk/scratch"
)

type commands struct {
	Version kong.VersionFlag `help:"Print the version."`

	Demo     demoCommand     `cmd:"" group:"Start here" help:"Watch the monitor save a toy robot. Needs no ROS."`
	Inspect  inspectCommand  `cmd:"" group:"Your logs" help:"List a log's topics, with their rates, gaps and means."`
	Fit      fitCommand      `cmd:"" group:"Your logs" help:"Fit a model to logs of normal driving."`
	Teach    teachCommand    `cmd:"" group:"Your logs" help:"Add a black box or a log to a model, without the logs that it was fitted on."`
	Diff     diffCommand     `cmd:"" group:"Your logs" help:"Say how two models differ, in sensitivity too."`
	Score    scoreCommand    `cmd:"" group:"Your logs" help:"Score logs against a model, as the live monitor would."`
	Review   reviewCommand   `cmd:"" group:"Your logs" help:"Serve a page on which to look at every event, label it, and update the model."`
	Evaluate evaluateCommand `cmd:"" group:"Your logs" help:"Measure a model's false alarms and detections, on labelled logs or in simulation."`
	Fleet    fleetCommand    `cmd:"" group:"Your logs" help:"Rank a fleet by wear, and judge a policy that some of its robots run."`
	Plan     planCommand     `cmd:"" group:"Your logs" help:"Plan the short drive that would teach a model most. It drives nothing."`
	Identify identifyCommand `cmd:"" group:"Your logs" help:"Measure a robot's gain, drag and command lag from its logs."`
	Simulate simulateCommand `cmd:"" group:"The toy robot" help:"Drive a simulated robot, with or without the monitor."`
	Train    trainCommand    `cmd:"" group:"The toy robot" help:"Search for a policy that holds up outside its simulator."`
	Adapt    adaptCommand    `cmd:"" group:"The toy robot" help:"Train, roll out, and move the randomization until it matches the target."`
	Stress   stressCommand   `cmd:"" group:"The toy robot" help:"Find where a policy fails, and whether the monitor notices."`
	Transfer transferCommand `cmd:"" group:"The toy robot" help:"Compare the training strategies on the floor, delay by delay."`
	Explore  exploreCommand  `cmd:"" group:"The toy robot" help:"Train unattended, with and without the look-ahead."`

	Neural    neuralCommand    `cmd:"" group:"The MuJoCo robot" help:"A neural policy that says how unsure it is."`
	Fallbacks fallbacksCommand `cmd:"" group:"The MuJoCo robot" help:"Compare crashes and time with no monitor, a fixed limit and the governor."`

	Completion completionCommand `cmd:"" group:"Set up" help:"Print a shell's set-up for tab completion, as in: source <(oodctl completion bash)"`
}

// Exit statuses. An alarm is a result, so it exits 0 unless asked otherwise.
const (
	exitFailed     = cli.ExitFailed
	exitUsage      = cli.ExitUsage
	exitAlarm      = 3
	exitBrokenPipe = 128 + int(syscall.SIGPIPE)
)

// errAlarm ends a command that was asked to fail on an alarm.
var errAlarm = errors.New("the monitor alarmed")

func main() {
	scratch.RemoveOnSignal()
	os.Exit(run(os.Args[1:], os.Stdout, os.Stderr))
}

func run(args []string, stdout, stderr io.Writer) int {
	answered := -1 // the status of --help, --version or a completion
	parser := kong.Must(new(commands),
		kong.Name("oodctl"),
		kong.Description("Fit a model to a robot's logs, and find where it stops behaving as it did."),
		kong.Writers(stdout, stderr),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true}),
		kong.Vars{"version": "oodctl " + cli.Version},
		kong.Exit(func(status int) { answered = status }),
	)
	if kongplete.Complete(parser); answered >= 0 {
		return answered
	}
	if len(args) == 0 {
		args = []string{"--help"}
	}
	command, err := parser.Parse(args)
	if answered >= 0 {
		return answered
	}
	progress := stderr // it moves the cursor
	stdout, stderr = display.Terminal{Out: stdout}, display.Terminal{Out: stderr}
	if err != nil {
		fmt.Fprintf(stderr, "oodctl: %v (see oodctl --help)\n", err)
		return exitUsage
	}
	log := zerolog.New(zerolog.ConsoleWriter{Out: stderr, NoColor: true, PartsExclude: []string{zerolog.TimestampFieldName}})
	err = command.Run(&console{out: stdout, err: progress, log: log})
	switch {
	case err == nil:
		return 0
	case errors.Is(err, syscall.EPIPE): // as under `| head`
		return exitBrokenPipe
	}
	fmt.Fprintf(stderr, "oodctl: %v\n", err)
	if errors.Is(err, errAlarm) {
		return exitAlarm
	}
	return cli.ExitStatus(err)
}
