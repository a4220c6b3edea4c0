package monitor

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"time"

	"github.com/ood-monitor/ood_monitor/internal/monitor/blackbox"
	"github.com/ood-monitor/ood_monitor/internal/ros"
	"github.com/ood-monitor/ood_monitor/internal/ros/param"
	"github.com/ood-monitor/ood_monitor/internal/signal"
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
	grace          time.Duration
	options        ood.Options
	envelope       ood.Envelope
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
}

func (c *config) table(setModelFile func(param.Value) (func(), error)) param.Table {
	model := param.Bind("model_file", &c.modelFile, "",
		"A model's file, in place of the `model.` parameters. Set on a running node, it swaps the model.").OnSet(setModelFile)
	return slices.Concat(param.Table{model}, c.decisionTable(), c.governor.table(), c.inputTable(), c.blackBoxTable())
}

func (c *config) decisionTable() param.Table {
	preset := ood.DefaultOptions()
	return param.Table{
		param.Bind("shadow", &c.shadow, false,
			"Score, report and count would-be alarms, but publish no flag and keep no state file."),
		param.Bind("state_file", &c.stateFile, auto,
			"Where the latch and the drift trend outlive the process. `auto` is `$ROS_HOME/ood_monitor/domain_ID/NAMESPACE/NODE.state`. With \"\" there is none, and a restart clears an alarm."),
		param.Bind("metrics_address", &c.metricsAddress, "",
			"`PORT` or `HOST:PORT` on which to serve Prometheus metrics. With no host, only loopback."),
		param.Bind("timeout", &c.options.Timeout, preset.Timeout,
			"Seconds without a reading before the input is stale. It is never taken as less than three of the model's periods.", param.Between(0.001, 3600)),
		param.Bind("healthy_window", &c.options.HealthyWindow, preset.HealthyWindow,
			"Seconds of good readings after which an input fault clears; at least the silence that counts as stale.", param.Above(0.0)),
		param.Bind("rate_tolerance", &c.options.RateTolerance, preset.RateTolerance,
			"Factor, above 1, by which the rate of the readings may differ from the model's before it is a fault. 0 turns the check off.", param.AtLeast(0.0)),
		param.Bind("startup_grace", &c.grace, 5*time.Second,
			"Seconds allowed for discovery. Until then, no reading yet is not a fault, and no command yet does not mean zero.", param.AtLeast(time.Duration(0))),
		param.Bind("severe_score", &c.options.SevereScore, 0,
			"A score above this for half a second stops the robot until a reset. It must be above the model's threshold. 0 turns it off.", param.AtLeast(0.0)),
		param.Bind("envelope.min", &c.envelope.Min, nil,
			"Lowest safe value of each of the model's features. Setting it turns the look-ahead on, which needs a dynamics model and reads cmd_vel_policy."),
		param.Bind("envelope.max", &c.envelope.Max, nil, "Highest safe value of each feature."),
		param.Bind("envelope.horizon", &c.envelope.Horizon, 1,
			"Seconds to look ahead. Shorter than the robot's response time, it warns too late.", param.Above(0.0)),
	}
}

func (c *config) inputTable() param.Table {
	timeout := param.Check[float64]{Rule: "at least 0, or -1", OK: func(v float64) bool { return v >= 0 || v == modelsTimeout }}
	return param.Table{
		param.Bind("odom_type", &c.odomType, auto,
			"Message type on odom. `auto` is the model's, or Odometry for a model from a plain CSV.", typeChoices(readingTypes())),
		param.Bind("command_type", &c.commandType, auto,
			"Message type on cmd_vel and candidate_topic. `auto` is the model's, or Twist.", typeChoices(signal.CommandTypes())),
		param.Bind("policy_type", &c.policyType, auto, "Message type on cmd_vel_policy. `auto` is that of cmd_vel.", typeChoices(signal.CommandTypes())),
		param.Bind("command_timeout", &c.commandTimeout, modelsTimeout,
			"Seconds of silence after which the command counts as zero: 0 or .inf for never, -1 for the model's or else 0.5. Unless it is the base's own, a stop looks like a changed robot.", timeout),
		param.Bind("sources", &c.sources, nil,
			"Entries NAME=TOPIC:TYPE:PATH, which replace the sources of the model's signals. A model from CSV has none of its own."),
		param.Bind("feature_topics", &c.featureTopics, nil,
			"Replace, in order, the topics other than odom that the model takes features from."),
		param.Bind("policy_topics", &c.policyTopics, nil,
			"Replace, in order, the command topics behind the model's disagreement feature."),
		param.Bind("inhibit_topics", &c.inhibitTopics, nil,
			"Bool topics, such as an e-stop or a dock, that suspend the evidence while true. They add to those that masked the fit."),
		param.Bind("inhibit_timeout", &c.inhibitTimeout, modelsTimeout,
			"Seconds after which an inhibit that is not repeated lapses, with 0 and -1 as for command_timeout. A dead publisher blinds the monitor for that long.", timeout),
		param.Bind("mode_topic", &c.modeTopic, "",
			"A String topic that names the model's mode. Without it, the best match is taken."),
		param.Bind("mode_timeout", &c.modeTimeout, 3*time.Second,
			"Seconds after which a mode that is not repeated is stale. 0 is for a transient-local topic.", param.AtLeast(time.Duration(0))),
		param.Bind("candidate_topic", &c.candidateTopic, "",
			"Commands of a policy on trial. Their distance from cmd_vel goes out on ~/candidate_difference."),
		param.Bind("episode_topic", &c.episodeTopic, "",
			"For simulators: a Header topic. The first reading stamped at or after a message on it begins a new run."),
		param.Bind("reliable", &c.reliable, false,
			"Read every stream reliably. A best-effort publisher is then not heard at all."),
		param.Bind("queue_depth", &c.queueDepth, 1000,
			"Messages that each stream may queue. A longer burst loses its oldest.", param.Between(1, maxQueueDepth)),
	}
}

func (c *config) blackBoxTable() param.Table {
	span := param.Between(0, maxBlackBoxSpan)
	return param.Table{
		param.Bind("black_box.directory", &c.blackBox.Directory, auto,
			"Where the readings around each alarm are saved; \"\" for nowhere. `auto` is `$ROS_HOME/ood_monitor/domain_ID/NAMESPACE/NODE.alarms`, or nowhere if state_file is \"\"."),
		param.Bind("black_box.before", &c.blackBox.Before, 30*time.Second, "Seconds to save before an alarm.", span),
		param.Bind("black_box.after", &c.blackBox.After, 10*time.Second, "Seconds to save after it. The file is written when they are over.", span),
		param.Bind("black_box.topics", &c.extraTopics, nil, "More topics for the MCAP file, of any type."),
		param.Bind("black_box.topics_mb", &c.extraMB, 32, "Megabytes of memory that they share equally. Beyond it, the oldest messages go.", param.Between(1.0, 1024)),
		param.Bind("black_box.quota_mb", &c.quotaMB, 100,
			"Megabytes that the saved logs may fill. The oldest make room; other files are neither counted nor deleted.", param.Between(0, 1e6)),
	}
}

func readingTypes() []string {
	return []string{signal.Odometry, signal.Twist, signal.TwistStamped, signal.TwistWithCovarianceStamped, signal.Imu, signal.PoseStamped, signal.PoseWithCovarianceStamped}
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
	if len(c.envelope.Min)+len(c.envelope.Max) > 0 {
		options.Envelope = &c.envelope
	}
	return options
}

func (c *config) streamQoS() ros.QoS { return ros.QoS{Reliable: c.reliable, Depth: c.queueDepth} }

// paths are where a node keeps things, "" for nowhere.
type paths struct{ stateFile, models, blackBox string }

func (c *config) paths(id ros.Identity) (paths, error) {
	p := paths{stateFile: c.stateFile, blackBox: c.blackBox.Directory}
	stem, homeless := homeStem(id)
	if p.blackBox == auto {
		p.blackBox = stem + ".alarms"
		if homeless != nil || p.stateFile == "" {
			p.blackBox = "" // worth less than a running monitor; diagnostics show it
		}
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

// homeStem is the start of a node's default paths. It holds the domain and the
// namespace, so that neither a simulation nor a second robot shares a latch.
func homeStem(id ros.Identity) (string, error) {
	home := os.Getenv("ROS_HOME")
	if home == "" {
		user, err := os.UserHomeDir()
		if err != nil {
			return "", errors.New("neither ROS_HOME nor HOME is set")
		}
		home = filepath.Join(user, ".ros")
	}
	return filepath.Join(home, "ood_monitor", "domain_"+cmp.Or(os.Getenv("ROS_DOMAIN_ID"), "0"), id.FullName()), nil
}
