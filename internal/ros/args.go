package ros

import (
	"errors"
	"fmt"
	"strings"

	"github.com/rs/zerolog"

	"github.com/ood-monitor/ood_monitor/internal/core/cli"
	"github.com/ood-monitor/ood_monitor/internal/ros/param"
)

// The answers to --help and --version.
var (
	errHelp    = errors.New("help was asked for")
	errVersion = errors.New("the version was asked for")
)

// arguments is a command line, as `ros2 run` and `ros2 launch` write it.
type arguments struct {
	remaps   []rule
	levels   []rule   // from a logger's name, or "" for all, to a level
	sources  []source // in order: a later one wins
	enclave  string
	noRosout bool
}

// rule is `[node:]from:=to`.
type rule struct{ node, from, to string }

// source is a parameter file, or else one -p.
type source struct {
	file       string
	assignment rule
}

// parseArguments reads ROS arguments. Our nodes have none of their own, so
// --ros-args may be left out.
func parseArguments(words []string) (arguments, error) {
	var args arguments
	for i := 0; i < len(words); i++ {
		var err error
		switch word := words[i]; word {
		case "-h", "--help":
			return args, errHelp
		case "--version":
			return args, errVersion
		case "--enable-rosout-logs", "--disable-rosout-logs":
			args.noRosout = word == "--disable-rosout-logs"
		case "--ros-args", "--",
			"--enable-stdout-logs", "--enable-external-lib-logs", "--disable-stdout-logs", "--disable-external-lib-logs":
		case "-r", "--remap", "-p", "--param", "--params-file", "--log-level",
			"-e", "--enclave", "--log-config-file", "--log-file-name":
			if i++; i == len(words) || words[i] == "" {
				return args, cli.Usagef("%s needs a value", word)
			}
			err = args.add(word, words[i])
		default:
			if strings.HasPrefix(word, "-") || !strings.Contains(word, ":=") {
				return args, cli.Usagef("unknown argument %q; try --help", word)
			}
			err = args.add("-r", word) // the old form of a remap, which rcl still takes
		}
		if err != nil {
			return args, err
		}
	}
	return args, nil
}

func (a *arguments) add(flag, value string) error {
	r, isRule := parseRule(value)
	switch flag {
	case "-r", "--remap":
		if !isRule {
			return cli.Usagef("%s %s: want from:=to", flag, value)
		}
		a.remaps = append(a.remaps, r)
	case "-p", "--param":
		if !isRule {
			return cli.Usagef("%s %s: want name:=value", flag, value)
		}
		a.sources = append(a.sources, source{assignment: r})
	case "--params-file":
		a.sources = append(a.sources, source{file: value})
	case "-e", "--enclave":
		a.enclave = value
	case "--log-level":
		if !isRule {
			r = rule{to: value}
		}
		a.levels = append(a.levels, r)
	}
	return nil
}

func parseRule(text string) (rule, bool) {
	from, to, found := strings.Cut(text, ":=")
	r := rule{from: from, to: to}
	if node, rest, scoped := strings.Cut(from, ":"); scoped && !strings.HasPrefix(rest, "//") {
		r.node, r.from = node, rest
	}
	return r, found && r.from != ""
}

func (r rule) appliesTo(node string) bool { return r.node == "" || r.node == node }

// level returns the node's log level. One given for its logger by name wins.
func (a arguments) level(id Identity) (zerolog.Level, error) {
	byLogger := map[string]string{"": "info"}
	for _, r := range a.levels {
		byLogger[r.from] = r.to
	}
	name, own := byLogger[id.loggerName()]
	if !own {
		name = byLogger[""]
	}
	level, err := zerolog.ParseLevel(name)
	if err != nil || level == zerolog.NoLevel {
		return level, cli.Usagef("--log-level %s: want debug, info, warn, error or fatal", name)
	}
	return level, nil
}

// readOverrides merges the parameter files and assignments that apply to the node,
// whose own parameters are in table.
func (n *Node) readOverrides(table param.Table) error {
	for _, s := range n.args.sources {
		if s.file != "" {
			if err := n.readFile(s.file, table); err != nil {
				return fmt.Errorf("--params-file: %w", err)
			}
		} else if r := s.assignment; r.appliesTo(n.Name) {
			value, err := param.ParseValue(r.to)
			if err != nil {
				return cli.Usagef("-p %s:=%s: %w", r.from, r.to, err)
			}
			n.overrides[r.from] = value
			n.addressed = append(n.addressed, r.from)
		}
	}
	return nil
}

func (n *Node) readFile(path string, table param.Table) error {
	file, err := param.ReadFile(path)
	if err != nil {
		return err
	}
	name := n.FullName()
	values, err := file.For(name)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	for name, value := range values {
		n.overrides[name], n.files[name] = value, path
	}
	n.addressed = append(n.addressed, file.Addressed(name)...)
	astray := file.Astray(name, table)
	n.astray = append(n.astray, astray...)
	switch {
	case !file.Reaches(name):
		n.Log.Warn().Str("file", path).Strs("keys", file.Nodes()).
			Msgf("the parameter file has nothing for %s; key it by that name or by /**/%s", name, n.Name)
	case len(astray) > 0:
		n.Log.Warn().Str("file", path).Strs("keys", astray).
			Msgf("ignoring parameters whose key does not match %s; if they are meant for it, key them by /**/%s", name, n.Name)
	}
	return nil
}
