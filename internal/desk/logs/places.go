package logs

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ood-monitor/ood_monitor/internal/core/signal"
	"github.com/ood-monitor/ood_monitor/internal/core/stats"
	"github.com/ood-monitor/ood_monitor/internal/desk/logs/bag"
	"github.com/ood-monitor/ood_monitor/ood"
)

// Positions visits where the robot was at each reading, if the log says. That is the pose on the topic of
// its readings, or the columns x and y, pose_x and pose_y, or position_x and position_y.
func Positions(path string, model signal.Layout, o Options, visit func(run string, time, x, y float64)) error {
	return eachLog([]string{path}, &model, o.quiet(), func(log logFile) error {
		quiet := o.quiet()
		quiet.model = model
		layout, err := choose(log, &model, quiet)
		if err != nil {
			return err
		}
		position := positionIn(log, layout)
		if position == nil {
			return nil
		}
		n := len(layout.Signals)
		layout.Signals, layout.Commands = slices.Concat(layout.Signals, position), nil
		return streamLog(log, layout, quiet, func(r *Reading) error {
			if x, y := r.Values[n], r.Values[n+1]; stats.Finite(x + y) {
				visit(r.Run, r.Time, x, y)
			}
			return nil
		})
	})
}

func positionIn(log logFile, layout signal.Layout) []signal.Source {
	plain, isPlain := log.(*plainLog)
	if !isPlain {
		return signal.Position(layout.Readings)
	}
	for _, prefix := range []string{"", "pose_", "position_"} {
		if x, y := prefix+"x", prefix+"y"; plain.header.find(x) >= 0 && plain.header.find(y) >= 0 {
			return []signal.Source{{Signal: ood.Signal{Name: x}}, {Signal: ood.Signal{Name: y}}}
		}
	}
	return nil
}

// Inside lists what a folder holds that may be logs or folders of them. It reports false for a path that is
// one log: a file, a bag, or a folder of exports.
func Inside(path string, model signal.Layout, o Options) (paths []string, isFolder bool, err error) {
	if info, err := os.Stat(path); err != nil || !info.IsDir() || bag.IsOneRecording(path) {
		return nil, false, err
	}
	children, err := os.ReadDir(path)
	for _, child := range children {
		known := slices.Contains([]string{".csv", ".mcap", ".db3", ".bag", ".zstd"},
			strings.ToLower(filepath.Ext(child.Name())))
		if !strings.HasPrefix(child.Name(), ".") && (known || child.IsDir()) {
			paths = append(paths, filepath.Join(path, child.Name()))
		}
	}
	o.model = model
	if k := slices.IndexFunc(paths, func(p string) bool { return strings.EqualFold(filepath.Ext(p), ".csv") }); k >= 0 {
		if first, unreadable := recogniseCSV(paths[k], o.quiet()); unreadable == nil && first.exports != nil {
			return nil, false, nil
		}
	}
	return paths, true, err
}
