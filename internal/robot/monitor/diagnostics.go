package monitor

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/ood-monitor/ood_monitor/internal/core/msgs"
	"github.com/ood-monitor/ood_monitor/ood"
)

func (m *monitor) diagnose() msgs.DiagnosticStatus {
	status := m.core.Status()
	report := msgs.DiagnosticStatus{Level: m.severity(status), Message: m.summary(status), Values: m.values(status)}
	note := func(level msgs.Level, text string) {
		report.Level = max(report.Level, level)
		report.Message += "; " + text
	}
	if status.Drifting {
		note(msgs.LevelWarn, m.driftWarning(status))
	}
	if status.Unfamiliar {
		note(msgs.LevelWarn, "the commands are unlike those in training")
	}
	if status.Notice != "" {
		note(msgs.LevelWarn, status.Notice)
	}
	if warning := m.modeWarning(); warning != "" {
		note(msgs.LevelWarn, warning)
	}
	if w := m.swap.incoming; w != nil {
		note(msgs.LevelWarn, "model "+w.model.Hash+" is waiting for its first good reading")
	}
	if m.exporter.err != nil {
		note(msgs.LevelWarn, "no metrics: "+m.exporter.err.Error())
	}
	if m.swap.err != nil {
		note(msgs.LevelError, "a restart may not keep the model last in force: "+m.swap.err.Error())
	}
	if err := m.keeper.check(m.node.Log); err != nil {
		note(msgs.LevelError, "the latch would not survive a restart: "+err.Error())
	}
	if m.blackBox != nil {
		if err := m.blackBox.Err(); err != nil {
			note(msgs.LevelWarn, "black box: "+err.Error())
		}
	}
	if err := m.journal.Err(); err != nil {
		note(msgs.LevelWarn, "journal: "+err.Error())
	}
	return report
}

func (m *monitor) values(status ood.Status) []msgs.KeyValue {
	number := func(x float64) string { return strconv.FormatFloat(x, 'g', 4, 64) }
	blackBox := "none"
	if m.blackBox != nil {
		blackBox = m.blackBox.Directory()
	}
	values := []msgs.KeyValue{
		{Key: "state", Value: status.State.String()},
		{Key: "fault", Value: status.Fault.String()},
		{Key: "score", Value: number(status.Score)},
		{Key: "threshold", Value: number(status.Threshold)},
		{Key: "evidence", Value: number(status.Evidence)},
		{Key: "readings", Value: strconv.Itoa(m.readings)},
		{Key: "alarms", Value: strconv.Itoa(m.alarms)},
		{Key: "cautions", Value: strconv.Itoa(m.cautions)},
		{Key: "inhibited", Value: strconv.FormatBool(m.inhibited)},
		{Key: "shadow", Value: strconv.FormatBool(m.config.shadow)},
		{Key: "model_method", Value: m.info.Method},
		{Key: "model_hash", Value: m.model.Hash},
		{Key: "model_file", Value: cmp.Or(m.model.Path, "none")},
		{Key: "model_age_days", Value: strconv.FormatFloat(m.node.Wall().Sub(m.model.Fitted).Hours()/24, 'f', 1, 64)},
		{Key: "state_file", Value: cmp.Or(m.keeper.path, "none")},
		{Key: "black_box", Value: blackBox},
		{Key: "journal", Value: cmp.Or(m.journal.Directory(), "none")},
	}
	if len(m.info.Modes) > 0 {
		values = append(values, msgs.KeyValue{Key: "mode", Value: status.Mode}, msgs.KeyValue{Key: "mode_source", Value: m.modeSource(status)})
	}
	for i, name := range ood.Names(m.info.Signals) {
		inUnit := func(x float64) string { return strings.TrimSpace(number(x) + " " + m.info.Signals[i].Unit) }
		values = append(values,
			msgs.KeyValue{Key: "residual_" + name, Value: inUnit(status.Residuals[i])},
			msgs.KeyValue{Key: "noise_" + name, Value: inUnit(status.Noise[i])},
			msgs.KeyValue{Key: "drift_" + name, Value: number(status.Drift[i])})
	}
	for k, e := range status.Estimates {
		values = append(values, msgs.KeyValue{
			Key:   "estimate_" + m.info.Parameters[k].Name,
			Value: number(e.Value) + " (" + number(e.Low) + " to " + number(e.High) + ")",
		})
	}
	if c := m.candidate; c != nil {
		values = append(values,
			msgs.KeyValue{Key: "candidate_difference_mean", Value: number(c.mean)},
			msgs.KeyValue{Key: "candidate_difference_max", Value: number(c.largest)})
	}
	return append(values, m.governorValues(&status)...)
}

// modeWarning logs each new reason why the mode topic is not being followed.
func (m *monitor) modeWarning() string {
	warning := m.modes.warning(m.info.Modes, m.node.Steady())
	if warning != "" && warning != m.modes.logged {
		m.node.Log.Warn().Msg(warning)
	}
	m.modes.logged = warning
	return warning
}

func (m *monitor) modeSource(status ood.Status) string {
	switch {
	case m.modes.told(m.info.Modes, m.node.Steady()) != "":
		return m.modes.topic
	case status.ModeUncertain:
		return "best match, uncertain"
	}
	return "best match"
}

// severity is an error where the robot is held back until someone acts. In shadow
// mode it is never more than a warning, since a supervisor may act on errors.
func (m *monitor) severity(status ood.Status) msgs.Level {
	switch status.State {
	case ood.StateNormal, ood.StateInhibited:
		return msgs.LevelOK
	case ood.StateStarting:
		if !status.Blind {
			return msgs.LevelOK
		}
	case ood.StateFault, ood.StateAlarm, ood.StateSevere:
		if !m.config.shadow {
			return msgs.LevelError
		}
	}
	return msgs.LevelWarn
}

// summary is the state, its cause, and what a person should do about it.
func (m *monitor) summary(status ood.Status) string {
	text := status.State.String()
	if cause := m.cause(status); cause != "" {
		text += ": " + cause
	}
	if status.Fault != ood.FaultNone && status.State != ood.StateFault {
		text += "; " + m.faultCause(status.Fault, status.Fault.String())
	}
	switch {
	case m.config.shadow:
		return "(shadow) " + text
	case status.State == ood.StateSevere:
		return text + "; the robot is stopped and needs a person: check it, then call " + m.node.FullName() + "/reset"
	case status.State == ood.StateCaution:
		return text + "; this clears by itself once the robot drives normally"
	case status.State == ood.StateAlarm:
		return text + "; latched until " + m.node.FullName() + "/reset is called"
	}
	return text
}

// cause adds to the core's what the node knows of the topics.
func (m *monitor) cause(status ood.Status) string {
	switch status.State {
	case ood.StateFault:
		return m.faultCause(status.Fault, status.Cause.Text)
	case ood.StateRecovering:
		return status.Cause.Text + ", and waiting for " + awaited(status) + "; teleop counts, standing still does not"
	case ood.StateInhibited:
		return "an inhibit topic is true"
	}
	return status.Cause.Text
}

// awaited words the driving that a reset has yet to earn.
func awaited(status ood.Status) string {
	text := fmt.Sprintf("%.1f s of scored driving", math.Ceil(10*status.Awaited)/10)
	if status.Wanted != "" {
		text += ", with " + status.Wanted
	}
	return text
}

// faultCause adds to the core's words for a fault.
func (m *monitor) faultCause(fault ood.Fault, words string) string {
	switch {
	case fault == m.detail.fault && m.detail.text != "":
		return fault.String() + " (" + m.detail.text + ")"
	case words != fault.String():
		return words
	case fault == ood.FaultUnjudged:
		return words + " (holes, bursts, late messages or an unknown command took over half of 5 s)"
	case fault == ood.FaultRate:
		return fmt.Sprintf("%s (the model was fitted at %.3g Hz)", fault, m.info.Rate)
	}
	return words
}

func (m *monitor) driftWarning(status ood.Status) string {
	var gains []string
	for i, name := range ood.Names(m.info.Signals) {
		gains = append(gains, fmt.Sprintf("%s %+.1f%%", name, 100*status.Drift[i]))
	}
	return "the gain has drifted since the fit (" + strings.Join(gains, ", ") + "): service the robot or refit"
}
