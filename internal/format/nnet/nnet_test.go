package nnet

import (
	"bytes"
	"io"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/sobolev/sobolev/internal/fuzztest"
	"github.com/sobolev/sobolev/internal/model"
	"github.com/sobolev/sobolev/internal/model/modeltest"
	"github.com/sobolev/sobolev/relu"
)

// scaled is 10·(relu(u + v) + 2·relu(u − v − 1) + 0.5) + 100, for u = (x − 1)/2 and v = (y + 1)/4.
const scaled = `// a comment
2,2,1,2,
2,2,1,
0,
-5,-6,
7,8,
1,-1,100,
2,4,10,
1,1,
1,-1,
0,
-1,
1,2,
0.5,
`

const bare = "2 \n2, 2, 1 \n0\n0\n0\n0\n0\n1, 1 \n1, -1 \n0 \n-1 \n1, 2 \n0.5"

func TestScalingAndBox(t *testing.T) {
	for _, text := range []string{scaled, "\ufeff" + strings.ReplaceAll(scaled, "\n", "\r\n\r\n"), strings.ReplaceAll(scaled, "\n", "\r"), strings.TrimSpace(scaled)} {
		m, err := Read(strings.NewReader(text))
		if err != nil {
			t.Fatal(err)
		}
		if got := modeltest.Values(m.Network, 7, 3)[0]; got != 165 {
			t.Errorf("the value is %v", got)
		}
		if !reflect.DeepEqual(m.Box, [][2]float64{{-5, 7}, {-6, 8}}) || !slices.Equal(m.Notes, []string{scaledNote}) {
			t.Errorf("box %v, notes %q", m.Box, m.Notes)
		}
	}
}

func TestBareHeader(t *testing.T) {
	m, err := Read(strings.NewReader(bare))
	if err != nil || m.Box != nil || m.Notes != nil || modeltest.Values(m.Network, 3, 1)[0] != 6.5 {
		t.Errorf("%+v, %v", m, err)
	}
}

func TestEveryCutIsRefused(t *testing.T) {
	for i := range len(scaled) - 1 {
		if _, err := Read(strings.NewReader(scaled[:i])); err == nil {
			t.Errorf("the first %d bytes were read", i)
		}
	}
}

func TestRefusals(t *testing.T) {
	for want, edit := range map[string][2]string{
		`line 10: "NaN" is not`:  {"\n1,-1,\n", "\n1,NaN,\n"},
		"+Inf is among":          {"\n1,-1,\n", "\n1,inf,\n"},
		"line 9: it has 3":       {"\n1,1,", "\n1,1,1,"},
		"declares 3 layers":      {"2,2,1,2", "3,2,1,2"},
		"declares 4 and 1":       {"2,2,1,2", "2,4,1,2"},
		"to the limit":           {"\n2,2,1,\n", "\n2,1e12,1,\n"},
		"line 11: it has 1":      {"\n2,2,1,\n", "\n2,40000000,1,\n"},
		"a range is 0":           {"2,4,10", "2,0,10"},
		"should have 3":          {"1,-1,100,", "1,"},
		"-5 to -7, is empty":     {"7,8", "-7,8"},
		"goes on after its last": {"0.5,\n", "0.5,\n1,\n"},
	} {
		if _, err := Read(strings.NewReader(strings.Replace(scaled, edit[0], edit[1], 1))); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestAnEditedBoxDropsTheClaim(t *testing.T) {
	var file strings.Builder
	if _, err := Write(&file, modeltest.Hinge()); err != nil {
		t.Fatal(err)
	}
	m, err := Read(strings.NewReader(strings.Replace(file.String(), "\n0,-1,\n", "\n0,-2,\n", 1)))
	if err != nil || m.Bounds != nil || m.Box[1][0] != -2 {
		t.Errorf("%+v, %v", m, err)
	}
}

func TestAnEditedScalingDropsTheClaim(t *testing.T) {
	var file strings.Builder
	if _, err := Write(&file, modeltest.Hinge()); err != nil {
		t.Fatal(err)
	}
	m, err := Read(strings.NewReader(strings.Replace(file.String(), "\n1,1,1,\n", "\n1,1,2,\n", 1)))
	if err != nil || m.Bounds != nil || !slices.Contains(m.Notes, scaledNote) {
		t.Errorf("%+v, %v", m, err)
	}
}

func TestFloat64BoundsComeWithAWarning(t *testing.T) {
	single, unbounded := modeltest.Hinge(), modeltest.Hinge()
	single.Precision, unbounded.Bounds = model.Float32, nil
	for m, want := range map[*model.Model]bool{modeltest.Hinge(): true, single: false, unbounded: false} {
		var file strings.Builder
		warning, err := Write(&file, m)
		if err != nil || (warning == doublesWarning) != want || strings.Contains(file.String(), doublesWarning) != want {
			t.Errorf("%s, bounds %v: %q, %v", m.Precision, m.Bounds, warning, err)
		}
	}
}

func TestLongLines(t *testing.T) {
	for width, want := range map[int]string{shortBuffer / 2: "some readers", longBuffer / 2: "readers stop at 40960"} {
		net := &relu.Network{LayerSize: []int{1, width, 1}, RowStart: make([]int, width+2), Bias: make([]float64, width+1)}
		message, err := Write(io.Discard, modeltest.On(net, [2]float64{0, 1}))
		if err != nil {
			message = err.Error()
		}
		if !strings.Contains(message, want) {
			t.Errorf("width %d: %q", width, message)
		}
	}
}

func FuzzRead(f *testing.F) {
	var ours strings.Builder
	if _, err := Write(&ours, modeltest.Hinge()); err != nil {
		f.Fatal(err)
	}
	for _, seed := range []string{scaled, bare, ours.String()} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		write := func(w io.Writer, m *model.Model) error { _, err := Write(w, m); return err }
		read := func(file []byte) (*model.Model, error) { return Read(bytes.NewReader(file)) }
		fuzztest.Frugal(t, fuzztest.Allowance(len(text)), func() {
			if m, err := read([]byte(text)); err == nil {
				modeltest.Survives(t, m, write, read)
			}
		})
	})
}
