package logs

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/ood-monitor/ood_monitor/internal/core/plaincsv"
	"github.com/ood-monitor/ood_monitor/internal/core/signal"
	"github.com/ood-monitor/ood_monitor/ood"
)

var (
	anyUnit    = regexp.MustCompile(`\s*(?:\(([^()]*)\)|\[([^\[\]\d][^\[\]]*)\])$`)
	notInNames = regexp.MustCompile(`[^\pL\pN_]+`)

	// These words in a field, a name or a topic say what kind of signal it is.
	velocityWords = words("vel|velocity|velocities|speed|dq|qd|qvel")
	supplyWords   = regexp.MustCompile(`(?i)(^|[_.])(voltage|volts?|vbatt?)($|[_.])`)
	rateWords     = words("vel|velocity|velocities|speed|dq|qd|qvel|rate|gyro")
	positionWords = words("pos|position|positions|angle|q|qpos")
	effortWords   = words("effort|torque|tau|current|force")
)

func words(choices string) *regexp.Regexp {
	return regexp.MustCompile(`(?i)(^|[_./])(` + choices + `)([_./\d]|$)`)
}

// newSignal makes a name and a unit of a title: "Motor current (A)" is motor_current, in A.
func newSignal(title string) (s ood.Signal) {
	if match := anyUnit.FindStringSubmatch(title); match != nil {
		title, s.Unit = strings.TrimSuffix(title, match[0]), match[1]+match[2]
	}
	s.Name = strings.Trim(notInNames.ReplaceAllString(title, "_"), "_")
	if lower := strings.ToLower(s.Name); isPlainColumn(lower) {
		s.Name = lower
	}
	if s.Name != "" && unicode.IsNumber([]rune(s.Name)[0]) {
		s.Name = "_" + s.Name
	}
	return s
}

// suggestName names a field as people speak of it.
func suggestName(topic, field string) string {
	array, item, _ := strings.Cut(strings.TrimSuffix(field, "]"), "[")
	switch sensor, axis, _ := strings.Cut(field, "."); {
	case topic == "":
		return columnSignal(field).Name
	case sensor == "angular_velocity":
		return "gyro_" + axis
	case sensor == "linear_acceleration":
		return "accel_" + axis
	case item != "" && !numeric(item) && strings.HasSuffix(field, "]"):
		singular := strings.NewReplacer("velocities", "velocity", "positions", "position")
		return newSignal(item + "_" + singular.Replace(array[strings.LastIndex(array, ".")+1:])).Name
	case field == "data":
		return newSignal(path.Base(topic)).Name
	}
	return newSignal(strings.TrimSuffix(path.Base(topic), "_state") + "_" + field).Name
}

// freeName numbers a name that one of some signals already has.
func freeName(taken []signal.Source, name string) string {
	free := name
	for n := 2; slices.ContainsFunc(taken, func(s signal.Source) bool { return strings.EqualFold(s.Name, free) }); n++ {
		free = fmt.Sprintf("%s_%d", name, n)
	}
	return free
}

// checkSignalName refuses a name that a plain CSV log of the signal could not hold.
func checkSignalName(name string) error {
	lower := strings.ToLower(name)
	if slices.Contains(append(ownColumns(), plaincsv.Clock), lower) || strings.HasPrefix(lower, signal.CommandPrefix) {
		return fmt.Errorf("%s cannot name a measured signal, since it has a meaning in CSV logs", name)
	}
	return signal.CheckName(name)
}

// fieldOf is a source's path up to its first item, since a joint's own name says nothing of the number.
// For a column it is the signal's name.
func fieldOf(s signal.Source) string {
	if s.From.Topic == "" {
		return columnSignal(cmp.Or(s.Path, s.Name)).Name
	}
	field, _, _ := strings.Cut(s.Path, "[")
	return field
}

// describe completes a new signal. Its kind comes from its name if that is a standard one, or else from
// its unit, or else from the words of its field, its name or its topic.
func describe(s *signal.Source) {
	standard := signal.Standard(s.Name)
	s.Unit, s.Kind = cmp.Or(s.Unit, standard.Unit), standard.Kind
	s.Motion = standard.Motion
	if signal.IsStandard(s.Name) {
		return
	}
	s.Kind = signal.KindOf(s.Unit)
	for _, text := range []string{fieldOf(*s), s.Name, s.From.Topic} {
		switch {
		case s.Kind != ood.KindOther:
		case supplyWords.MatchString(text):
			s.Kind = ood.KindSupply
		case rateWords.MatchString(text):
			s.Kind = ood.KindRate
		case effortWords.MatchString(text):
			s.Kind = ood.KindEffort
		case positionWords.MatchString(text):
			s.Kind = ood.KindPosition
		}
	}
}
