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
	Signals     []Signal     `json:"signals,omitempty"`
	Modes       []string     `json:"modes,omitempty"`
	Budget      *Budget      `json:"false_alarms,omitempty"`
	Sensitivity *Sensitivity `json:"smallest_loss,omitempty"`
	ToRecord    []string     `json:"to_record,omitempty"`
	Warnings    []string     `json:"warnings,omitempty"`

	model dynamics
	runs  int
}

// Budget is an ood.Budget and the hours of driving behind it.
type Budget struct {
	PerHour      float64 `json:"per_hour"`
	Low          float64 `json:"low"`
	High         float64 `json:"high"`
	Hours        float64 `json:"driving_hours"`
	Extrapolated bool    `json:"extrapolated"`
	// OwnAlarms counts those of the model on the logs that it was fitted to.
	OwnAlarms int `json:"own_alarms"`
}

// Summarize describes a model and the log that it was fitted on.
func Summarize(model ood.Model, log ood.Log) (Summary, error) {
	info := model.Info()
	numbers := dynamics{model, fitted.Open(model)}
	s := Summary{
		Method: info.Method, Names: ood.Names(info.Signals), Samples: info.Samples, Rate: info.Rate,
		Threshold: info.Threshold,
		model:     numbers,
	}
	log, err := log.Select(ood.Names(info.Signals))
	if err != nil {
		return Summary{}, err
	}
	if numbers.Gaussian != nil {
		verdicts, err := judge(model, log.Streams, func(reading) {})
		s.countFaults(verdicts)
		return s, err
	}
	survey, err := newSurvey(numbers, log)
	if err != nil {
		return Summary{}, err
	}
	s.Signals = survey.signals(numbers)
	if s.Warnings, err = survey.disagreements(numbers, log); err != nil {
		return Summary{}, err
	}
	s.countFaults(survey.verdicts)
	b := numbers.Budget
	s.Budget = &Budget{PerHour: b.PerHour, Low: b.Low, High: b.High, Hours: s.seconds() / 3600, Extrapolated: b.Extrapolated}
	s.Modes, s.Sensitivity, s.ToRecord, s.runs = info.Modes, survey.smallestLoss(numbers), survey.exercise.missing(),
		survey.runs
	for _, v := range survey.verdicts {
		if s.Budget.OwnAlarms += v.alarms; float64(v.alarms) > b.PerHour*v.driving/info.Rate/3600 {
			s.Warnings = append(s.Warnings, fmt.Sprintf("the model is not quiet on its own log %s: %s, the first after %s (%s)",
				display.Printable(v.name), display.Counted(v.alarms, "alarm"), display.Duration(v.seconds), v.cause))
		}
	}
	if !slices.ContainsFunc(s.Signals, func(signal Signal) bool { return !signal.Blind }) {
		s.Warnings = append(s.Warnings, "the model would not see any one signal halve: record more, or watch other signals")
	}
	if b.Extrapolated {
		s.Warnings = append(s.Warnings, fmt.Sprintf("the false-alarm rate is extrapolated from %s of driving; showing it by counting takes %s. "+
			"Run in shadow mode before you arm the monitor", display.Duration(s.seconds()), display.Duration(3600*b.HoursToCount())))
	}
	return s, nil
}

// remarkableFaults is the share of a log that may be under input faults without remark.
const remarkableFaults = 0.05

func (s *Summary) countFaults(verdicts []verdict) {
	var faults, readings int
	for _, v := range verdicts {
		faults, readings = faults+v.faults, readings+v.readings
		if share := float64(v.faults) / float64(v.readings); share > remarkableFaults {
			s.Warnings = append(s.Warnings, fmt.Sprintf("the model cannot judge %s of its own log %s: %s",
				display.Percent(share), display.Printable(v.name), display.Printable(v.faultCause)))
		}
	}
	s.OwnFaults = float64(faults) / float64(max(readings, 1))
}

func (s Summary) seconds() float64 { return float64(s.Samples) / s.Rate }

func (s Summary) String() string {
	var text strings.Builder
	fmt.Fprintf(&text, "Fitted a %s model to %s at %.3g Hz (%s).\n\n", s.Method, display.Counted(s.Samples, "reading"), s.Rate, display.Duration(s.seconds()))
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
		s.writePromises(&text)
	}
	if s.OwnFaults > 0 {
		fmt.Fprintf(&text, "Input faults  raise the flag on %s of the logs themselves\n", display.Percent(s.OwnFaults))
	}
	return text.String()
}

func (s Summary) writePromises(text *strings.Builder) {
	b, basis := s.Budget, "counted on"
	if b.Extrapolated {
		basis = "extrapolated from"
	}
	fmt.Fprintf(text, "False alarms  set for %.3g an hour of driving (one in %s)\n              estimated at %.2g to %.2g (90%% interval), %s %s of held-out driving\n",
		b.PerHour, display.Duration(3600/b.PerHour), b.Low, b.High, basis, display.Duration(s.seconds()))
	days := "it may not hold on another day: the logs are one run, so fit on runs of several days"
	if s.runs > 1 {
		days = "it holds on days that differ no more than the logs' " + display.Counted(s.runs, "run") + " do"
	}
	own := display.Counted(b.OwnAlarms, "alarm") + " on the logs themselves"
	if s.OwnFaults > remarkableFaults {
		own = display.Counted(b.OwnAlarms, "alarm") + " on the " + display.Percent(1-s.OwnFaults) +
			" of the logs that could be judged"
	}
	fmt.Fprintf(text, "              %s\n              %s\n", days, own)
	var detects []string
	for i, signal := range s.Signals {
		line, unit := "blind: "+signal.Why, s.model.Signals[i].Unit
		if !signal.Blind {
			line = fmt.Sprintf("a loss of %.0f%%", 100**signal.Detects)
			if signal.Offset != nil {
				line += ", or a lasting offset of " + display.Quantity(*signal.Offset, unit)
			}
		}
		detects = append(detects, signal.Name+": "+line)
	}
	fmt.Fprintf(text, "Detects       in one signal alone, within %g s, 4 times in 5\n              %s\n", signalSeconds, strings.Join(detects, "\n              "))
	toRecord := s.ToRecord
	if !slices.ContainsFunc(s.model.Normals[0].Signals,
		func(modelled predict.Signal) bool { return modelled.Commanded() }) {
		return
	}
	if len(toRecord) == 0 {
		toRecord = []string{"nothing within the commands above; beyond them the monitor says unfamiliar"}
	}
	fmt.Fprintf(text, "To record     %s\n", strings.Join(toRecord, "\n              "))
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
			response = []string{fmt.Sprintf("%.3f", r.Gain), fmt.Sprintf("%.2f s", r.Delay), fmt.Sprintf("%.2f s", r.TimeConstant)}
			seen = fmt.Sprintf("%.2f to %.2f", signal.MinCommand, signal.MaxCommand)
		}
		table.Rows = append(table.Rows, slices.Concat([]string{name}, response, []string{noise, seen}))
	}
	return table
}
