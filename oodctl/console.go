package main

import (
	"encoding/json"
	"fmt"
	"io"
	"sync/atomic"

	"github.com/rs/zerolog"
)

// console is where a command writes: results to out, notices to log, and
// progress to err.
type console struct {
	out io.Writer
	err io.Writer
	log zerolog.Logger
	job atomic.Pointer[job]
}

func (c *console) printf(format string, args ...any) {
	fmt.Fprintf(c.out, format, args...)
}

func printJSON[T any](c *console, result T) error {
	encoder := json.NewEncoder(c.out)
	encoder.SetIndent("", "  ")
	return encoder.Encode(result)
}
