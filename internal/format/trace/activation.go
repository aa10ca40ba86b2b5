package trace

import "math"

// farLimit is the size from which a constant is taken for a guard that seldom
// acts. Adding it and taking it away again would cost the value its last digits.
const farLimit = 1 << 16

// Abs returns |f|.
func (t *Tracer) Abs(f Form) Form { return t.Leaky(f, Constant(-1)) }

// Leaky returns f where that is positive, and slope·f elsewhere.
func (t *Tracer) Leaky(f, slope Form) Form {
	above := t.Relu(f)
	if v, constant := slope.Value(); constant && v == 0 {
		return above
	}
	return t.Sub(above, t.Mul(t.Relu(t.Neg(f)), slope))
}

// Max returns the larger of a and b.
func (t *Tracer) Max(a, b Form) Form { return t.extreme(a, b, 1) }

// Min returns the smaller of a and b.
func (t *Tracer) Min(a, b Form) Form { return t.extreme(a, b, -1) }

// extreme returns b + sign·relu(sign·(a − b)). It takes a constant for b where
// it can, since any other b has to skip the new layer.
func (t *Tracer) extreme(a, b Form, sign float64) Form {
	if a.layer == 0 {
		a, b = b, a
	}
	switch {
	case a.layer == 0 && sign*a.bias < sign*b.bias:
		return b
	case a.layer == 0, b.layer == 0 && sign*b.bias <= -math.MaxFloat32:
		return a // exporters write "no limit" as the largest float32
	case b.layer == 0 && sign*b.bias < -farLimit:
		a, b = b, a
	}
	return t.Sum(b, sign, t.Relu(t.Mul(t.Sub(a, b), Constant(sign))))
}

// Clip returns min(max(f, lo), hi), in one layer if the limits are ordinary constants.
func (t *Tracer) Clip(f, lo, hi Form) Form {
	if f.layer == 0 || lo.layer > 0 || hi.layer > 0 || lo.bias >= hi.bias || lo.bias < -farLimit || hi.bias >= math.MaxFloat32 {
		return t.Min(t.Max(f, lo), hi)
	}
	return t.Sub(t.Max(f, lo), t.Relu(t.Sub(f, hi)))
}
