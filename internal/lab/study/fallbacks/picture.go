package fallbacks

import (
	"fmt"
	"image/color"
	"io"

	"gonum.org/v1/gonum/spatial/r2"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"

	"github.com/ood-monitor/ood_monitor/internal/lab/mujoco"
	"github.com/ood-monitor/ood_monitor/internal/lab/sim"
	"github.com/ood-monitor/ood_monitor/internal/lab/warehouse"
)

// The picture's extent in points, and the width of the floor plan at its left.
const (
	width, height = 800, 400
	planWidth     = 290
	dotsPerInch   = 130
)

var (
	armColours = [arms]color.RGBA{{0xd0, 0x3b, 0x2f, 0xff}, {0xe0, 0x9f, 0x1f, 0xff}, {0x25, 0x63, 0xa8, 0xff}}
	ink        = color.RGBA{0x26, 0x30, 0x3d, 0xff}
	shelving   = color.RGBA{0xdd, 0xe1, 0xe7, 0xff}
)

// Picture draws episode 0 of the first world as a PNG: for each way of watching, a
// plan of where the robot drove and a chart of how fast.
func (s Study) Picture(to io.Writer) error {
	trials, robot, err := s.trials(s.Worlds[0])
	if err != nil {
		return err
	}
	var episodes [arms]sim.Episode
	var paths [arms][]r2.Vec
	var longest float64
	for arm, trial := range trials {
		command := trial.Driver.Command
		trial.Record, trial.Driver.Command = true, func() (r2.Vec, error) {
			paths[arm] = append(paths[arm], robot.Pose().Position)
			return command()
		}
		if episodes[arm], err = trial.Episode(0); err != nil {
			return err
		}
		longest = max(longest, episodes[arm].Seconds)
	}
	image := vgimg.NewWith(vgimg.UseWH(width, height), vgimg.UseDPI(dotsPerInch))
	rows := draw.Tiles{Rows: arms, Cols: 1, PadTop: 6, PadBottom: 4, PadLeft: 4, PadRight: 10, PadY: 6}
	for arm, e := range episodes {
		row := rows.At(draw.New(image), 0, arm)
		drawPlan(draw.Crop(row, 0, planWidth-row.Size().X, 0, 0), arm, e, paths[arm], robot.Onset()*robot.Rate())
		chart := speedChart(arm, e, robot.Onset(), s.Worlds[0])
		chart.X.Max, chart.Y.Min, chart.Y.Max = 1.02*longest, -0.1, 1.3*s.Policy.Speed
		chart.Draw(draw.Crop(row, planWidth+16, 0, 0, 0))
	}
	_, err = vgimg.PngCanvas{Canvas: image}.WriteTo(to)
	return err
}

func sans(size vg.Length) font.Font {
	return font.Font{Typeface: "Liberation", Variant: "Sans", Size: size}
}

func lettering(size vg.Length, colour color.Color) text.Style {
	return text.Style{Color: colour, Font: sans(size), YAlign: text.YTop, Handler: plot.DefaultTextHandler}
}

// drawPlan shows the robot from above, with a dot where the change set in.
func drawPlan(c draw.Canvas, arm int, e sim.Episode, positions []r2.Vec, onsetStep float64) {
	shelves := warehouse.Shelves()
	bounds := shelves[0]
	for _, shelf := range shelves {
		bounds = bounds.Union(shelf)
	}
	const heading = 18
	scale := min(c.Size().X/vg.Length(bounds.Size().X), (c.Size().Y-heading)/vg.Length(bounds.Size().Y))
	at := func(p r2.Vec) vg.Point {
		p = r2.Sub(p, bounds.Min)
		return c.Min.Add(vg.Point{X: vg.Length(p.X), Y: vg.Length(p.Y)}.Scale(scale))
	}
	var outline vg.Path
	for _, shelf := range shelves {
		outline = append(outline, vg.Rectangle{Min: at(shelf.Min), Max: at(shelf.Max)}.Path()...)
	}
	c.SetColor(shelving)
	c.Fill(outline)
	colour := armColours[arm]
	var path []vg.Point
	for _, position := range positions {
		path = append(path, at(position))
	}
	c.StrokeLines(draw.LineStyle{Color: colour, Width: 1.5}, path)
	if step := int(onsetStep); step < len(path) {
		c.DrawGlyph(draw.GlyphStyle{Color: ink, Radius: 3, Shape: draw.CircleGlyph{}}, path[step])
	}
	end := path[len(path)-1]
	c.DrawGlyph(draw.GlyphStyle{Color: colour, Radius: warehouse.Radius * scale, Shape: draw.CircleGlyph{}}, end)
	if e.Outcome == sim.Crash {
		c.DrawGlyph(draw.GlyphStyle{Color: color.White, Radius: warehouse.Radius * scale, Shape: draw.CrossGlyph{}}, end)
	}
	title := fmt.Sprintf("%s: %v after %.0f s", armNames[arm], e.Outcome, e.Seconds)
	c.FillText(lettering(13, ink), vg.Point{X: c.Min.X, Y: c.Max.Y}, title)
}

func speedChart(arm int, e sim.Episode, onset float64, world string) *plot.Plot {
	p := plot.New()
	speeds := &plotter.Line{LineStyle: draw.LineStyle{Color: armColours[arm], Width: 1.2}}
	for _, s := range e.Samples {
		speeds.XYs = append(speeds.XYs, plotter.XY{X: s.Time, Y: s.Values[mujoco.Ground]})
	}
	p.Add(speeds, event{onset, world, text.XRight})
	if e.Flagged {
		p.Add(event{e.FlagTime, "flag", text.XLeft})
	}
	p.X.Label.Text, p.X.Tick.Marker = "time, s", every(10)
	p.Y.Label.Text, p.Y.Tick.Marker = "speed, m/s", every(0.5)
	for _, axis := range []*plot.Axis{&p.X, &p.Y} {
		axis.Label.TextStyle.Font, axis.Tick.Label.Font = sans(10), sans(10)
	}
	return p
}

// every marks the multiples of a step.
func every(step float64) plot.TickerFunc {
	return func(_, high float64) (ticks []plot.Tick) {
		for value := 0.0; value <= high; value += step {
			ticks = append(ticks, plot.Tick{Value: value, Label: fmt.Sprint(value)})
		}
		return ticks
	}
}

// event is a dashed line at a time, with a label to one side.
type event struct {
	time  float64
	label string
	align text.XAlignment
}

// Plot implements plot.Plotter.
func (e event) Plot(c draw.Canvas, p *plot.Plot) {
	toX, _ := p.Transforms(&c)
	x, style := toX(e.time), lettering(10, ink)
	c.StrokeLine2(draw.LineStyle{Color: ink, Width: 0.6, Dashes: []vg.Length{2, 2}}, x, c.Min.Y, x, c.Max.Y)
	style.XAlign = e.align
	c.FillText(style, vg.Point{X: x, Y: c.Max.Y}, " "+e.label+" ")
}
