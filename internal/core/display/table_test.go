package display

import "testing"

func TestTableAlignsItsColumnsAndDropsBlankOnes(t *testing.T) {
	table := Table{
		Columns: []Column{{"run", false}, {"faults", false}, {"readings", true}, {"cause", false}},
		Rows:    [][]string{{"glacé", "", "7", "vx low"}, {"a\nb", "", "1,200", ""}},
		Note:    "and 3 more",
	}
	want := "run    readings  cause\n" +
		"glacé         7  vx low\n" +
		"a\uFFFDb       1,200\n" +
		"and 3 more\n"
	if got := table.WithoutBlankColumns().String(); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}
