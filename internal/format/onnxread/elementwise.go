package onnxread

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/sobolev/sobolev/internal/format/onnx/onnxpb"
	"github.com/sobolev/sobolev/internal/format/trace"
)

var errTraining = errors.New("it is in training mode; call model.eval() before exporting")

// zip applies f to the elements of tensors that broadcast to one shape.
func (r *run) zip(f func(x []trace.Form) trace.Form, operands ...*tensor) (result *tensor, err error) {
	var shape []int
	for _, t := range operands {
		if shape, err = broadcast(shape, t.shape); err != nil {
			return nil, err
		}
	}
	views, x := make([]view, len(operands)), make([]trace.Form, len(operands))
	for k, t := range operands {
		views[k] = stretched(t.shape, shape)
	}
	result, err = r.fill(shape, func(i int) trace.Form {
		for k, t := range operands {
			x[k] = t.at(views[k].offset(i))
		}
		return f(x)
	})
	if err == nil {
		result.integer = operands[0].integer
	}
	return result, err
}

// mapping makes an operator of a function of one form.
func mapping(f func(*trace.Tracer, trace.Form) trace.Form) func(*call) (*tensor, error) {
	return func(c *call) (*tensor, error) {
		return c.zip(func(x []trace.Form) trace.Form { return f(c.Tracer, x[0]) }, c.in[0])
	}
}

type combiner = func(*trace.Tracer, trace.Form, trace.Form) trace.Form

// folding makes an operator of a function of two forms.
func folding(f combiner) func(*call) (*tensor, error) {
	return func(c *call) (*tensor, error) { return c.fold(f, c.in) }
}

// fold combines the halves of a list, so that a long Max takes few layers.
func (r *run) fold(f combiner, operands []*tensor) (*tensor, error) {
	if len(operands) == 1 {
		return operands[0], nil
	}
	a, err := r.fold(f, operands[:len(operands)/2])
	if err != nil {
		return nil, err
	}
	b, err := r.fold(f, operands[len(operands)/2:])
	if err != nil {
		return nil, err
	}
	return r.zip(func(x []trace.Form) trace.Form { return f(r.Tracer, x[0], x[1]) }, a, b)
}

func reciprocal(t *trace.Tracer, f trace.Form) trace.Form { return t.Div(trace.Constant(1), f) }

func div(c *call) (*tensor, error) {
	quotient, err := c.fold((*trace.Tracer).Div, c.in)
	if err != nil || !quotient.integer {
		return quotient, err
	}
	return c.rounded(quotient, onnxpb.TensorProto_INT64)
}

func leakyRelu(c *call) (*tensor, error) {
	return c.fold((*trace.Tracer).Leaky, []*tensor{c.in[0], scalar(c.float("alpha", 0.01))})
}

func pRelu(c *call) (*tensor, error) {
	x, slope := c.in[0], c.in[1]
	if c.opset < 7 && len(slope.shape) == 1 {
		slope = perChannel(slope, x)
	}
	if err := checkStretches(x.shape, slope.shape); err != nil {
		return nil, err
	}
	return c.fold((*trace.Tracer).Leaky, []*tensor{x, slope})
}

func clip(c *call) (*tensor, error) {
	limits := []*tensor{scalar(c.float("min", -math.MaxFloat32)), scalar(c.float("max", math.MaxFloat32))}
	for i := range limits {
		if t := c.input(i + 1); t != nil {
			if t.size() != 1 {
				return nil, fmt.Errorf("a limit has the shape %v, and must be one number", t.shape)
			}
			limits[i] = t.reshaped()
		}
	}
	return c.zip(func(x []trace.Form) trace.Form { return c.Clip(x[0], x[1], x[2]) }, c.in[0], limits[0], limits[1])
}

// perChannel lays the elements of t along the second axis of x.
func perChannel(t, x *tensor) *tensor {
	return t.reshaped(append([]int{t.size()}, slices.Repeat([]int{1}, max(len(x.shape)-2, 0))...)...)
}

func batchNormalization(c *call) (*tensor, error) {
	if c.int("training_mode", 0) != 0 || slices.ContainsFunc(c.node.GetOutput()[1:], named) {
		return nil, errTraining
	}
	operands := []*tensor{c.in[0]}
	for _, t := range c.in[1:] {
		t = perChannel(t, c.in[0])
		if err := checkStretches(c.in[0].shape, t.shape); err != nil {
			return nil, err
		}
		operands = append(operands, t)
	}
	epsilon := trace.Constant(c.float("epsilon", 1e-5))
	return c.zip(func(v []trace.Form) trace.Form {
		x, scale, shift, mean, variance := v[0], v[1], v[2], v[3], v[4]
		return c.Add(c.Mul(c.Sub(x, mean), c.Div(scale, c.Sqrt(c.Add(variance, epsilon)))), shift)
	}, operands...)
}

func named(value string) bool { return value != "" }

func scaler(c *call) (*tensor, error) {
	x := c.in[0]
	operands := []*tensor{x, scalar(0), scalar(1)}
	for i, name := range []string{"offset", "scale"} {
		if numbers := convert[float64](c.attribute(name).GetFloats()); len(numbers) > 0 {
			operands[i+1] = &tensor{shape: []int{len(numbers)}, numbers: numbers}
		}
		if shape := operands[i+1].shape; len(x.shape) > 2 || checkStretches(x.shape, shape) != nil {
			return nil, misfit(x.shape, shape)
		}
	}
	return c.zip(func(v []trace.Form) trace.Form { return c.Mul(c.Sub(v[0], v[1]), v[2]) }, operands...)
}

func identity(c *call) (*tensor, error) { return c.in[0], nil }

func dropout(c *call) (*tensor, error) {
	if mode, err := c.list(2, ""); err != nil || slices.Contains(mode, 1) {
		return nil, errTraining
	}
	return c.in[0], nil
}

func cast(c *call) (*tensor, error) { return c.rounded(c.in[0], dataType(c.int("to", 0))) }

var roundings = map[dataType]func(float64) float64{
	onnxpb.TensorProto_DOUBLE: func(v float64) float64 { return v },
	onnxpb.TensorProto_FLOAT:  func(v float64) float64 { return float64(float32(v)) },
	onnxpb.TensorProto_INT64:  math.Trunc,
	onnxpb.TensorProto_INT32:  math.Trunc,
}

// rounded converts the constants in t to a type. Values that depend on the inputs
// are real numbers here, so a change of floating-point type leaves them as they are.
func (r *run) rounded(t *tensor, to dataType) (*tensor, error) {
	round := roundings[to]
	if round == nil {
		return nil, fmt.Errorf("it rounds to %v, which no ReLU network does exactly; export the model in float32 or float64", to)
	}
	_, integer := integerTypes[to]
	varies := false
	result, err := r.fill(t.shape, func(i int) trace.Form {
		v, constant := t.at(i).Value()
		if varies = varies || !constant; !constant || round(v) == v {
			return t.at(i)
		}
		return trace.Constant(round(v))
	})
	if err != nil {
		return nil, err
	}
	if integer && varies {
		return nil, errors.New("it rounds a value that depends on the inputs to a whole number, which no ReLU network does exactly")
	}
	result.integer = integer
	return result, nil
}

func constant(c *call) (*tensor, error) {
	if len(c.node.GetAttribute()) != 1 {
		return nil, errors.New("it must have one value")
	}
	switch a := c.node.GetAttribute()[0]; a.GetType() {
	case onnxpb.AttributeProto_FLOAT:
		return scalar(float64(a.GetF())), nil
	case onnxpb.AttributeProto_INT:
		return &tensor{numbers: []float64{float64(a.GetI())}, integer: true}, nil
	case onnxpb.AttributeProto_FLOATS:
		return &tensor{shape: []int{len(a.GetFloats())}, numbers: convert[float64](a.GetFloats())}, nil
	case onnxpb.AttributeProto_INTS:
		return integers(a.GetInts()), nil
	default:
		return c.tensor(a.GetT())
	}
}

func integers[T int | int64](values []T) *tensor {
	return &tensor{shape: []int{len(values)}, numbers: convert[float64](values), integer: true}
}

func constantOfShape(c *call) (*tensor, error) {
	shape, err := c.list(0, "")
	if err != nil {
		return nil, err
	}
	value := scalar(0)
	if a := c.attribute("value"); a != nil {
		if value, err = c.tensor(a.GetT()); err != nil {
			return nil, err
		}
	}
	if value.size() != 1 {
		return nil, errors.New("it must have one value")
	}
	return c.pick(value, shape, func(int) int { return 0 })
}
