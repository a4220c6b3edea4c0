package monitor

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"time"

	"github.com/ood-monitor/ood_monitor/internal/core/signal"
	"github.com/ood-monitor/ood_monitor/internal/robot/monitor/blackbox"
	"github.com/ood-monitor/ood_monitor/internal/robot/monitor/history"
	"github.com/ood-monitor/ood_monitor/internal/ros"
	"github.com/ood-monitor/ood_monitor/internal/ros/param"
	"github.com/ood-monitor/ood_monitor/ood"
)

// auto leaves a parameter's value to the model or the environment.
const auto = "auto"

const (
	// maxQueueDepth keeps a slip of the finger from reserving gigabytes.
	maxQueueDepth = 100_000
	// maxBlackBoxSpan does the same for the readings held in memory.
	maxBlackBoxSpan = 10 * time.Minute
)

type config struct {
	shadow         bool
	stateFile      string
	metricsAddress string
	modelFile      string
	modelDirectory string
	grace          time.Duration
	options        ood.Options
	governor       governorConfig

	odomType, commandType, policyType          string
	featureTopics, policyTopics, inhibitTopics []string
	candidateTopic, episodeTopic               string
	modeTopic                                  string
	modeTimeout                                time.Duration
	reliable                                   bool
	queueDepth                                 int
	sources                                    []string
	commandTimeout, inhibitTimeout             float64

	blackBox    blackbox.Options
	extraTopics []string
	extraMB     float64
	quotaMB     float64

	journalDirectory string
	journalMB        float64
}

func (c *config) table(setModelFile func(param.Value) (func(), error)) param.Table {
	model := param.Bind("model_file", &c.modelFile, "",
		"A model, in place of the `model.` parameters.").OnSet(setModelFile)
	folder := param.Bind("model_directory", &c.modelDirectory, auto,
		"A running node takes a new model_file only from within this folder. `auto` is that of the model it started with.")
	return slices.Concat(param.Table{model, folder}, c.decisionTable(), c.governor.table(), c.inputTable(),
		c.blackBoxTable(), c.journalTable())
}

func (c *config) decisionTable() param.Table {
	preset := ood.DefaultOptions()
	return param.Table{
		param.Bind("shadow", &c.shadow, false,
			"Count would-be alarms, but publish no flag and keep no latch."),
		param.Bind("state_file", &c.stateFile, auto,
			"`auto` is `$ROS_HOME/ood_monitor/domain_ID/NAMESPACE/NODE.state`. With \"\", a restart clears an alarm."),
		param.Bind("metrics_address", &c.metricsAddress, "",
			"Serves Prometheus metrics on `:PORT`, which is loopback, or `HOST:PORT`."),
		param.Bind("timeout", &c.options.Timeout, preset.Timeout,
			"Seconds without a reading before the input is stale; never under three periods.", param.Between(0.001, 3600)),
		param.Bind("healthy_window", &c.options.HealthyWindow, preset.HealthyWindow,
			"Seconds of good readings that clear a fault; never under the time-out.", param.Above(0.0)),
		param.Bind("rate_tolerance", &c.options.RateTolerance, preset.RateTolerance,
			"Factor, above 1, by which the rate may leave training's range. 0 is off.", param.AtLeast(0.0)),
		param.Bind("startup_grace", &c.grace, 5*time.Second,
			"Seconds for discovery, in which silence is neither a fault nor a zero command.", param.AtLeast(time.Duration(0))),
		param.Bind("severe_score", &c.options.SevereScore, 0,
			"A score, above the model's threshold, that stops the robot after half a second. 0 is off.", param.AtLeast(0.0)),
		param.Bind("envelope.min", &c.options.EnvelopeMin, nil,
			"Lowest safe value of each signal. Turns the look-ahead on."),
		param.Bind("envelope.max", &c.options.EnvelopeMax, nil, "Highest safe value of each signal."),
		param.Bind("envelope.horizon", &c.options.EnvelopeHorizon, 1,
			"Seconds to look ahead; at least the robot's response time.", param.Above(0.0)),
	}
}

func (c *config) inputTable() param.Table {
	timeout := param.Check[float64]{Rule: "at least 0, or -1", OK: func(v float64) bool { return v >= 0 || v == modelsTimeout }}
	return param.Table{
		param.Bind("odom_type", &c.odomType, auto,
			"Type on odom. `auto` is the model's, or Odometry.", typeChoices(signal.ReadingTypes())),
		param.Bind("command_type", &c.commandType, auto,
			"Type on cmd_vel and candidate_topic. `auto` is the model's, or Twist.", typeChoices(signal.CommandTypes())),
		param.Bind("policy_type", &c.policyType, auto, "Type on cmd_vel_policy. `auto` is cmd_vel's.", typeChoices(signal.CommandTypes())),
		param.Bind("command_timeout", &c.commandTimeout, modelsTimeout,
			"The base's own time-out, or a stop looks like a change. 0 or .inf is never; -1 is the model's, or 0.5.", timeout),
		param.Bind("sources", &c.sources, nil,
			"NAME=TOPIC:TYPE:PATH entries, which replace signals' sources. A model from CSV has none. NAME may hold a `*`."),
		param.Bind("feature_topics", &c.featureTopics, nil,
			"Replace, in order, the signals' topics other than odom."),
		param.Bind("policy_topics", &c.policyTopics, nil,
			"Replace, in order, the disagreement signal's topics."),
		param.Bind("inhibit_topics", &c.inhibitTopics, nil,
			"Bool topics, beside the model's, that suspend the evidence while true."),
		param.Bind("inhibit_timeout", &c.inhibitTimeout, modelsTimeout,
			"Seconds for which a dead publisher's inhibit blinds the monitor. 0 and -1 as for command_timeout.", timeout),
		param.Bind("mode_topic", &c.modeTopic, "",
			"A String topic that names the mode."),
		param.Bind("mode_timeout", &c.modeTimeout, 3*time.Second,
			"Seconds until an unrepeated mode is stale. 0 is for a transient-local topic.", param.AtLeast(time.Duration(0))),
		param.Bind("candidate_topic", &c.candidateTopic, "",
			"Commands of a policy on trial."),
		param.Bind("episode_topic", &c.episodeTopic, "",
			"A simulator's Header topic. Each stamp begins a new run."),
		param.Bind("reliable", &c.reliable, false,
			"Read reliably, and so hear no best-effort publisher."),
		param.Bind("queue_depth", &c.queueDepth, 1000,
			"Messages queued on each topic. The oldest are lost.", param.Between(1, maxQueueDepth)),
	}
}

func (c *config) blackBoxTable() param.Table {
	span := param.Between(0, maxBlackBoxSpan)
	return param.Table{
		param.Bind("black_box.directory", &c.blackBox.Directory, auto,
			"`auto` is `$ROS_HOME/ood_monitor/domain_ID/NAMESPACE/NODE.alarms`, unless state_file is \"\". \"\" is off."),
		param.Bind("black_box.before", &c.blackBox.Before, 30*time.Second, "Seconds to save before an alarm.", span),
		param.Bind("black_box.after", &c.blackBox.After, 10*time.Second, "Seconds to save after it.", span),
		param.Bind("black_box.topics", &c.extraTopics, nil, "More topics for the MCAP file, of any type."),
		param.Bind("black_box.topics_mb", &c.extraMB, 32, "Megabytes of memory that they share equally. Beyond it, the oldest messages go.", param.Between(1.0, 1024)),
		param.Bind("black_box.quota_mb", &c.quotaMB, 400,
			"Megabytes of saved logs. The oldest make room.", param.Between(0, 1e6)),
	}
}

func (c *config) journalTable() param.Table {
	return param.Table{
		param.Bind("journal.directory", &c.journalDirectory, auto,
			"`auto` is like the black box's, but ends in `NODE.journal`. \"\" is off."),
		param.Bind("journal.quota_mb", &c.journalMB, 1000,
			"Megabytes of journal. The oldest files make room. 0 is off.", param.Between(0, 1e6)),
	}
}

func typeChoices(types []string) param.Check[string] {
	choices := []string{auto}
	for _, name := range types {
		choices = append(choices, path.Base(name))
	}
	return param.OneOf(choices...)
}

// chooseType returns the type that a parameter names, or else the model's, or
// else the first of types.
func chooseType(choice, fitted string, types []string) string {
	for _, name := range types {
		if path.Base(name) == choice {
			return name
		}
	}
	return cmp.Or(fitted, types[0])
}

func (c *config) monitorOptions() ood.Options {
	options := c.options
	options.Rearm = c.shadow
	return options
}

func (c *config) streamQoS() ros.QoS { return ros.QoS{Reliable: c.reliable, Depth: c.queueDepth} }

// modelFolder returns the folder from which new models are taken, or "" for none.
func (c *config) modelFolder(n *ros.Node) string {
	if c.modelDirectory != auto {
		return c.modelDirectory
	}
	if file := cmp.Or(c.modelFile, n.ParameterFile(history.Prefix+"features")); file != "" {
		return filepath.Dir(file)
	}
	return ""
}

// paths are where a node keeps things, "" for nowhere.
type paths struct{ stateFile, models, blackBox, journal string }

func (c *config) paths(id ros.Identity) (paths, error) {
	stem, homeless := id.HomeStem()
	records := func(directory, suffix string) string {
		switch {
		case directory != auto:
			return directory
		case homeless != nil || c.stateFile == "":
			return "" // worth less than a running monitor; diagnostics show it
		}
		return stem + suffix
	}
	p := paths{
		stateFile: c.stateFile, blackBox: records(c.blackBox.Directory, ".alarms"),
		journal: records(c.journalDirectory, ".journal"),
	}
	if p.stateFile == auto {
		p.stateFile = stem + ".state"
		if homeless != nil && !c.shadow {
			return p, fmt.Errorf("state_file has no default, since %w: set it, or \"\" for none", homeless)
		} else if homeless != nil {
			p.stateFile = ""
		}
	}
	switch {
	case p.stateFile == "":
	case c.shadow: // a model on trial must not come back in an armed monitor
		p.stateFile, p.models = "", p.stateFile+".shadow-models"
	default:
		p.models = p.stateFile + ".models"
	}
	return p, nil
}
