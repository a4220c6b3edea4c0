package main

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/ood-monitor/ood_monitor/internal/core/cli"
	"github.com/ood-monitor/ood_monitor/internal/core/signal"
	"github.com/ood-monitor/ood_monitor/internal/desk/advice"
	"github.com/ood-monitor/ood_monitor/ood"
	"github.com/ood-monitor/ood_monitor/ood/modelfile"
)

// fitCommand keeps the options of both methods as pointers, because giving one
// also chooses its method.
type fitCommand struct {
	Logs   []string `arg:"" optional:"" name:"log" help:"Bags or CSV files of normal driving."`
	Output string   `short:"o" required:"" placeholder:"model.yaml" help:"The model file to write."`
	Method *string  `enum:"dynamics,gaussian" placeholder:"METHOD" help:"dynamics (the default where the logs have commands or named signals) or gaussian."`
	JSON   bool     `help:"Print the summary as JSON."`
	JournalFlags

	FalseAlarmsPerHour *float64 `group:"Method dynamics" placeholder:"R" help:"False alarms to allow in an hour of driving (default: 0.025, one in 40 hours)."`
	Mode               []string `group:"Method dynamics" sep:"none" placeholder:"NAME=LOG" help:"A log of one way to be normal, such as loaded. Repeatable, also for one name."`
	Parameters         string   `group:"Method dynamics" placeholder:"FILE" help:"A CSV file of the true parameters in each simulated episode."`
	IgnoreVibration    bool     `group:"Method dynamics" help:"Do not raise the flag when the robot shakes less than in the logs."`

	FPR    *float64 `group:"Method gaussian" name:"fpr" placeholder:"P" help:"Share of the training readings above the threshold (default: 0.01)."`
	Window *int     `group:"Method gaussian" placeholder:"N" help:"Readings that the alarm looks at (default: 5)."`
	Count  *int     `group:"Method gaussian" placeholder:"K" help:"How many of them must exceed (default: 3, or the window if less)."`

	LogFlags
}

// Validate is called by kong, which makes its errors usage errors.
func (f *fitCommand) Validate() error {
	window := valueOr(f.Window, ood.DefaultGaussianOptions().Window)
	switch count, fpr, rate := valueOr(f.Count, 1), valueOr(f.FPR, 0.5), valueOr(f.FalseAlarmsPerHour, 1); {
	case len(f.Logs)+len(f.Mode) == 0:
		return errors.New("expected a log, or --mode NAME=LOG")
	case count < 1 || count > window:
		return fmt.Errorf("the alarm needs 1 <= count <= window, not count %d and window %d", count, window)
	case !(fpr > 0 && fpr < 1):
		return fmt.Errorf("--fpr must lie between 0 and 1, not %g", fpr)
	case !(rate > 0) || math.IsInf(rate, 0):
		return fmt.Errorf("false alarms per hour must be positive and finite, not %g", rate)
	}
	return nil
}

func (f *fitCommand) Run(c *console) error {
	if f.Output == "" {
		return cli.Usagef("-o needs a file name")
	}
	paths, modes, err := f.paths()
	if err != nil {
		return err
	}
	if err := checkOutputs(append([]string{f.Parameters}, paths...), modelKind.at(f.Output)); err != nil {
		return err
	}
	method, err := f.askedMethod()
	if err != nil {
		return err
	}
	f.healthy, f.parameters = !f.LearnAlarms, f.Parameters
	log, layout, err := f.open(c, paths, modes, nil, commandsOptional)
	if err != nil {
		return err
	}
	if method == "" {
		method = defaultMethod(c, log, layout)
	}
	stop := c.working("fitting")
	defer stop()
	model, notices, err := f.fit(method, log)
	if err != nil {
		return err
	}
	summary, err := advice.Summarize(model, log, func(part ood.Log) (ood.Model, error) {
		model, _, err := f.fit(method, part)
		return model, err
	})
	if stop(); err != nil {
		return err
	}
	for _, notice := range notices {
		c.log.Info().Msg(notice)
	}
	file := modelfile.File{Model: model, Layout: layout, Fitted: time.Now()}
	if err := writeModel(c, f.Output, file, f.Output); err != nil {
		return err
	}
	if err := printResult(c, summary, f.JSON); err != nil {
		return err
	}
	for _, warning := range summary.Warnings {
		c.log.Warn().Msg(warning)
	}
	c.log.Info().Msg("wrote " + f.Output)
	return nil
}

// paths lists every log, and gives the mode of those that have one.
func (f *fitCommand) paths() (paths []string, modes map[string]string, err error) {
	paths, modes = slices.Clone(f.Logs), map[string]string{}
	modeOf := func(flag string) string { return strings.Split(flag, "=")[0] }
	byMode := func(a, b string) int { return strings.Compare(modeOf(a), modeOf(b)) }
	for _, flag := range slices.SortedStableFunc(slices.Values(f.Mode), byMode) { // their order must not matter
		name, path, _ := strings.Cut(flag, "=")
		if path == "" {
			return nil, nil, cli.Usagef("--mode takes NAME=LOG, not %q", flag)
		}
		if err := checkMode(name); err != nil {
			return nil, nil, cli.Usage(err)
		}
		if slices.Contains(paths, path) {
			return nil, nil, cli.Usagef("%s is given twice, and can show only one mode", path)
		}
		paths, modes[path] = append(paths, path), name
	}
	return paths, modes, nil
}

func checkMode(name string) error {
	if strings.Trim(name, " -") == "" || !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl) {
		return fmt.Errorf("%q cannot name a mode", name)
	}
	return nil
}

// askedMethod returns the method that the flags call for, or "" if none does.
func (f *fitCommand) askedMethod() (string, error) {
	method := valueOr(f.Method, "")
	gaussian := method == ood.MethodGaussian || f.FPR != nil || f.Window != nil || f.Count != nil
	dynamics := method == ood.MethodDynamics || f.FalseAlarmsPerHour != nil || f.IgnoreVibration || len(f.Mode) > 0 ||
		f.Parameters != ""
	switch {
	case gaussian && dynamics:
		return "", cli.Usagef("the flags mix two methods: --fpr, --window and --count are for gaussian, " +
			"and --false-alarms-per-hour, --ignore-vibration, --mode and --parameters for dynamics")
	case gaussian:
		return ood.MethodGaussian, nil
	case dynamics:
		return ood.MethodDynamics, nil
	}
	return "", nil
}

// defaultMethod is dynamics wherever one signal can explain another.
func defaultMethod(c *console, log ood.Log, layout signal.Layout) string {
	if len(layout.Commands) > 0 || slices.ContainsFunc(log.Signals, func(s ood.Signal) bool { return !s.Motion }) {
		return ood.MethodDynamics
	}
	c.log.Warn().Msg("the logs have no commands, so the method is gaussian, which only knows unusual velocities: record cmd_vel too")
	return ood.MethodGaussian
}

func (f *fitCommand) fit(method string, log ood.Log) (ood.Model, []string, error) {
	if method == ood.MethodGaussian {
		o := ood.DefaultGaussianOptions()
		o.FPR, o.Window = valueOr(f.FPR, o.FPR), valueOr(f.Window, o.Window)
		o.Count = valueOr(f.Count, min(o.Count, o.Window))
		return ood.FitGaussian(log, o)
	}
	o := ood.DefaultDynamicsOptions()
	o.FalseAlarmsPerHour, o.IgnoreVibration = valueOr(f.FalseAlarmsPerHour, o.FalseAlarmsPerHour), f.IgnoreVibration
	model, notices, err := ood.FitDynamics(log, o)
	if errors.Is(err, ood.ErrCommands) {
		err = fmt.Errorf("%w (--cmd names the command topic; --method gaussian needs none)", err)
	}
	return model, notices, err
}

func valueOr[T string | int | float64](flag *T, preset T) T {
	if flag == nil {
		return preset
	}
	return *flag
}
