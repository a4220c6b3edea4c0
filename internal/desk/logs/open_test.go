package logs

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/ood-monitor/ood_monitor/internal/testkit/bagtest"
	"github.com/ood-monitor/ood_monitor/ood"
)

func TestFolderOfPlainFilesIsARunEach(t *testing.T) {
	folder := t.TempDir()
	bagtest.SaveIn(t, folder, "a.csv", []byte("time,vx,cmd_vx\n0,1,5\n"))
	bagtest.SaveIn(t, folder, "b.CSV", []byte("time,vx,cmd_vx\n0,2,5\n"))
	bagtest.SaveIn(t, folder, "notes.csv", []byte("floor,wet\n"))
	got := load(t, nil, folder)
	wantSamples(t, got.Log, []ood.Sample{sample(0, 1, 0)}, []ood.Sample{sample(0, 2, 0)})
	wantText(t, got.said, "left out", "notes.csv")
}

func TestWhatIsNoLogIsRefusedByName(t *testing.T) {
	wantText(t, loadError(nil, "missing.mcap"), "missing.mcap", "no such file")
	wantText(t, loadError(nil, t.TempDir()), "holds no .mcap")
	wantText(t, loadError(nil, os.DevNull), "not a file or a folder")
	wantText(t, loadError(nil, filepath.Dir(filepath.Dir(bagOf(t, "/odom:Odometry")))), "is not a bag, but holds some")
}
