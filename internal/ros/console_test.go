package ros

import (
	"fmt"
	"io"
	"strings"
	"testing"
	"time"
)

func TestAStalledReaderCostsLinesButNeverHoldsUpTheWriter(t *testing.T) {
	reader, writer := io.Pipe()
	c := newConsole(writer)
	const lines = 3 * consoleDepth
	for range lines {
		fmt.Fprintln(c, "entry")
	}
	go func() {
		c.close(time.Hour)
		writer.Close()
	}()
	text, err := io.ReadAll(reader)
	kept := strings.Count(string(text), "entry")
	if err != nil || kept < consoleDepth || !strings.Contains(string(text), fmt.Sprint(lines-kept, " log lines were dropped")) {
		t.Errorf("kept %d lines (%v), and said %q", kept, err, strings.ReplaceAll(string(text), "entry\n", ""))
	}
}
