// Package scratch keeps track of temporary files, so that a program which is
// interrupted leaves none behind.
package scratch

import (
	"os"
	"os/signal"
	"sync"
	"syscall"
)

var (
	mutex sync.Mutex
	paths = map[string]bool{}
)

// Track calls create, which makes a file or a folder and returns its path. No
// interruption can come between the two. Pass the path to Remove when done.
func Track(create func() (string, error)) (string, error) {
	mutex.Lock()
	defer mutex.Unlock()
	path, err := create()
	if err == nil {
		paths[path] = true
	}
	return path, err
}

// Folder makes and tracks a folder in $TMPDIR.
func Folder() (string, error) {
	return Track(func() (string, error) { return os.MkdirTemp("", "oodctl-") })
}

// Remove deletes a tracked path, if it is still there.
func Remove(path string) {
	mutex.Lock()
	defer mutex.Unlock()
	if paths[path] {
		_ = os.RemoveAll(path) // at worst a temporary file is left
		delete(paths, path)
	}
}

// RemoveOnSignal deletes what is tracked when a signal ends the process. The
// process still dies of that signal, which is what stops a shell's loop.
func RemoveOnSignal() {
	caught := make(chan os.Signal, 1)
	for _, s := range []os.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGPIPE} {
		if !signal.Ignored(s) { // as under nohup
			signal.Notify(caught, s)
		}
	}
	go func() {
		s := (<-caught).(syscall.Signal)
		mutex.Lock() // for good, so that nothing more is made
		for path := range paths {
			_ = os.RemoveAll(path)
		}
		if s == syscall.SIGPIPE { // of which Go does not die when it is sent
			os.Exit(128 + int(s))
		}
		signal.Reset(s)
		_ = syscall.Kill(os.Getpid(), s)
	}()
}
