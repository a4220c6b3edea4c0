package logs

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/ood-monitor/ood_monitor/internal/core/plaincsv"
	"github.com/ood-monitor/ood_monitor/internal/core/signal"
)

// Auto is the entry of Options.Signals that asks for every suitable signal.
const Auto = "auto"

// request is one --signal or --command.
type request struct {
	text    string
	command bool
}

func (o *Options) requests() []request {
	var all []request
	for _, text := range o.Signals {
		if text != Auto {
			all = append(all, request{text, false})
		}
	}
	for _, text := range o.Commands {
		all = append(all, request{text, true})
	}
	return all
}

// names reports whether a --signal gives a feature a topic and a path.
func (o *Options) names(feature string) bool {
	return slices.ContainsFunc(o.requests(), func(r request) bool {
		f, source := r.split()
		return !r.command && f.Name == feature && strings.Contains(source, ":")
	})
}

// commandsFrom reports whether a --command reads a topic.
func (o *Options) commandsFrom(t topic) bool {
	return slices.ContainsFunc(o.requests(), func(r request) bool {
		_, source := r.split()
		name, _, _ := strings.Cut(source, ":")
		return r.command && t.answersTo(name)
	})
}

func (o *Options) auto() bool { return slices.Contains(o.Signals, Auto) }

func (r request) flag() string {
	if r.command {
		return "--command"
	}
	return "--signal"
}

func (r request) String() string { return r.flag() + " " + r.text }

// split returns the signal that the request names, and its source. With no name
// given, the source makes one.
func (r request) split() (f signal.Feature, source string) {
	name, source, named := strings.Cut(r.text, "=")
	if !named {
		source = name
	}
	return newSignal(name), source
}

var (
	anyUnit    = regexp.MustCompile(`\s*(?:\(([^()]*)\)|\[([^\[\]\d][^\[\]]*)\])$`)
	notInNames = regexp.MustCompile(`[^\pL\pN_]+`)
)

// newSignal makes a name and a unit of a title: "Motor current (A)" is motor_current, in A.
func newSignal(title string) (f signal.Feature) {
	if match := anyUnit.FindStringSubmatch(title); match != nil {
		title, f.Unit = strings.TrimSuffix(title, match[0]), match[1]+match[2]
	}
	f.Name = strings.Trim(notInNames.ReplaceAllString(title, "_"), "_")
	if lower := strings.ToLower(f.Name); slices.Contains(plainColumns(), lower) {
		f.Name = lower
	}
	if f.Name != "" && unicode.IsNumber([]rune(f.Name)[0]) {
		f.Name = "_" + f.Name
	}
	return f
}

// checkFeatureName refuses a name that a plain CSV log of the signal could not hold.
func checkFeatureName(name string) error {
	lower := strings.ToLower(name)
	if slices.Contains([]string{plaincsv.Time, plaincsv.Episode, plaincsv.Inhibit, plaincsv.Clock}, lower) || strings.HasPrefix(lower, signal.CommandPrefix) {
		return fmt.Errorf("%s cannot name a measured signal, since it has a meaning in CSV logs", name)
	}
	return signal.CheckName(name)
}

// place puts what a request names into a layout. It replaces the source of a
// signal of that name, and only a fit may gain a signal.
func place(layout *signal.Layout, r request, f signal.Feature, fitting bool) error {
	list, check := &layout.Features, checkFeatureName
	if r.command {
		list, check = &layout.Commands, signal.CheckName
	}
	if err := check(f.Name); err != nil {
		return fmt.Errorf("%s: %w", r, err)
	}
	switch i := signal.Find(*list, f.Name); {
	case i >= 0:
		f.Name = (*list)[i].Name
		(*list)[i] = f
	case fitting || r.command && signal.Find(layout.Features, f.Name) >= 0:
		*list = append(*list, f)
	}
	return nil
}

// checkRequests refuses two requests that give one name.
func (o *Options) checkRequests() error {
	seen := map[request]request{}
	for _, r := range o.requests() {
		f, _ := r.split()
		key := request{strings.ToLower(signal.Commanded(f.Name)), r.command}
		if other, taken := seen[key]; taken && other != r {
			return fmt.Errorf("%s and %s both name %s", other, r, f.Name)
		}
		seen[key] = r
	}
	return nil
}

// freeName numbers a name that a feature or a command already has.
func freeName(layout *signal.Layout, name string) string {
	free := name
	taken := func(f signal.Feature) bool { return strings.EqualFold(f.Name, free) }
	for n := 2; slices.ContainsFunc(layout.Features, taken) || slices.ContainsFunc(layout.Commands, taken); n++ {
		free = fmt.Sprintf("%s_%d", name, n)
	}
	return free
}

// warnOfUnknown names the requests that a model has no signal for.
func (o *Options) warnOfUnknown(model *signal.Layout) {
	for _, r := range o.requests() {
		if f, _ := r.split(); model != nil && signal.Find(slices.Concat(model.Features, model.Commands), f.Name) < 0 {
			o.Log.Warn().Msgf("%s does not apply, since the model has no %s: only a fit adds signals", r, f.Name)
		}
	}
}
