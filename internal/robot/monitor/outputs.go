package monitor

import (
	"slices"
	"strings"
	"time"

	"github.com/rs/zerolog"

	"github.com/ood-monitor/ood_monitor/internal/core/msgs"
	"github.com/ood-monitor/ood_monitor/internal/ros"
	"github.com/ood-monitor/ood_monitor/ood"
)

// releaseTime is how long the end of a stop is repeated after a reset: long
// enough for a mux that is slow to hear, and bounded so that a later stop from
// some other publisher is not withdrawn.
const releaseTime = 2 * time.Second

type outputs struct {
	score, threshold, evidence *ros.Topic[*msgs.Float64]
	status                     *ros.Topic[*msgs.Status]
	mode, state                *ros.Topic[*msgs.String]
	estimates                  *ros.Topic[*msgs.Float64MultiArray]
	fallback, stop             *ros.Topic[*msgs.Bool] // nil in shadow mode

	// Reused, so that publishing does not allocate.
	number  msgs.Float64
	flag    msgs.Bool
	text    msgs.String
	message msgs.Status
	array   msgs.Float64MultiArray

	// flagging is set once there is something to say on ~/fallback.
	flagging     bool
	releaseUntil time.Duration
	// last is the status behind the latest flags and log line.
	last ood.Status
	// statusSent is set when a reading has sent ~/status since the last heartbeat.
	statusSent bool
}

func (m *monitor) advertise() {
	n, out := m.node, &m.outputs
	// Reliable, since rqt_plot and the recorder may ask for it.
	out.score = ros.Advertise[msgs.Float64](n, "~/score", ros.Reliable(m.config.queueDepth))
	out.evidence = ros.Advertise[msgs.Float64](n, "~/evidence", ros.Reliable(m.config.queueDepth))
	out.threshold = ros.Advertise[msgs.Float64](n, "~/threshold", ros.Latched())
	out.status = ros.Advertise[msgs.Status](n, "~/status", ros.Reliable(m.config.queueDepth))
	out.mode = ros.Advertise[msgs.String](n, "~/mode", ros.Latched())
	out.estimates = ros.Advertise[msgs.Float64MultiArray](n, "~/estimates", ros.Reliable(1))
	m.describeModel()
	if m.config.shadow {
		return
	}
	m.advertiseSpeedLimit()
	out.fallback = ros.Advertise[msgs.Bool](n, "~/fallback", ros.Latched())
	out.state = ros.Advertise[msgs.String](n, "~/state", ros.Reliable(m.config.queueDepth))
	out.stop = ros.Advertise[msgs.Bool](n, "~/stop", ros.Latched())
	n.OnClose(func() { // the mux need not wait for its time-out
		if out.flagging {
			out.publishFlag(out.fallback, true)
		}
	})
}

// describeModel fills in the parts of ~/status and ~/estimates that change only with the model.
func (m *monitor) describeModel() {
	m.outputs.message = msgs.Status{Header: msgs.Header{FrameID: m.model.Layout.Frame}, Shadow: m.config.shadow,
		Features: ood.Names(m.info.Signals)}
	var names []string
	for _, p := range m.info.Parameters {
		names = append(names, p.Name)
	}
	count := uint32(len(names))
	m.outputs.array.Dimensions = []msgs.Dimension{
		{Label: "value,low,high", Size: 3, Stride: 3 * count}, {Label: strings.Join(names, ","), Size: count, Stride: count},
	}
}

// decide acts on a change of status: first the disk is told, without waiting for
// it, then the mux, then the log. It reports whether it sent the flags.
func (m *monitor) decide(status ood.Status) bool {
	out := &m.outputs
	m.keepLatch(&status)
	m.checkSpeedLimit(&status)
	first := !out.flagging && (m.readings > 0 || status.State != ood.StateStarting)
	out.flagging = out.flagging || first
	last := out.last
	out.last = status
	changed := first || status.Fallback != last.Fallback || status.Stop != last.Stop ||
		shownState(&status) != shownState(&last)
	if changed {
		m.publishFlags(status)
	}
	if status.State != last.State || status.Fault != last.Fault {
		m.logState(status)
	}
	if status.Drifting && !last.Drifting {
		m.node.Log.Warn().Msg(m.driftWarning(status))
	}
	if status.Notice != "" && status.Notice != last.Notice {
		m.node.Log.Warn().Msg(status.Notice)
	}
	if status.Mode != last.Mode {
		out.publishMode(status.Mode)
	}
	if status.Fault == ood.FaultNone {
		m.detail = detail{}
	}
	return changed
}

// publishFlags says false on ~/stop only after a reset. A monitor that restarted
// without its state file knows nothing of a stop that the mux still holds.
func (m *monitor) publishFlags(status ood.Status) {
	out := &m.outputs
	if m.config.shadow {
		return
	}
	if status.Stop || m.node.Steady() < out.releaseUntil {
		out.publishFlag(out.stop, status.Stop)
	}
	if out.flagging {
		out.publishFlag(out.fallback, status.Fallback)
	}
	if out.state.Matched() > 0 {
		out.text.Data = shownState(&status).String()
		out.state.Publish(&out.text)
	}
}

// shownState is what ~/state says. A reset that is still being earned does not hide a caution there.
func shownState(status *ood.Status) ood.State {
	if status.State == ood.StateRecovering && status.Event.Kind != 0 {
		return ood.StateCaution
	}
	return status.State
}

func (o *outputs) publishEstimates(estimates []ood.Estimate) {
	count := len(estimates)
	o.array.Data = slices.Grow(o.array.Data[:0], 3*count)[:3*count]
	for k, e := range estimates {
		o.array.Data[k], o.array.Data[count+k], o.array.Data[2*count+k] = e.Value, e.Low, e.High
	}
	o.estimates.Publish(&o.array)
}

func (m *monitor) releaseStop() { m.outputs.releaseUntil = m.node.Steady() + releaseTime }

// repeat sends the heartbeat.
func (m *monitor) repeat(status ood.Status) {
	out := &m.outputs
	if !m.decide(status) {
		m.publishFlags(status)
	}
	out.publishNumber(out.threshold, status.Threshold)
	if status.Mode != "" {
		out.publishMode(status.Mode)
	}
	if len(status.Estimates) > 0 {
		out.publishEstimates(status.Estimates)
	}
	if !out.statusSent {
		m.publishStatus(status)
	}
	out.statusSent = false
}

func (m *monitor) publishScore(status ood.Status) {
	m.outputs.publishNumber(m.outputs.score, status.Score)
	if m.outputs.evidence.Matched() > 0 {
		m.outputs.publishNumber(m.outputs.evidence, status.Evidence)
	}
	m.publishStatus(status)
	m.outputs.statusSent = true
}

func (m *monitor) publishStatus(s ood.Status) {
	if m.outputs.status.Matched() > 0 {
		m.outputs.status.Publish(m.statusMessage(s))
	}
}

func (m *monitor) statusMessage(s ood.Status) *msgs.Status {
	out := &m.outputs.message
	out.Header.Stamp = msgs.TimeAt(m.node.Now())
	out.State, out.Cause = s.State.String(), m.cause(s)
	out.Fallback, out.Stop, out.Alarms = s.Fallback, s.Stop, uint32(m.alarms)
	out.Score, out.Threshold, out.Evidence = s.Score, s.Threshold, s.Evidence
	out.Unfamiliar, out.Drifting = s.Unfamiliar, s.Drifting
	out.Shares, out.Residuals, out.Noise, out.Ignorance, out.Drift = s.Shares, s.Residuals, s.Noise, s.Ignorance, s.Drift
	return out
}

func (o *outputs) publishFlag(topic *ros.Topic[*msgs.Bool], value bool) {
	o.flag.Data = value
	topic.Publish(&o.flag)
}

func (o *outputs) publishMode(mode string) {
	o.text.Data = mode
	o.mode.Publish(&o.text)
}

func (o *outputs) publishNumber(topic *ros.Topic[*msgs.Float64], value float64) {
	o.number.Data = value
	topic.Publish(&o.number)
}

func (m *monitor) logState(status ood.Status) {
	level := zerolog.InfoLevel
	if m.severity(status) != msgs.LevelOK {
		level = zerolog.WarnLevel
	}
	m.node.Log.WithLevel(level).Msg(m.summary(status))
}
