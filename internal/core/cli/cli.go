// Package cli holds what the command lines of all the programs share: the
// version, and the exit status that an error leads to.
package cli

import (
	"errors"
	"fmt"
)

// Version is the release, as package.xml states it.
const Version = "0.1.0"

// Exit statuses.
const (
	ExitFailed = 1
	ExitUsage  = 2
)

type usageError struct{ error }

func (e usageError) Unwrap() error { return e.error }

// Usage marks an error, unless it is nil, as a mistake in the command line: one
// that no content of any file could make right.
func Usage(err error) error {
	if err == nil {
		return nil
	}
	return usageError{err}
}

// Usagef is fmt.Errorf for a mistake in the command line.
func Usagef(format string, args ...any) error { return Usage(fmt.Errorf(format, args...)) }

// ExitStatus is the status with which an error ends a program.
func ExitStatus(err error) int {
	if _, ok := errors.AsType[usageError](err); ok {
		return ExitUsage
	}
	return ExitFailed
}
