//go:build ros2

package ros

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/ood-monitor/ood_monitor/test/stack"
)

func TestRqtPlotDrawsScoreThresholdAndFallback(t *testing.T) {
	need(t, "rqt_plot")
	everywhere(t, func(s *shell) { plots(s, "simulation") })
}

// The toy's model does not fit a TurtleBot3, so the flag is up. At zero, the axis
// would hide it.
func TestRqtPlotOpensFromTheOtherLaunchFiles(t *testing.T) {
	need(t, "rqt_plot")
	t.Run("replay", func(t *testing.T) {
		s := anywhere(t)
		bag, model := playedBag(s), s.config("toy_model.yaml")
		plots(s, "replay", "bag:="+bag, "model:="+model, "domain:="+strconv.Itoa(newShell(t, s.installation, s.rmw).domain.ID))
	})
	t.Run("robot_in_shadow", func(t *testing.T) {
		s := anywhere(t)
		bag, model := playedBag(s), s.config("toy_model.yaml")
		s.start("bag", "play", bag, "--disable-keyboard-controls")
		plots(s, "robot", "model:="+model, "shadow:=true")
	})
}

func plots(s *shell, file string, args ...string) {
	screen := newScreen(s.T)
	s.env = append(s.env, "DISPLAY="+screen.display, "QT_QPA_PLATFORM=xcb")
	launch := s.launch(file, append(args, "plot:=true")...)
	launch.AwaitOutput("waiting for /")
	var picture *image.RGBA
	defer func() { save(s.T, picture) }()
	stack.Await(s, "three curves", func() bool {
		time.Sleep(frameTime)
		picture = screen.grab(s.T)
		return curves(picture) == 3
	})
	s.interrupt(launch)
}

const (
	width, height = 640, 400
	// frameTime leaves the processor to rqt_plot between screenshots.
	frameTime = 500 * time.Millisecond
)

// screen is a virtual display, which Xvfb keeps in a file.
type screen struct{ display, file string }

func newScreen(t *testing.T) screen {
	dir := t.TempDir()
	server := stack.Start(t, nil, "Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-fbdir", dir,
		"-screen", "0", fmt.Sprintf("%dx%dx24", width, height))
	t.Cleanup(func() {
		server.Signal(syscall.SIGTERM) // so that it removes its socket
		server.Wait()
	})
	number := regexp.MustCompile(`(?m)^(\d+)\n`)
	stack.Await(t, "Xvfb to start", func() bool { return number.MatchString(server.Output()) })
	return screen{":" + number.FindStringSubmatch(server.Output())[1], filepath.Join(dir, "Xvfb_screen0")}
}

// grab reads the pixels, which end the file, as blue, green, red and a spare byte.
func (s screen) grab(t *testing.T) *image.RGBA {
	file, err := os.ReadFile(s.file)
	must(t, err)
	picture := image.NewRGBA(image.Rect(0, 0, width, height))
	copy(picture.Pix, file[len(file)-len(picture.Pix):])
	for pixel := range slices.Chunk(picture.Pix, 4) {
		pixel[0], pixel[2], pixel[3] = pixel[2], pixel[0], 255
	}
	return picture
}

func save(t *testing.T, picture image.Image) {
	var encoded bytes.Buffer
	must(t, png.Encode(&encoded, picture))
	must(t, os.WriteFile(filepath.Join(work, strings.ReplaceAll(t.Name(), "/", "-")+".png"), encoded.Bytes(), 0o600))
}

// curves counts which of rqt_plot's first three colours span more columns than a
// legend's sample would.
func curves(picture *image.RGBA) (count int) {
	const leastWidth = 100
	blue, red, cyan := color.RGBA{B: 255, A: 255}, color.RGBA{R: 255, A: 255}, color.RGBA{G: 255, B: 255, A: 255}
	for _, pen := range []color.RGBA{blue, red, cyan} {
		columns := map[int]bool{}
		for y := range height {
			for x := range width {
				if near(picture.RGBAAt(x, y), pen) {
					columns[x] = true
				}
			}
		}
		if len(columns) >= leastWidth {
			count++
		}
	}
	return count
}

// near allows for matplotlib's smoothing, which blends a line with the background.
func near(a, b color.RGBA) bool {
	const tolerance = 100
	differs := func(x, y uint8) bool { return max(x, y)-min(x, y) > tolerance }
	return !differs(a.R, b.R) && !differs(a.G, b.G) && !differs(a.B, b.B)
}
