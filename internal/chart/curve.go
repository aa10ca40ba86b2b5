package chart

import (
	"image/color"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Curve is a sequence of points. Those that its axes cannot show are left out.
type Curve struct {
	Name  string // for the legend; may be empty
	X, Y  []float64
	Style Style
	Color Color
}

// Style is a way to draw a curve.
type Style int

// The styles.
const (
	Line   Style = iota // for X increasing; however fast Y swings, the line shows its envelope
	Broad               // a Line that shows from under another
	Dashed              // a limit
	Marked              // a line with a dot at each point
	Dots                // in any order; of very many, only some
	Guide               // a dashed line that does not widen the axes
)

// Color is one of a set that colour-blind readers can tell apart.
type Color int

// The colours.
const (
	Blue Color = iota
	Orange
	Green
	Red
	Gray
	Black
)

func (c Color) rgba() color.RGBA {
	return [...]color.RGBA{{0, 114, 178, 255}, {230, 159, 0, 255}, {0, 158, 115, 255}, {213, 60, 0, 255}, {165, 165, 165, 255}, {40, 40, 40, 255}}[c]
}

// The most points, in pairs, that a line and a set of dots keep.
const columns, mostDots = 1000, 10_000

// drawable drops what the axes cannot show, and keeps of each short run only the lowest and the highest point.
func (c Curve) drawable(x, y Axis) Curve {
	var shown []int
	for i := range c.X {
		if x.holds(c.X[i]) && y.holds(c.Y[i]) {
			shown = append(shown, i)
		}
	}
	kept := Curve{Name: c.Name, Style: c.Style, Color: c.Color}
	length := len(shown)/columns + 1
	if c.Style == Dots {
		length = len(shown)/mostDots + 1
	}
	for run := range slices.Chunk(shown, length) {
		low, high := run[0], run[0]
		for _, i := range run {
			if c.Y[i] < c.Y[low] {
				low = i
			} else if c.Y[i] > c.Y[high] {
				high = i
			}
		}
		for _, i := range slices.Compact([]int{min(low, high), max(low, high)}) {
			kept.X, kept.Y = append(kept.X, c.X[i]), append(kept.Y, c.Y[i])
		}
	}
	return kept
}

func (c Curve) stroke() draw.LineStyle {
	style := draw.LineStyle{Color: c.Color.rgba(), Width: 1}
	switch c.Style {
	case Broad:
		style.Width = 3.5
	case Dashed, Guide:
		style.Dashes = []vg.Length{5, 3}
	case Marked:
		style.Width = 1.4
	}
	return style
}

func (c Curve) mark(canvas draw.Canvas, at vg.Point) {
	if radius, marked := map[Style]vg.Length{Marked: 2.5, Dots: 1.2}[c.Style]; marked {
		canvas.DrawGlyphNoClip(draw.GlyphStyle{Color: c.Color.rgba(), Radius: radius, Shape: draw.CircleGlyph{}}, at)
	}
}

// Plot implements plot.Plotter.
func (c Curve) Plot(canvas draw.Canvas, p *plot.Plot) {
	toX, toY := p.Transforms(&canvas)
	points := make([]vg.Point, len(c.X))
	for i := range points {
		points[i] = vg.Point{X: toX(c.X[i]), Y: toY(c.Y[i])}
	}
	if c.Style != Dots {
		canvas.StrokeLines(c.stroke(), canvas.ClipLinesXY(points)...)
	}
	for _, at := range points {
		c.mark(canvas, at)
	}
}

func (c Curve) drawSample(canvas draw.Canvas, at vg.Point, length vg.Length) {
	if c.Style != Dots {
		canvas.StrokeLine2(c.stroke(), at.X, at.Y, at.X+length, at.Y)
	}
	c.mark(canvas, vg.Point{X: at.X + length/2, Y: at.Y})
}
