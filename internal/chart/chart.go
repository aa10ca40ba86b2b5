// Package chart draws figures of curves and colour maps, as PNG or SVG.
// It holds all use of gonum/plot, and only the command line imports it.
package chart

import (
	"fmt"
	"image/color"
	"io"
	"path/filepath"
	"strings"
	"unicode"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgsvg"
)

// Figure is a grid of panels under a title.
type Figure struct {
	Title, Subtitle string
	Rows            [][]Panel // all of one length
}

// Panel is one pair of axes. Its curves are drawn over its map, if it has one.
type Panel struct {
	Title  string
	X, Y   Axis
	Map    *Map
	Curves []Curve
}

// Axis is labelled, and spans the data unless Lo < Hi.
type Axis struct {
	Label  string
	Log    bool
	Lo, Hi float64
}

// Supports reports whether the extension of a path names a format that Write knows.
func Supports(path string) bool { return formatOf(path) == ".png" || formatOf(path) == ".svg" }

func formatOf(path string) string { return strings.ToLower(filepath.Ext(path)) }

// Sizes, in points.
const (
	header, margin          = 44, 10
	wideWidth, wideHeight   = 680, 165 // a panel that has its row to itself
	panelWidth, panelHeight = 350, 280
	dotsPerInch             = 144
)

// Write draws the figure in the format that path names, which must be one that Supports accepts.
func (f Figure) Write(w io.Writer, path string) error {
	width, height := vg.Length(panelWidth*len(f.Rows[0])), vg.Length(panelHeight*len(f.Rows))
	if len(f.Rows[0]) == 1 {
		width, height = wideWidth, vg.Length(wideHeight*len(f.Rows))
	}
	width, height = width+2*margin, height+header+margin
	var canvas vg.CanvasWriterTo
	if formatOf(path) == ".svg" {
		canvas = vgsvg.New(width, height)
	} else {
		canvas = vgimg.PngCanvas{Canvas: vgimg.NewWith(vgimg.UseWH(width, height), vgimg.UseDPI(dotsPerInch))}
	}
	f.draw(draw.New(canvas))
	if _, err := canvas.WriteTo(w); err != nil {
		return fmt.Errorf("drawing %s: %w", path, err)
	}
	return nil
}

func (f Figure) draw(c draw.Canvas) {
	c.SetColor(color.White)
	c.Fill(c.Path())
	room := c.Size().X - 2*margin
	for i, line := range []string{f.Title, f.Subtitle} {
		style := textStyle(vg.Length(14 - 4*i))
		style.XAlign, style.YAlign = draw.XCenter, draw.YTop
		c.FillText(style, vg.Point{X: c.Center().X, Y: c.Max.Y - vg.Length(8+19*i)}, fitted(line, style, room))
	}
	plots := make([][]*plot.Plot, len(f.Rows))
	for i, row := range f.Rows {
		for _, panel := range row {
			plots[i] = append(plots[i], panel.plot())
		}
	}
	tiles := draw.Tiles{Rows: len(f.Rows), Cols: len(f.Rows[0]), PadTop: header, PadBottom: margin, PadLeft: margin, PadRight: margin, PadX: 14, PadY: 12}
	for i, row := range plot.Align(plots, tiles, c) {
		for j, tile := range row {
			f.Rows[i][j].draw(plots[i][j], tile)
		}
	}
}

func textStyle(size vg.Length) text.Style {
	return text.Style{Color: color.Gray{Y: 30}, Font: font.Font{Typeface: "Liberation", Variant: "Sans", Size: size}, Handler: plot.DefaultTextHandler}
}

// fitted makes a user's text one printable line that fits a width.
func fitted(line string, style text.Style, width vg.Length) string {
	const most = 300
	runes := []rune(line)
	whole := len(runes)
	runes = runes[:min(whole, most)]
	for i, r := range runes {
		if !unicode.IsPrint(r) {
			runes[i] = ' '
		}
	}
	for len(runes) > 0 && style.Width(string(runes)+"…") > width {
		runes = runes[:len(runes)-1]
	}
	if len(runes) < whole {
		runes = append(runes, '…')
	}
	return string(runes)
}
