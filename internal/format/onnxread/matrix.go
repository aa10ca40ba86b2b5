package onnxread

import (
	"fmt"
	"slices"

	"github.com/sobolev/sobolev/internal/format/trace"
)

// matrix is a view of two axes of a tensor, which may be transposed.
type matrix struct {
	*tensor
	rows, columns int
	down, across  int // the strides
}

// lastAxes views the last two axes of a tensor.
func lastAxes(t *tensor, transposed bool) matrix {
	rows, columns := t.shape[len(t.shape)-2], t.shape[len(t.shape)-1]
	if transposed {
		return matrix{t, columns, rows, 1, columns}
	}
	return matrix{t, rows, columns, columns, 1}
}

// multiply returns the products of two stacks of matrices.
func (r *run) multiply(a, b matrix) (*tensor, error) {
	stackA, stackB := a.shape[:len(a.shape)-2], b.shape[:len(b.shape)-2]
	stack, err := broadcast(stackA, stackB)
	if err != nil || a.columns != b.rows {
		return nil, fmt.Errorf("the shapes do not fit: it multiplies %v by %v",
			slices.Concat(stackA, []int{a.rows, a.columns}), slices.Concat(stackB, []int{b.rows, b.columns}))
	}
	inA, inB := stretched(stackA, stack), stretched(stackB, stack)
	return r.fill(slices.Concat(stack, []int{a.rows, b.columns}), func(i int) trace.Form {
		which, row, column := i/b.columns/a.rows, i/b.columns%a.rows, i%b.columns
		firstA := inA.offset(which)*a.rows*a.columns + row*a.down
		firstB := inB.offset(which)*b.rows*b.columns + column*b.across
		return r.Dot(a.columns, func(k int) (trace.Form, trace.Form) {
			return a.at(firstA + k*a.across), b.at(firstB + k*b.down)
		})
	})
}

func matMul(c *call) (*tensor, error) {
	a, b := c.in[0], c.in[1]
	if len(a.shape) == 0 || len(b.shape) == 0 {
		return nil, misfit(a.shape, b.shape)
	}
	// A vector is one row on the left and one column on the right, and the result drops that axis.
	row, column := len(a.shape) == 1, len(b.shape) == 1
	if row {
		a = a.reshaped(1, a.size())
	}
	if column {
		b = b.reshaped(b.size(), 1)
	}
	y, err := c.multiply(lastAxes(a, false), lastAxes(b, false))
	if err != nil {
		return nil, err
	}
	if last := len(y.shape) - 1; row {
		y.shape = slices.Delete(y.shape, last-1, last)
	}
	if column {
		y.shape = y.shape[:len(y.shape)-1]
	}
	return y, nil
}

func gemm(c *call) (*tensor, error) {
	a, b := c.in[0], c.in[1]
	if len(a.shape) == 1 {
		a = a.reshaped(1, a.size()) // as ONNX Runtime allows
	}
	if c.opset < 7 && len(a.shape) > 2 {
		a = a.reshaped(a.shape[0], product(a.shape[1:]))
	}
	if len(a.shape) != 2 || len(b.shape) != 2 {
		return nil, fmt.Errorf("it needs two matrices, and has the shapes %v and %v", a.shape, b.shape)
	}
	y, err := c.multiply(lastAxes(a, c.int("transA", 0) != 0), lastAxes(b, c.int("transB", 0) != 0))
	if err != nil {
		return nil, err
	}
	return c.addBias(c.float("alpha", 1), y, c.float("beta", 1))
}

// addBias returns alpha·y + beta·bias, where the bias is the optional third input.
func (c *call) addBias(alpha float64, y *tensor, beta float64) (*tensor, error) {
	bias := c.input(2)
	if bias == nil {
		bias = scalar(0)
	}
	if err := checkStretches(y.shape, bias.shape); err != nil {
		return nil, err
	}
	return c.zip(func(x []trace.Form) trace.Form { return c.Sum(c.Mul(x[0], trace.Constant(alpha)), beta, x[1]) }, y, bias)
}

// conv reads a convolution whose kernel covers its input exactly, which is a dense layer.
func conv(c *call) (*tensor, error) {
	x, w := c.in[0], c.in[1]
	if len(x.shape) < 3 || len(x.shape) != len(w.shape) {
		return nil, misfit(x.shape, w.shape)
	}
	mode, point := string(c.attribute("auto_pad").GetS()), product(w.shape[2:]) == 1
	padded := slices.ContainsFunc(c.ints("pads"), func(n int) bool { return n != 0 })
	spread := slices.ContainsFunc(c.ints("dilations"), func(n int) bool { return n != 1 }) || !slices.Contains([]string{"", "NOTSET", "VALID"}, mode)
	if !slices.Equal(x.shape[1:], w.shape[1:]) || c.int("group", 1) != 1 || padded || spread && !point {
		return nil, fmt.Errorf("only a dense layer is read, with one unpadded kernel position, but the kernel %v slides over %v", w.shape, x.shape)
	}
	flat := func(t *tensor) *tensor { return t.reshaped(t.shape[0], product(t.shape[1:])) }
	y, err := c.multiply(lastAxes(flat(x), false), lastAxes(flat(w), true))
	if err != nil {
		return nil, err
	}
	if y, err = c.addBias(1, y, 1); err != nil {
		return nil, err
	}
	return y.reshaped(slices.Concat(y.shape, slices.Repeat([]int{1}, len(x.shape)-2))...), nil
}
