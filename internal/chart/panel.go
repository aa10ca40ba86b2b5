package chart

import (
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// plot sets up the axes and the data. The title and the legend are drawn apart, above the frame, where they hide nothing.
func (p Panel) plot() *plot.Plot {
	out := plot.New()
	out.BackgroundColor = nil
	out.Title.Text, out.Title.TextStyle, out.Title.Padding = " ", textStyle(11), 4
	if p.Map != nil {
		out.Add(p.Map.image(p.X, p.Y))
	} else {
		grid := plotter.NewGrid()
		grid.Vertical.Color, grid.Horizontal.Color = color.Gray{Y: 228}, color.Gray{Y: 228}
		out.Add(grid)
	}
	var xs, ys []float64
	for _, curve := range p.Curves {
		curve = curve.drawable(p.X, p.Y)
		out.Add(curve)
		if curve.Style != Guide {
			xs, ys = append(xs, curve.X...), append(ys, curve.Y...)
		}
	}
	p.X.apply(&out.X, xs, 0.04)
	p.Y.apply(&out.Y, ys, 0.06)
	return out
}

func (p Panel) draw(out *plot.Plot, tile draw.Canvas) {
	if p.Map != nil {
		tile.Max.X -= barRoom
	}
	out.Draw(tile)
	frame := out.DataCanvas(tile)
	if p.Map != nil {
		p.Map.drawBar(frame)
	}
	style := textStyle(11)
	style.YAlign = draw.YTop
	room := tile.Max.X - frame.Min.X
	if p.Map != nil {
		room += barRoom
	}
	style.Font.Size *= min(max(0.95*room/style.Width(p.Title+"…"), 0.7), 1) // a long title ends in a number, which must not be cut
	title := fitted(p.Title, style, room)
	tile.FillText(style, vg.Point{X: frame.Min.X, Y: tile.Max.Y}, title)
	p.drawLegend(frame, tile.Max.Y-6, frame.Size().X-style.Width(title))
}

// drawLegend puts the names beside the title if there is room, and otherwise in the frame's lower left corner.
func (p Panel) drawLegend(frame draw.Canvas, titleY, room vg.Length) {
	const sample, gap, step = 20, 12, 11
	style := textStyle(9)
	style.YAlign = draw.YCenter
	named := slices.DeleteFunc(slices.Clone(p.Curves), func(c Curve) bool { return c.Name == "" })
	var total, widest vg.Length
	for _, c := range named {
		width := sample + 4 + style.Width(c.Name)
		total, widest = total+width+gap, max(widest, width)
	}
	at, inline := vg.Point{X: frame.Max.X - total + gap, Y: titleY}, total == 0 || total < room
	if !inline {
		at = frame.Min.Add(vg.Point{X: 6, Y: step * vg.Length(len(named))})
		backdrop := vg.Rectangle{Min: frame.Min.Add(vg.Point{X: 2, Y: 2}), Max: at.Add(vg.Point{X: widest + 2, Y: step / 2})}
		frame.SetColor(color.NRGBA{R: 255, G: 255, B: 255, A: 215})
		frame.Fill(backdrop.Path())
	}
	for _, c := range named {
		c.drawSample(frame, at, sample)
		frame.FillText(style, vg.Point{X: at.X + sample + 4, Y: at.Y}, c.Name)
		if inline {
			at.X += sample + 4 + style.Width(c.Name) + gap
		} else {
			at.Y -= step
		}
	}
}

// holds reports whether the axis can show v.
func (a Axis) holds(v float64) bool { return math.Abs(v) <= 1e300 && (!a.Log || v >= 1e-300) }

func (a Axis) apply(out *plot.Axis, data []float64, pad float64) {
	out.Label.TextStyle.Font, out.Tick.Label.Font = textStyle(10).Font, textStyle(9).Font
	out.Label.Text = fitted(a.Label, out.Label.TextStyle, 140)
	out.Padding, out.Tick.Length, out.Tick.Marker = 0, 4, linearTicks{}
	if a.Log {
		out.Scale, out.Tick.Marker = plot.LogScale{}, decadeTicks{}
	}
	if out.Min, out.Max = a.Lo, a.Hi; a.Lo >= a.Hi {
		out.Min, out.Max = a.span(data, pad)
	}
}

// span is a range around the data that is never empty.
func (a Axis) span(data []float64, pad float64) (lo, hi float64) {
	if len(data) == 0 {
		data = []float64{1}
	}
	lo, hi = slices.Min(data), slices.Max(data)
	if a.Log {
		return math.Pow(10, math.Floor(math.Log10(lo)-0.05)), math.Pow(10, math.Ceil(math.Log10(hi)+0.05))
	}
	return widened(lo, hi, pad)
}

func widened(lo, hi, pad float64) (float64, float64) {
	size := max(-lo, hi)
	switch {
	case size < 1e-300:
		return -1, 1
	case hi-lo < 1e-13*size:
		return lo - size/10, hi + size/10
	}
	return lo - pad*(hi-lo), hi + pad*(hi-lo)
}
