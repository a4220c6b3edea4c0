package advice

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/ood-monitor/ood_monitor/internal/core/display"
	"github.com/ood-monitor/ood_monitor/internal/core/fitted"
	"github.com/ood-monitor/ood_monitor/internal/core/predict"
	"github.com/ood-monitor/ood_monitor/ood"
)

// Summary is what `oodctl fit` says of a model.
type Summary struct {
	Method    string   `json:"method"`
	Names     []string `json:"features"`
	Samples   int      `json:"samples"`
	Rate      float64  `json:"rate"`
	Threshold float64  `json:"threshold"`
	// OwnFaults is the share of the logs' own readings at which an input fault raises the flag.
	OwnFaults float64 `json:"own_faults"`
	// The rest is for the dynamics method.
	Verdict
	Modes       []string     `json:"modes,omitempty"`
	Sensitivity *Sensitivity `json:"smallest_loss,omitempty"`
	ToRecord    []string     `json:"to_record,omitempty"`
	Warnings    []string     `json:"warnings,omitempty"`

	model dynamics
}

// Summarize describes a model and the log that it was fitted on.
func Summarize(model ood.Model, log ood.Log, learn Learner) (Summary, error) {
	info := model.Info()
	numbers := dynamics{model, fitted.Open(model)}
	s := Summary{
		Method: info.Method, Names: ood.Names(info.Signals), Samples: info.Samples, Rate: info.Rate,
		Threshold: info.Threshold, Modes: info.Modes, model: numbers,
	}
	log, err := log.Select(ood.Names(info.Signals))
	if err != nil {
		return Summary{}, err
	}
	if numbers.Gaussian != nil {
		verdicts, err := judge(model, log.Streams, func(reading) {})
		s.OwnFaults, s.Warnings = countFaults(verdicts)
		return s, err
	}
	survey, err := newSurvey(numbers, log)
	if err != nil {
		return Summary{}, err
	}
	halves, err := survey.judgeUnseen(log, learn)
	if err != nil {
		return Summary{}, err
	}
	s.OwnFaults, s.Warnings = countFaults(survey.verdicts)
	s.Warnings = append(survey.disagreements(halves), s.Warnings...)
	s.Signals, s.Budget = survey.signals(numbers), newBudget(numbers, survey.verdicts, halves)
	s.Sensitivity, s.ToRecord = survey.smallestLoss(numbers), survey.exercise.missing()
	s.Parameters = info.Parameters
	s.conclude(s.OwnFaults)
	for _, v := range survey.verdicts {
		if float64(v.alarms) > numbers.Budget*v.driving/info.Rate/3600 {
			s.Warnings = append(s.Warnings, fmt.Sprintf("the model is not quiet on its own log %s: %s, the first after %s (%s)",
				display.Printable(v.name), display.Counted(v.alarms, "alarm"), display.Duration(v.seconds), v.cause))
		}
	}
	if !slices.ContainsFunc(s.Signals, func(signal Signal) bool { return !signal.Blind }) {
		s.Warnings = append(s.Warnings, "the model would not see any one signal halve: record more, or watch other signals")
	}
	return s, nil
}

// remarkableFaults is the share of a log that may be under input faults without remark.
const remarkableFaults = 0.05

// countFaults returns the share of the logs that is under input faults.
func countFaults(verdicts []verdict) (share float64, warnings []string) {
	var faults, readings int
	for _, v := range verdicts {
		faults, readings = faults+v.faults, readings+v.readings
		if share := float64(v.faults) / float64(v.readings); share > remarkableFaults {
			warnings = append(warnings, fmt.Sprintf("the model cannot judge %s of its own log %s: %s",
				display.Percent(share), display.Printable(v.name), display.Printable(v.faultCause)))
		}
	}
	return float64(faults) / float64(max(readings, 1)), warnings
}

func (s Summary) String() string {
	var text strings.Builder
	if s.Budget != nil {
		fmt.Fprintln(&text, s.Verdict)
	}
	fmt.Fprintf(&text, "Fitted a %s model to %s at %.3g Hz (%s).\n\n",
		s.Method, display.Counted(s.Samples, "reading"), s.Rate, display.Duration(float64(s.Samples)/s.Rate))
	if model := s.model; model.Gaussian != nil {
		fmt.Fprintf(&text, "%s\nIt alarms when %d of %d scores exceed %.4g.\n",
			gaussianTable(model), model.Gaussian.Count, model.Gaussian.Window, model.Threshold)
	} else {
		for k, normal := range model.Normals {
			if len(model.Normals) > 1 {
				fmt.Fprintf(&text, "%s:\n", display.Printable(normalName(k, normal.Mode)))
			}
			fmt.Fprintf(&text, "%s\n", dynamicsTable(model, normal))
		}
		text.WriteString(s.detects() + s.toRecord())
	}
	if s.OwnFaults > 0 {
		fmt.Fprintf(&text, "Input faults  raise the flag on %s of the logs themselves\n", display.Percent(s.OwnFaults))
	}
	return text.String()
}

func (s Summary) detects() string {
	lines := []string{fmt.Sprintf("in one signal alone, within %g s, 4 times in 5", signalSeconds)}
	if !s.model.isTried() {
		lines[0] = "in one signal alone, as the limits imply; so many signals would take too long to try"
	}
	for i, signal := range s.Signals {
		if signal.Blind {
			continue
		}
		line := fmt.Sprintf("%s: a loss of %.0f%%", signal.Name, 100**signal.Detects)
		if signal.Offset != nil {
			line += ", or a lasting offset of " + display.Quantity(*signal.Offset, s.model.Signals[i].Unit)
		}
		lines = append(lines, line)
	}
	if len(lines) == 1 {
		return ""
	}
	return paragraph("Flags", lines...)
}

func (s Summary) toRecord() string {
	commanded := slices.ContainsFunc(s.model.Normals[0].Signals, func(of predict.Signal) bool { return of.Commanded() })
	if commanded && len(s.ToRecord) == 0 {
		return paragraph("To record", "nothing within the commands above; beyond them the monitor says unfamiliar")
	}
	return paragraph("To record", s.ToRecord...)
}

func columns(names ...string) []display.Column {
	list := []display.Column{{Name: "signal"}}
	for _, name := range names {
		list = append(list, display.Column{Name: name, Numeric: true})
	}
	return list
}

func gaussianTable(model dynamics) display.Table {
	table, n := display.Table{Columns: columns("mean", "deviation")}, len(model.Signals)
	for i, name := range ood.Names(model.Signals) {
		table.Rows = append(table.Rows, []string{name, fmt.Sprintf("%.4g", model.Gaussian.Mean[i]),
			fmt.Sprintf("%.4g", math.Sqrt(model.Covariance()[i*n+i]))})
	}
	return table
}

func dynamicsTable(model dynamics, normal fitted.Normal) display.Table {
	table, n := display.Table{Columns: columns("gain", "delay", "time constant", "noise",
		"commands seen")}, len(model.Signals)
	for i, signal := range normal.Signals {
		name, r := model.Signals[i].Name, signal.Response
		noise := strings.TrimSpace(fmt.Sprintf("%.2g %s", math.Sqrt(normal.Covariance[i*n+i]), model.Signals[i].Unit))
		response, seen := []string{"-", "-", "-"}, "-"
		if signal.Commanded() {
			response = []string{fmt.Sprintf("%.3f", r.Gain), fmt.Sprintf("%.2f s", r.Delay),
				fmt.Sprintf("%.2f s", r.TimeConstant)}
			seen = fmt.Sprintf("%.2f to %.2f", signal.Offset+signal.MinCommand, signal.Offset+signal.MaxCommand)
		}
		table.Rows = append(table.Rows, slices.Concat([]string{name}, response, []string{noise, seen}))
	}
	return table
}
