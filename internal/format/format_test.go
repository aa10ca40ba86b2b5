package format

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/sobolev/sobolev/internal/format/exchange"
	"github.com/sobolev/sobolev/internal/model"
	"github.com/sobolev/sobolev/internal/model/modeltest"
	"github.com/sobolev/sobolev/relu"
)

var denseFormats = []string{"a.onnx", "a.nnet", "a.safetensors"}

func savedAndLoaded(t *testing.T, m *model.Model, name string, batch int) *model.Model {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if _, err := Save(t.Context(), m, []string{path}, batch); err != nil {
		t.Fatal(err)
	}
	loaded, err := Load(t.Context(), path, false)
	if err != nil {
		t.Fatal(err)
	}
	return loaded
}

func TestExportsComeBackWithTheirBoundsOnlyClaimed(t *testing.T) {
	for _, name := range denseFormats {
		m := modeltest.Hinge()
		m.Target.Formula.Formulas[0] += strings.Repeat(" // θ\n", 100)
		want := m.Description
		want.Status = model.Claimed
		got := savedAndLoaded(t, m, name, 0)
		if again := savedAndLoaded(t, got, "a.relu", 0); !reflect.DeepEqual(again.Description, want) {
			t.Errorf("%s: %+v", name, again.Description)
		}
	}
}

func TestSkipsAreExportedWithAndWithoutABox(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for i := range 12 {
		m := modeltest.Random(random, 20)
		if i%2 == 0 {
			m.Network = withoutCarriedInputs(m.Network)
		}
		bare, tolerance := m.WithoutClaim(""), 1e-10
		if i%2 == 0 {
			bare.Box = nil
		}
		if i%4 >= 2 {
			var err error
			if bare, err = exchange.InPrecision(bare, model.Float32); err != nil {
				t.Fatal(err)
			}
			tolerance = 1e-3
		}
		got := savedAndLoaded(t, bare, denseFormats[i%3], i/3)
		if !got.Network.IsStandard() || !reflect.DeepEqual(got.Description, bare.Description) {
			t.Errorf("case %d: %+v, want %+v", i, got.Description, bare.Description)
		}
		modeltest.Agree(t, got.Network, m, tolerance)
	}
}

func withoutCarriedInputs(from *relu.Network) *relu.Network {
	net := &relu.Network{LayerSize: from.LayerSize, RowStart: []int{0}, Bias: from.Bias}
	for row := range from.Bias {
		sources, weights, _ := from.Row(from.Inputs() + row)
		for k, source := range sources {
			if row < from.LayerSize[1] || int(source) >= from.Inputs() {
				net.Column, net.Weight = append(net.Column, source), append(net.Weight, weights[k])
			}
		}
		net.RowStart = append(net.RowStart, len(net.Weight))
	}
	return net
}

func TestAnInputIsCarriedOnlyWithinABox(t *testing.T) {
	t.Chdir(t.TempDir())
	boxless := modeltest.Hinge().WithoutClaim("")
	boxless.Box = nil
	for _, name := range denseFormats {
		if _, err := Save(t.Context(), boxless, []string{name}, 0); err == nil || !strings.Contains(err.Error(), "--var y=") {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestABoundNeverChangesItsPrecision(t *testing.T) {
	for _, m := range []*model.Model{modeltest.Hinge(), savedAndLoaded(t, modeltest.Hinge(), "a.onnx", 0)} {
		if _, err := exchange.InPrecision(m, model.Float32); err == nil || !strings.Contains(err.Error(), "build it again") {
			t.Errorf("%s: got %v", m.Status, err)
		}
	}
}

func TestBoundsFile(t *testing.T) {
	t.Chdir(t.TempDir())
	if _, err := Save(t.Context(), modeltest.Hinge(), []string{"a.onnx"}, 0); err != nil {
		t.Fatal(err)
	}
	text, _ := os.ReadFile("a.onnx.bounds.json")
	if want := `[{"key":0,"lower_bound":0,"upper_bound":1},{"key":1,"lower_bound":-1,"upper_bound":1}]` + "\n"; string(text) != want {
		t.Errorf("got %s", text)
	}
	boxless := modeltest.Hinge().WithoutClaim("")
	boxless.Box, boxless.Network = nil, withoutCarriedInputs(boxless.Network)
	if files, err := Save(t.Context(), boxless, []string{"a.onnx"}, 0); err != nil || !strings.Contains(files[0].Summary, "older") {
		t.Errorf("got %v, %v", files, err)
	}
}
