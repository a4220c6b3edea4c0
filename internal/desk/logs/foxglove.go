package logs

import (
	"errors"
	"io"
	"slices"
	"strings"
)

// The columns of Foxglove's plot export, which has a row for each value of each series.
const (
	foxgloveSeries = "topic"
	foxgloveValue  = "value"
	foxgloveStamp  = "header.stamp"
)

// mostSeries is far more than fit in a plot.
const mostSeries = 1000

func (h header) isFoxglove() bool {
	return h.foxgloveTime() >= 0
}

// foxgloveTime returns the column of an export's times, whose title has changed between versions, or -1.
func (h header) foxgloveTime() int {
	if h.find(foxgloveSeries) < 0 || h.find(foxgloveValue) < 0 {
		return -1
	}
	return max(h.find("receive time"), h.find("timestamp"))
}

// longTable lets a table with a row for each value be read as if each series were
// a further column, which is blank in the rows of the others.
type longTable struct {
	width, series, value int
	names                []string
}

// foxgloveTopics reads a file through, for its series such as /odom.twist.twist.linear.x.
func foxgloveTopics(path string, o *Options) (longTable, []*exportedTopic, error) {
	rows, h, err := openTable(path, o)
	if err != nil {
		return longTable{}, nil, err
	}
	defer rows.Close()
	long := longTable{width: len(h.names), series: h.find(foxgloveSeries), value: h.find(foxgloveValue)}
	names := slices.Repeat([]string{plotJugglerTime}, long.width) // which belongs to no topic
	var prefixes []string
	for err = rows.Next(); err == nil; err = rows.Next() {
		series := rows.Cell(long.series)
		if slices.Contains(long.names, series) {
			continue
		}
		if len(long.names) == mostSeries {
			return long, nil, rows.Errorf("there are more than %d series", mostSeries)
		}
		topic, field, _ := strings.Cut(series, ".")
		prefix := fullName(strings.ReplaceAll(topic, " ", "_")) + "/"
		long.names, names, prefixes = append(long.names, strings.Clone(series)), append(names, prefix+field), append(prefixes, prefix)
	}
	if !errors.Is(err, io.EOF) {
		return long, nil, err
	}
	topics := exportedTopics(names, path, prefixes...)
	for _, t := range topics {
		t.stamp = h.find(foxgloveStamp)
	}
	return long, topics, nil
}
