package sobolev

import "slices"

// Report says what a model approximates, on which box, how well, and how big it
// is. Bounds and margins are rounded up, and a bound is nil where there is none.
type Report struct {
	Status    string `json:"status"` // "proved", "claimed" (by an exported file), "estimated" or "none"
	Method    string `json:"method"`
	Precision string `json:"precision"`

	Norm          string   `json:"norm"`
	Bound         *float64 `json:"bound"`          // in the norm; like the next two, for the worst output
	ValueBound    *float64 `json:"value_bound"`    // at every point of the box
	GradientBound *float64 `json:"gradient_bound"` // likewise, for every partial derivative
	// Within KinkMargin of a kink of the formula itself, the gradient may be that of either side.
	KinkMargin float64 `json:"kink_margin"`
	// A network that clamps its inputs does so this far outside the box.
	ClampMargin float64 `json:"clamp_margin"`

	Weights int `json:"weights"` // nonzero weights and biases
	Hidden  int `json:"hidden"`  // hidden neurons
	Relus   int `json:"relus"`   // those of them not proved always on or always off
	Layers  int `json:"layers"`  // the hidden layers and the output

	Inputs  []InputReport  `json:"inputs"`
	Outputs []OutputReport `json:"outputs"`

	// What the model was built from.
	Problem   *Problem  `json:"problem"`
	Eps       []float64 `json:"eps"`
	GradEps   []float64 `json:"grad_eps"`
	Relative  bool      `json:"relative"`
	Minimize  string    `json:"minimize,omitempty"`
	MaxLayers int       `json:"max_layers,omitempty"`
	Side      string    `json:"side,omitempty"`
	ExactAt   []float64 `json:"exact_at,omitempty"`
	Clamp     bool      `json:"clamp,omitempty"`

	// Notes says what reading or converting did to the network, such as rounding a weight.
	Notes []string `json:"notes,omitempty"`
}

// InputReport describes one input.
type InputReport struct {
	Name  string      `json:"name"`
	Range *[2]float64 `json:"range"` // nil if the model has no box
}

// OutputReport holds the bounds of one output.
type OutputReport struct {
	Name           string    `json:"name"`
	Bound          *float64  `json:"bound"`
	ValueBound     *float64  `json:"value_bound"`
	GradientBounds []float64 `json:"gradient_bounds"` // for each input
}

// Report describes the model. The result is the caller's to change.
func (m *Model) Report() Report {
	d, network := m.data, m.data.Network
	r := Report{
		Status: string(d.Status), Method: d.Method, Precision: string(d.Precision),
		Norm: d.Options.Norm, KinkMargin: d.Options.RoundUp(d.KinkMargin),
		Weights: network.Weights(), Hidden: network.Hidden(), Relus: m.relus(), Layers: network.Layers(),
		Eps: slices.Clone(d.Options.Eps), GradEps: slices.Clone(d.Options.GradEps), Relative: d.Options.Relative,
		Minimize: d.Options.Minimize, MaxLayers: d.Options.MaxLayers, Side: d.Options.Side, ExactAt: slices.Clone(d.Options.ExactAt),
		Clamp: d.Options.Clamp, ClampMargin: d.Options.RoundUp(d.ClampMargin), Notes: slices.Clone(d.Notes),
	}
	r.Bound, r.ValueBound, r.GradientBound = d.Worst()
	if source := d.Formula(); source != nil {
		r.Problem = new(Problem(*source).clone())
	}
	for i, name := range d.Inputs {
		r.Inputs = append(r.Inputs, InputReport{Name: name})
		if d.Box != nil {
			r.Inputs[i].Range = new(d.Box[i])
		}
	}
	for i := range d.Outputs {
		r.Outputs = append(r.Outputs, m.outputReport(i))
	}
	return r
}

func (m *Model) outputReport(output int) OutputReport {
	r := OutputReport{Name: m.data.Outputs[output]}
	if len(m.data.Bounds) == 0 {
		return r
	}
	bound, roundUp := m.data.Bounds[output], m.data.Options.RoundUp
	r.Bound, r.ValueBound = new(roundUp(bound.Norm)), new(roundUp(bound.Value))
	for _, g := range bound.Gradient {
		r.GradientBounds = append(r.GradientBounds, roundUp(g))
	}
	return r
}
