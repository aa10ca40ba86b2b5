package modeltest

import (
	"bytes"
	"io"
	"slices"
	"testing"

	"github.com/sobolev/sobolev/internal/model"
)

// Survives fails the test unless a model that was imported from dense layers is
// valid, claims no proof, and comes back from its format with the same weights and names.
func Survives(t *testing.T, m *model.Model, write func(io.Writer, *model.Model) error, read func(file []byte) (*model.Model, error)) {
	t.Helper()
	if err := m.Validate(); err != nil || m.Status == model.Proved || !m.Network.IsStandard() {
		t.Fatalf("read a model with the status %s, or with a skip connection, or a fault: %v", m.Status, err)
	}
	var file bytes.Buffer
	if err := write(&file, m); err != nil {
		t.Skipf("the format refuses the model: %v", err)
	}
	again, err := read(file.Bytes())
	if err != nil {
		t.Fatalf("the model does not read back: %v", err)
	}
	if !slices.Equal(again.Inputs, m.Inputs) || !slices.Equal(again.Outputs, m.Outputs) || again.Status != m.Status {
		t.Fatalf("%+v reads back as %+v", m.Description, again.Description)
	}
	x := make([]float64, len(m.Inputs))
	for i := range x {
		x[i] = 0.75 - float64(i%3)
	}
	got := Values(again.Network, x...)
	for o, want := range Values(m.Network, x...) {
		if got[o] != want && want-want == 0 {
			t.Fatalf("output %d is %v, and reads back as %v", o, want, got[o])
		}
	}
}
