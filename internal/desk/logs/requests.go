package logs

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ood-monitor/ood_monitor/internal/core/signal"
	"github.com/ood-monitor/ood_monitor/ood"
)

// Auto is the entry of Options.Signals that asks for every suitable signal.
const Auto = "auto"

// request is a flag that gives a signal or a command its source.
type request struct {
	flag, text string
	command    bool
}

// requests lists them all. --feature and --column are short forms for one kind of log, and the other kind ignores them.
func (o *Options) requests() []request {
	var all []request
	for _, name := range slices.Sorted(maps.Keys(o.Features)) {
		all = append(all, request{"--feature", name + "=" + o.Features[name], false})
	}
	for _, name := range slices.Sorted(maps.Keys(o.Columns)) {
		if !slices.Contains(ownColumns(), name) {
			all = append(all, request{"--column", name + "=" + o.Columns[name], strings.HasPrefix(name, signal.CommandPrefix)})
		}
	}
	for _, text := range o.Signals {
		if text != Auto {
			all = append(all, request{"--signal", text, false})
		}
	}
	for _, text := range o.Commands {
		all = append(all, request{"--command", text, true})
	}
	return all
}

func (r request) String() string { return r.flag + " " + r.text }

// split returns the signal that the request names, and its source. With no name given, the source makes one.
func (r request) split() (s ood.Signal, source string) {
	name, source, named := strings.Cut(r.text, "=")
	if !named {
		source = name
	}
	return newSignal(name), source
}

// reads reports whether the request's source lies on a topic.
func (r request) reads(t topic) bool {
	_, source := r.split()
	name, _, _ := strings.Cut(source, ":")
	return t.answersTo(name)
}

// checkRequests refuses two requests that give one name.
func (o *Options) checkRequests() error {
	seen := map[request]request{}
	for _, r := range o.requests() {
		s, _ := r.split()
		key := request{r.flag, strings.ToLower(signal.Commanded(s.Name)), r.command}
		if other, taken := seen[key]; taken && other != r {
			return fmt.Errorf("%s and %s both name %s", other, r, s.Name)
		}
		seen[key] = r
	}
	return nil
}

// warnOfUnknown names the requests that a model has no signal for.
func (o *Options) warnOfUnknown(model *signal.Layout) {
	for _, r := range o.requests() {
		if s, _ := r.split(); model != nil && signal.Find(slices.Concat(model.Signals, model.Commands), s.Name) < 0 {
			o.Log.Warn().Msgf("%s does not apply, since the model has no %s: only a fit adds signals", r, s.Name)
		}
	}
}
