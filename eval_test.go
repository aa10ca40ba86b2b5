package sobolev

import (
	"bytes"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/sobolev/sobolev/internal/format/npy"
	"github.com/sobolev/sobolev/internal/rawbytes"
)

// samplePoints returns points of the sample's box.
func samplePoints(count int) []float64 {
	random := rand.New(rand.NewPCG(1, 2))
	var x []float64
	for range count {
		x = append(x, 2*random.Float64(), 2*random.Float64()-1)
	}
	return x
}

func TestPointsBatchesAndStreamsAgree(t *testing.T) {
	const points = 40_001
	m, x := loadSample(t), samplePoints(points)
	rows := make([]float64, 6*points)
	var group sync.WaitGroup
	for first := range 4 {
		group.Go(func() {
			for i := first; i < points; i += 4 {
				if err := m.Gradient(x[2*i:][:2], rows[6*i:][:2], rows[6*i+2:][:4]); err != nil {
					t.Error(err)
				}
			}
		})
	}
	group.Wait()

	values, y, dy := make([]float64, 2*points), make([]float64, 2*points), make([]float64, 4*points)
	must(t, m.EvalBatch(t.Context(), x, values, nil))
	must(t, m.EvalBatch(t.Context(), x, y, dy))
	for i := range points {
		if got := slices.Concat(y[2*i:][:2], dy[4*i:][:4]); !slices.Equal(got, rows[6*i:][:6]) || !slices.Equal(got[:2], values[2*i:][:2]) {
			t.Fatalf("point %d: %v in a batch, %v alone", i, got, rows[6*i:][:6])
		}
	}

	var out bytes.Buffer
	in := bytes.NewReader(append(npy.Float64Header(points, 2), rawbytes.Of(x)...))
	count, err := m.Stream(t.Context(), &out, in, StreamOptions{Gradient: true, Format: "npy"})
	if err != nil || count != points || !bytes.Equal(out.Bytes(), append(npy.Float64Header(points, 6), rawbytes.Of(rows)...)) {
		t.Errorf("the stream gave other rows: %d, %v", count, err)
	}
}

func TestOnePointDoesNotAllocate(t *testing.T) {
	m, y, dy := loadSample(t).WithOutside(Clamp), make([]float64, 2), make([]float64, 4)
	for _, x := range [][]float64{{1, 0}, {5, 0}} {
		// Under the race detector, pools drop some of what is put in them; the best run counts.
		least := math.Inf(1)
		for range 100 {
			least = min(least, testing.AllocsPerRun(1, func() {
				must(t, m.Eval(x, y))
				must(t, m.Gradient(x, y, dy))
			}))
		}
		if least != 0 {
			t.Errorf("%v allocations at %v", least, x)
		}
	}
}

func TestOutside(t *testing.T) {
	m := loadSample(t)
	outside, edge, got := []float64{1, math.Nextafter(1, 2), -3, 0.5}, make([]float64, 4), make([]float64, 4)
	must(t, m.Eval([]float64{1, 1, 0, 0.5}, edge))
	if fault, ok := errors.AsType[*PointError](m.Eval(outside, got)); !ok || fault.Point != 0 || fault.Input != "y" || !fault.Outside() {
		t.Errorf("refused with %+v", fault)
	}
	must(t, m.WithOutside(Clamp).Eval(outside, got))
	if !slices.Equal(got, edge) || outside[2] != -3 {
		t.Errorf("clamping gave %v, want %v, and left the points as %v", got, edge, outside)
	}
	must(t, m.WithOutside(Extrapolate).Eval(outside, got))
	if slices.Equal(got[2:], edge[2:]) {
		t.Errorf("extrapolation stopped at the edge: %v", got)
	}
	for _, mode := range []Outside{Refuse, Clamp, Extrapolate} {
		for _, bad := range []float64{math.NaN(), math.Inf(-1)} {
			if err := m.WithOutside(mode).Eval([]float64{bad, 0}, got[:2]); err == nil || !strings.Contains(err.Error(), "finite") {
				t.Errorf("mode %d at %v: %v", mode, bad, err)
			}
		}
	}
}

func TestBatchNamesTheFirstBadPoint(t *testing.T) {
	x := samplePoints(50_000)
	x[2*20_000+1], x[2*20_001], x[2*49_000] = 7, 7, 7
	err := loadSample(t).EvalBatch(t.Context(), x, make([]float64, len(x)), nil)
	if fault, ok := errors.AsType[*PointError](err); !ok || fault.Point != 20_000 || fault.Input != "y" {
		t.Errorf("got %+v", err)
	}
}

func TestWrongLengthsAreErrors(t *testing.T) {
	m, zeros := loadSample(t), make([]float64, 8)
	for i, err := range []error{
		m.Eval(zeros[:3], zeros[:2]), m.Eval(zeros[:2], nil), m.Gradient(zeros[:2], zeros[:2], nil),
		m.EvalBatch(t.Context(), zeros[:4], zeros[:2], nil), m.EvalBatch(t.Context(), zeros[:2], zeros[:2], zeros),
	} {
		if err == nil {
			t.Errorf("call %d succeeded", i)
		}
	}
}

func TestParsePoint(t *testing.T) {
	m := loadSample(t)
	for _, text := range []string{"x=0.1,y=2", " y = hypot(0, 2), x = 0.1 ", "0.1, max(1, 2)"} {
		if got, err := m.ParsePoint(text); err != nil || !slices.Equal(got, []float64{0.1, 2}) {
			t.Errorf("%q: %v, %v", text, got, err)
		}
	}
	for text, want := range map[string]string{
		"x=1": "y has no value", "1": "one value for each", "x=1,x=2": "twice", "x=1,z=2": `"z" is not an input`,
		"x=0,5,y=1": "decimals with a point", "x=1,y=2pi": "2*pi", "x=,y=1": "",
	} {
		if _, err := m.ParsePoint(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}
