package onnxread

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/sobolev/sobolev/internal/format/trace"
	"github.com/sobolev/sobolev/relu"
)

const (
	maxElements = relu.MaxWeights
	maxRank     = 16
)

// tensor is a value of the graph, in row-major order. It never changes.
type tensor struct {
	shape   []int
	numbers []float64    // the elements as the file gives them, or nil
	forms   []trace.Form // otherwise
	integer bool
}

func scalar(v float64) *tensor { return &tensor{numbers: []float64{v}} }

func (t *tensor) size() int { return len(t.numbers) + len(t.forms) }

func (t *tensor) at(i int) trace.Form {
	if t.numbers != nil {
		return trace.Constant(t.numbers[i])
	}
	return t.forms[i]
}

// reshaped returns the same elements in a shape of the same size.
func (t *tensor) reshaped(shape ...int) *tensor {
	return &tensor{shape, t.numbers, t.forms, t.integer}
}

// ints returns the elements of a tensor that gives sizes or positions.
func (t *tensor) ints() ([]int, error) {
	values := make([]int, t.size())
	for i := range values {
		v, constant := t.at(i).Value()
		if !constant || v != math.Trunc(v) {
			return nil, errors.New("a shape or an index is not a constant whole number")
		}
		values[i] = clampInt(v)
	}
	return values, nil
}

// clampInt brings ONNX's "to the end", 2⁶³ − 1, to where sums cannot wrap around.
func clampInt[T int64 | float64](v T) int { return int(max(min(v, 1<<30), -1<<30)) }

// elements returns the size of a shape, once that is known to be within the limits.
func elements[T int | int64](shape []T) (int, error) {
	if len(shape) > maxRank {
		return 0, fmt.Errorf("a tensor has %d axes, past the limit of %d", len(shape), maxRank)
	}
	span := 1.0 // a float cannot wrap around
	for _, n := range shape {
		if n < 0 {
			return 0, fmt.Errorf("the shape %v has a negative size", shape)
		}
		span *= float64(max(n, 1))
	}
	if span > maxElements {
		return 0, fmt.Errorf("the shape %v is past the limit of %d elements", shape, maxElements)
	}
	return int(product(shape)), nil
}

func product[T int | int64](shape []T) T {
	n := T(1)
	for _, size := range shape {
		n *= size
	}
	return n
}

// view picks elements of a tensor: from first on, with a stride for each axis.
type view struct {
	shape, strides []int
	first          int
}

func whole(shape []int) view {
	v := view{shape: slices.Clone(shape), strides: make([]int, len(shape))}
	for axis := range shape {
		v.strides[axis] = product(shape[axis+1:])
	}
	return v
}

// stretched views a tensor of one shape as another that it broadcasts to.
func stretched(from, to []int) view {
	v := view{shape: to, strides: make([]int, len(to))}
	for axis, stride := range whole(from).strides {
		if from[axis] > 1 {
			v.strides[len(to)-len(from)+axis] = stride
		}
	}
	return v
}

// offset returns the place in the tensor of the view's element i.
func (v view) offset(i int) int {
	at := v.first
	for axis, n := range slices.Backward(v.shape) {
		at += i % n * v.strides[axis]
		i /= n
	}
	return at
}

// broadcast returns the shape that a and b both stretch to, by NumPy's rule.
func broadcast(a, b []int) ([]int, error) {
	long, short := a, b
	if len(a) < len(b) {
		long, short = b, a
	}
	shape := slices.Clone(long)
	for axis, n := range short {
		switch size := &shape[len(long)-len(short)+axis]; {
		case *size == 1:
			*size = n
		case n != 1 && n != *size:
			return nil, misfit(a, b)
		}
	}
	return shape, nil
}

// checkStretches checks that b broadcasts to the shape of a without enlarging it.
func checkStretches(a, b []int) error {
	if shape, err := broadcast(a, b); err != nil || !slices.Equal(shape, a) {
		return misfit(a, b)
	}
	return nil
}

func misfit(a, b []int) error { return fmt.Errorf("the shapes %v and %v do not fit", a, b) }

// position resolves an axis or an index that counts from the end if it is negative.
func position(what string, i, count int) (int, error) {
	if i < -count || i >= count {
		return 0, fmt.Errorf("the %s %d is not among the %d that there are", what, i, count)
	}
	return (i + count) % count, nil
}

// marked says for each of so many axes whether it is in the list.
func marked(axes []int, rank int) ([]bool, error) {
	mark := make([]bool, rank)
	for _, axis := range axes {
		at, err := position("axis", axis, rank)
		if err != nil {
			return nil, err
		}
		if mark[at] {
			return nil, fmt.Errorf("the axes %v name one twice", axes)
		}
		mark[at] = true
	}
	return mark, nil
}
