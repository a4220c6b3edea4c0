package monitor

import (
	"errors"
	"fmt"
	"time"

	"github.com/ood-monitor/ood_monitor/internal/core/signal"
	"github.com/ood-monitor/ood_monitor/internal/robot/monitor/history"
	"github.com/ood-monitor/ood_monitor/ood"
)

// watch is one model at work: the topics that it reads, and its verdict.
type watch struct {
	model   history.Model
	info    ood.Info
	core    *ood.Monitor
	layout  signal.Layout // on the node's topics
	aligner *signal.Aligner
	reading signal.Reading // the aligner's latest, and what the node adds
	ports   map[*stream]*signal.Port

	governor *governed // nil for none

	staleAfter time.Duration // the silence that is a fault
	detail     detail
	// inhibited is what the inhibit topics said at the latest reading.
	inhibited bool
	// episode is the number of the simulator's episode that the readings are from.
	episode int
}

// detail is what the node knows of a fault beyond its kind, such as the topic.
type detail struct {
	fault ood.Fault
	text  string
}

// newWatch checks a model against the node's settings. It changes nothing.
func (m *monitor) newWatch(model history.Model) (w *watch, err error) {
	c := m.config
	w = &watch{model: model, info: model.Model.Info(), episode: m.episodes.number}
	if w.core, err = ood.NewMonitor(model.Model, c.monitorOptions()); err != nil {
		return nil, err
	}
	w.staleAfter = time.Duration(c.options.Gap(1/w.info.Rate) * float64(time.Second))
	if w.layout, err = c.liveLayout(model.Layout, m.node); err != nil {
		return nil, err
	}
	if w.aligner, err = signal.New(w.layout); errors.Is(err, signal.ErrNoSource) {
		return nil, fmt.Errorf("%w, since the model was fitted on a CSV column: give it one with the parameter sources, or fit on a bag", err)
	} else if err != nil {
		return nil, err
	}
	for i, s := range model.Layout.Signals {
		if live := w.layout.Signals[i]; s.From.Topic == "" && s.Path != "" && live.IsPart() &&
			live.From == w.layout.Readings {
			m.node.Log.Warn().Msgf("the model took %s from the column %s; if %s holds something else, set the parameter sources",
				s.Name, s.Path, m.fullName(live.From.Topic))
		}
	}
	w.aligner.NameTopics(m.fullName)
	if w.governor, err = c.governor.bind(w); err != nil {
		return nil, err
	}
	return w, m.checkStreams(w)
}

func (w *watch) fault(fault ood.Fault, text string) {
	w.core.Fault(fault)
	w.detail = detail{fault, text}
}

// judged reports whether a reading told the model anything. A Gaussian one judges a
// parked robot too.
func (w *watch) judged(status *ood.Status) bool {
	return status.Driving || status.Scored && !status.Withheld && w.info.Method == ood.MethodGaussian
}

// restart clears the windows, and never the latch.
func (w *watch) restart() {
	w.aligner.Restart()
	w.core.Restart()
	if w.governor != nil {
		w.governor.Restart()
	}
}
