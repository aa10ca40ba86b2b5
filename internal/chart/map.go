package chart

import (
	"image"
	"image/color"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/palette"
	"gonum.org/v1/plot/palette/moreland"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Map is a square grid of values, shown as colours. It fills the axes of its panel, which must give their ranges.
type Map struct {
	Side   int
	Values []float64 // row by row, from the bottom
	Lo, Hi float64   // the ends of the colour bar
	Signed bool      // the middle of the bar is neutral
	Marks  []float64 // are ruled across the bar
}

const (
	shades  = 256
	barRoom = 58
)

func (m *Map) colors() []color.Color {
	var scheme palette.ColorMap = moreland.SmoothBlueRed()
	if !m.Signed {
		// The luminance of these rises steadily, so the call cannot fail.
		scheme, _ = moreland.NewLuminance([]color.Color{
			color.RGBA{25, 20, 70, 255}, color.RGBA{35, 95, 150, 255}, color.RGBA{45, 165, 135, 255}, color.RGBA{250, 235, 110, 255},
		})
	}
	scheme.SetMin(0)
	scheme.SetMax(shades)
	colors := make([]color.Color, shades)
	for i := range colors {
		colors[i], _ = scheme.At(float64(i) + 0.5) // inside the range
	}
	return colors
}

func (m *Map) image(x, y Axis) plot.Plotter {
	colors := m.colors()
	lo, hi := widened(m.Lo, m.Hi, 0)
	picture := image.NewRGBA(image.Rect(0, 0, m.Side, m.Side))
	for i, v := range m.Values {
		if (Axis{}).holds(v) {
			picture.Set(i%m.Side, m.Side-1-i/m.Side, colors[int(min(max((v-lo)/(hi-lo)*shades, 0), shades-1))])
		}
	}
	return plotter.NewImage(picture, x.Lo, y.Lo, x.Hi, y.Hi)
}

// drawBar draws the colour bar to the right of a frame.
func (m *Map) drawBar(frame draw.Canvas) {
	bar := vg.Rectangle{Min: vg.Point{X: frame.Max.X + 7, Y: frame.Min.Y}, Max: vg.Point{X: frame.Max.X + 17, Y: frame.Max.Y}}
	picture := image.NewRGBA(image.Rect(0, 0, 8, shades))
	for shade, c := range m.colors() {
		for x := range 8 {
			picture.Set(x, shades-1-shade, c)
		}
	}
	frame.DrawImage(bar, picture)
	lo, hi := widened(m.Lo, m.Hi, 0)
	level := func(v float64) vg.Length { return frame.Y((v - lo) / (hi - lo)) }
	style := textStyle(9)
	style.YAlign = draw.YCenter
	for _, tick := range (linearTicks{}).Ticks(lo, hi) {
		y := level(tick.Value)
		frame.StrokeLine2(draw.LineStyle{Color: color.Black, Width: 0.5}, bar.Max.X, y, bar.Max.X+3, y)
		frame.FillText(style, vg.Point{X: bar.Max.X + 5, Y: y}, tick.Label)
	}
	for _, v := range m.Marks {
		frame.StrokeLine2(draw.LineStyle{Color: Black.rgba(), Width: 2}, bar.Min.X-4, level(v), bar.Max.X+2, level(v))
	}
}
