package cli

import (
	"os"
	"strings"
	"testing"
)

func TestVersionIsThePackages(t *testing.T) {
	manifest, err := os.ReadFile("../../../package.xml")
	if err != nil || !strings.Contains(string(manifest), "<version>"+Version+"</version>") {
		t.Errorf("package.xml does not state version %s (%v)", Version, err)
	}
}
