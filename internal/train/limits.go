package train

import (
	"errors"
	"fmt"
	"slices"
)

const (
	mostWidth   = 1024 // also of the inputs and of the outputs
	mostLayers  = 64
	mostWeights = 4_000_000
	mostSteps   = 1_000_000_000
)

// Validate reports the first option that is out of range.
func (o Options) Validate() error {
	switch {
	case len(o.Widths) == 0:
		return errors.New("no widths are given; give the neurons of each hidden layer, such as 64,64,64")
	case len(o.Widths) > mostLayers:
		return fmt.Errorf("%d hidden layers are past the limit of %d for training", len(o.Widths), mostLayers)
	case slices.Min(o.Widths) < 1 || slices.Max(o.Widths) > mostWidth:
		return fmt.Errorf("the widths are %v, but each must be from 1 to %d", o.Widths, mostWidth)
	case o.Steps < 1 || o.Steps > mostSteps:
		return fmt.Errorf("the steps must number from 1 to %d, not %d", mostSteps, o.Steps)
	}
	weights := 0
	for i, width := range o.Widths[1:] {
		weights += o.Widths[i] * width
	}
	if weights > mostWeights {
		return fmt.Errorf("these widths put %d weights between the hidden layers, past the limit of %d for training", weights, mostWeights)
	}
	return nil
}

func newTarget(box [][2]float64, outputs int) (*Target, error) {
	if len(box) == 0 || max(len(box), outputs) > mostWidth {
		return nil, fmt.Errorf("training takes from 1 to %d inputs and outputs, and the target has %d and %d", mostWidth, len(box), outputs)
	}
	return &Target{box: box, outputs: outputs}, nil
}
