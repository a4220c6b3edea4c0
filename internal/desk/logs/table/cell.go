package table

import (
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cast"

	"github.com/ood-monitor/ood_monitor/internal/core/stats"
)

// Number reads a cell of the current row. A blank one is NaN.
func (r *Reader) Number(column int) (float64, error) {
	text, err := r.decimal(column)
	if text == "" || err != nil {
		return math.NaN(), err
	}
	if strings.EqualFold(text, "-nan") { // as C prints it
		return math.NaN(), nil
	}
	value, err := strconv.ParseFloat(text, 64)
	if err != nil {
		if strings.Count(text, ".")+strings.Count(text, ",") > 1 {
			return 0, r.cellError(column, "is not a number: remove any thousands separators")
		}
		return 0, r.cellError(column, "is not a number")
	}
	return value, nil
}

// count reads a cell that counts units of time, and returns the unit. If none is given it is the second,
// unless the number is so large that it can only count a smaller one since 1970.
func (r *Reader) count(column int, unit time.Duration) (float64, time.Duration, error) {
	const latest = 1e11 // seconds since 1970, in the year 5138
	value, err := r.Number(column)
	if unit == 0 {
		unit = time.Second
		for size := value; size > latest && unit > time.Nanosecond; size /= 1000 {
			unit /= 1000
		}
	}
	switch {
	case err != nil:
		return 0, 0, err
	case !stats.Finite(value):
		return 0, 0, r.cellError(column, "is not a finite time")
	case math.Abs(value*float64(unit)) >= math.MaxInt64:
		return 0, 0, r.cellError(column, "is too large for a time in units of "+unit.String()+" (see --time-unit)")
	}
	return value, unit, nil
}

// isDate tells a date from a number, and from most other text.
func (r *Reader) isDate(column int) bool { return strings.Contains(r.Cell(column), ":") }

// Seconds is Time as a float64. A number of seconds keeps its exact value.
func (r *Reader) Seconds(column int, unit time.Duration) (float64, error) {
	if !r.isDate(column) {
		if value, unit, err := r.count(column, unit); err != nil || unit == time.Second {
			return value, err
		}
	}
	exact, err := r.Time(column, unit)
	return exact.Seconds(), err
}

// Time reads a date, or a count of units. Unlike a float64, it keeps the nanoseconds of a time since 1970.
// A date without a zone is in UTC, which has no jumps.
func (r *Reader) Time(column int, unit time.Duration) (time.Duration, error) {
	if r.isDate(column) {
		date, err := cast.StringToDate(r.Cell(column))
		if err != nil || date.Year() < 1970 || date.Year() > 2200 {
			return 0, r.cellError(column, "is no date like 2026-01-31 14:05:09.250")
		}
		return time.Duration(date.UnixNano()), nil
	}
	value, unit, err := r.count(column, unit)
	if err != nil {
		return 0, err
	}
	text, _ := r.decimal(column)
	digits, fraction, _ := strings.Cut(text, ".")
	whole, wholeErr := strconv.ParseInt(digits, 10, 64)
	part, partErr := strconv.ParseFloat("0."+fraction, 64)
	if wholeErr != nil || partErr != nil || strings.ContainsAny(text, "eE") {
		whole, part = 0, value
	}
	return time.Duration(whole)*unit + time.Duration(math.Round(math.Copysign(part, value)*float64(unit))), nil
}

// Bool reads a cell that is 0, 1, true or false. A blank one is false.
func (r *Reader) Bool(column int) (bool, error) {
	switch text := strings.ToLower(r.Cell(column)); text {
	case "", "true", "false":
		return text == "true", nil
	}
	// This may be any text, so it is not allowed to settle the decimal mark.
	value, err := strconv.ParseFloat(strings.Replace(r.Cell(column), ",", ".", 1), 64)
	if err != nil || value != 0 && value != 1 {
		return false, r.cellError(column, "is not 0, 1, true or false")
	}
	return value == 1, nil
}

// decimal returns a cell with a point for its decimal mark. A file may use
// points or commas; with both, "1,234" could be a thousand, so that is refused.
func (r *Reader) decimal(column int) (string, error) {
	text := r.Cell(column)
	if digits, negative := strings.CutPrefix(text, "\u2212"); negative { // the minus sign of some locales
		text = "-" + digits
	}
	i := max(strings.IndexByte(text, '.'), strings.IndexByte(text, ','))
	if i < 0 {
		return text, nil
	}
	if r.mark == 0 {
		r.mark, r.markLine = text[i], r.line
	}
	if text[i] != r.mark {
		return "", r.cellError(column, "is ambiguous, since line "+strconv.Itoa(r.markLine)+
			" has another decimal mark: use one mark, and no thousands separators")
	}
	if r.mark == ',' {
		text = text[:i] + "." + text[i+1:]
	}
	return text, nil
}

func (r *Reader) cellError(column int, problem string) error {
	return r.Errorf("%s %.40q %s", r.Header[column], r.Cell(column), problem)
}
