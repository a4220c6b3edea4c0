// Package shareddata finds other people's recordings for tests. They are kept
// in ../shared/data, beside the checkout, and never in it.
package shareddata

import (
	"os"
	"path/filepath"
	"testing"
)

// Checkout is the top folder of the clone. It is found at start-up, since tests may leave their package's folder.
var Checkout = func() string {
	dir, _ := os.Getwd()
	for dir != filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "package.xml")); err == nil {
			break
		}
		dir = filepath.Dir(dir)
	}
	return dir
}()

var root = filepath.Join(Checkout, "..", "shared", "data")

// Path returns the path of a file or folder of the recordings. Where they are
// absent it skips the test, or fails it if OOD_REQUIRE_DATA is set.
func Path(tb testing.TB, elem ...string) string {
	tb.Helper()
	if _, err := os.Stat(root); err != nil {
		if os.Getenv("OOD_REQUIRE_DATA") != "" {
			tb.Fatalf("OOD_REQUIRE_DATA is set, but the public recordings are missing: %v", err)
		}
		tb.Skip("the public recordings are not in ../shared/data")
	}
	return filepath.Join(append([]string{root}, elem...)...)
}
