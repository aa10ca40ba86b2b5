package chart

import (
	"bytes"
	"encoding/xml"
	"errors"
	"image/png"
	"io"
	"math"
	"slices"
	"strings"
	"testing"
)

func render(t *testing.T, f Figure, path string) *bytes.Buffer {
	t.Helper()
	var out bytes.Buffer
	if err := f.Write(&out, path); err != nil {
		t.Fatal(err)
	}
	return &out
}

// svgText parses a picture, and returns its text.
func svgText(t *testing.T, picture io.Reader) string {
	t.Helper()
	var text strings.Builder
	for decoder := xml.NewDecoder(picture); ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return text.String()
		} else if err != nil {
			t.Fatal(err)
		}
		if data, ok := token.(xml.CharData); ok {
			text.Write(data)
		}
	}
}

func TestUsersTextStaysText(t *testing.T) {
	const name = `</text><b a="1">&`
	panel := Panel{Title: name, X: Axis{Label: name}, Curves: []Curve{{Name: name, X: []float64{0, 1}, Y: []float64{0, 1}}}}
	text := svgText(t, render(t, Figure{Title: name + "\x00\n", Subtitle: strings.Repeat("long ", 1000), Rows: [][]Panel{{panel}}}, "a.SVG"))
	if strings.Count(text, name) != 4 || !strings.Contains(text, "…") {
		t.Errorf("the text is %q", text)
	}
}

func TestAwkwardDataDraws(t *testing.T) {
	nan, inf := math.NaN(), math.Inf(1)
	for _, y := range [][]float64{{0, 0, 0}, {5, 5, 5}, {nan, inf, 1}, {nan, nan, nan}, {-1e308, 0, 1e308}, {1e-320, 0, -1e-320}, {1, 1 + 1e-15, 1}, {-1e300, 1e-300, 1e300}} {
		curves := []Curve{{X: []float64{0, 1, 2}, Y: y, Style: Marked}}
		side := Axis{Hi: 1}
		row := []Panel{{Curves: curves}, {X: Axis{Log: true}, Y: Axis{Log: true}, Curves: curves}, {X: side, Y: side, Map: &Map{Side: 1, Values: y[:1]}}}
		if picture := render(t, Figure{Rows: [][]Panel{row}}, "a.svg").String(); strings.Contains(picture, "NaN,") || strings.Contains(picture, "Inf,") {
			t.Errorf("%v gives coordinates that are not numbers", y)
		}
	}
}

func TestMapHasItsFirstRowAtTheBottom(t *testing.T) {
	const side = 40
	values := slices.Concat(slices.Repeat([]float64{-1}, side*side/2), slices.Repeat([]float64{1}, side*side/2))
	panel := Panel{X: Axis{Hi: 1}, Y: Axis{Hi: 1}, Map: &Map{Side: side, Values: values, Lo: -1, Hi: 1, Signed: true}}
	picture, err := png.Decode(render(t, Figure{Rows: [][]Panel{{panel, panel}}}, "a.png"))
	if err != nil {
		t.Fatal(err)
	}
	size := picture.Bounds().Size()
	for fifths, red := range map[int]bool{2: true, 4: false} {
		if r, _, b, _ := picture.At(size.X/4, size.Y*fifths/5).RGBA(); (r > b) != red || r == b {
			t.Errorf("%d fifths down, red is %d and blue is %d", fifths, r, b)
		}
	}
}

func TestThinningKeepsSpikes(t *testing.T) {
	c := Curve{X: make([]float64, 50_000), Y: make([]float64, 50_000)}
	c.Y[12_345], c.Y[12_346] = 7, -3
	if kept := c.drawable(Axis{}, Axis{}); len(kept.Y) > 2*columns || slices.Max(kept.Y) != 7 || slices.Min(kept.Y) != -3 {
		t.Errorf("%d points from %v to %v", len(kept.Y), slices.Min(kept.Y), slices.Max(kept.Y))
	}
}

func TestTickLabels(t *testing.T) {
	for span, want := range map[[2]float64]string{
		{0, 1}:             "0 0.2 0.4 0.6 0.8 1",
		{-1.2e-7, 1.2e-7}:  "-1e-7 -5e-8 0 5e-8 1e-7",
		{1000.01, 1000.04}: "1000.01 1000.015 1000.02 1000.025 1000.03 1000.035 1000.04",
	} {
		var labels []string
		for _, tick := range (linearTicks{}).Ticks(span[0], span[1]) {
			labels = append(labels, tick.Label)
		}
		if got := strings.Join(labels, " "); got != want {
			t.Errorf("%v: got %s, want %s", span, got, want)
		}
	}
}
