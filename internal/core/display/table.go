package display

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

// Column heads a column of a table. Numeric ones are aligned to the right.
type Column struct {
	Name    string
	Numeric bool
}

// Table is shown alike on a terminal and on a page.
type Table struct {
	Columns []Column
	Rows    [][]string
	Note    string
}

// NewTable returns a table whose first texts columns are text, and the rest numbers.
func NewTable(texts int, names ...string) Table {
	var table Table
	for i, name := range names {
		table.Columns = append(table.Columns, Column{Name: name, Numeric: i >= texts})
	}
	return table
}

// Add appends a row.
func (t *Table) Add(cells ...string) { t.Rows = append(t.Rows, cells) }

// WithoutBlankColumns returns t less the columns that no row fills.
func (t Table) WithoutBlankColumns() Table {
	kept := Table{Rows: make([][]string, len(t.Rows)), Note: t.Note}
	for i, column := range t.Columns {
		if !slices.ContainsFunc(t.Rows, func(row []string) bool { return row[i] != "" }) {
			continue
		}
		kept.Columns = append(kept.Columns, column)
		for j, row := range t.Rows {
			kept.Rows[j] = append(kept.Rows[j], row[i])
		}
	}
	return kept
}

// String lays the table out for a terminal.
func (t Table) String() string {
	names := make([]string, len(t.Columns))
	for i, column := range t.Columns {
		names[i] = column.Name
	}
	rows := append([][]string{names}, t.Rows...)
	widths := make([]int, len(t.Columns))
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], utf8.RuneCountInString(cell))
		}
	}
	var text strings.Builder
	for _, row := range rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			width := widths[i]
			if !t.Columns[i].Numeric {
				width = -width
			}
			cells[i] = fmt.Sprintf("%*s", width, Printable(cell))
		}
		fmt.Fprintln(&text, strings.TrimRight(strings.Join(cells, "  "), " "))
	}
	if t.Note != "" {
		fmt.Fprintln(&text, t.Note)
	}
	return text.String()
}
