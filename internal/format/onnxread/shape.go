package onnxread

import (
	"fmt"
	"slices"
)

// within resolves an end of a range that counts from the back if it is negative.
func within(i, count, lo, hi int) int {
	if i < 0 {
		i += count
	}
	return min(max(i, lo), hi)
}

func shapeOf(c *call) (*tensor, error) {
	shape := c.in[0].shape
	rank := len(shape)
	start := within(c.int("start", 0), rank, 0, rank)
	return integers(shape[start:within(c.int("end", rank), rank, start, rank)]), nil
}

func flatten(c *call) (*tensor, error) {
	x, axis := c.in[0], c.int("axis", 1)
	if axis != len(x.shape) {
		var err error
		if axis, err = position("axis", axis, len(x.shape)); err != nil {
			return nil, err
		}
	}
	return x.reshaped(product(x.shape[:axis]), product(x.shape[axis:])), nil
}

func reshape(c *call) (*tensor, error) {
	x := c.in[0]
	asked, err := c.list(1, "")
	if err != nil {
		return nil, err
	}
	shape, free := slices.Clone(asked), slices.Index(asked, -1)
	for axis, n := range asked {
		switch {
		case axis == free:
			shape[axis] = 1
		case n == 0 && c.int("allowzero", 0) == 0 && axis < len(x.shape):
			shape[axis] = x.shape[axis]
		}
	}
	count, err := elements(shape)
	if err != nil {
		return nil, err
	}
	if free >= 0 && count > 0 {
		shape[free] = x.size() / count
	}
	if product(shape) != x.size() {
		return nil, misfit(x.shape, asked)
	}
	return x.reshaped(shape...), nil
}

func squeeze(c *call) (*tensor, error) {
	x := c.in[0]
	axes, err := c.list(1, "axes")
	if err != nil {
		return nil, err
	}
	drop, err := marked(axes, len(x.shape))
	if err != nil {
		return nil, err
	}
	var shape []int
	for axis, n := range x.shape {
		if drop[axis] && n != 1 {
			return nil, fmt.Errorf("axis %d of the shape %v is not of size 1", axis, x.shape)
		}
		if !drop[axis] && (len(axes) > 0 || n != 1) {
			shape = append(shape, n)
		}
	}
	return x.reshaped(shape...), nil
}

func unsqueeze(c *call) (*tensor, error) {
	x := c.in[0]
	axes, err := c.list(1, "axes")
	if err != nil {
		return nil, err
	}
	added, err := marked(axes, len(x.shape)+len(axes))
	if err != nil {
		return nil, err
	}
	shape, rest := slices.Repeat([]int{1}, len(added)), x.shape
	for axis := range shape {
		if !added[axis] {
			shape[axis], rest = rest[0], rest[1:]
		}
	}
	_, err = elements(shape)
	return x.reshaped(shape...), err
}

func transpose(c *call) (*tensor, error) {
	x, order := c.in[0], c.ints("perm")
	if order == nil {
		for axis := range slices.Backward(x.shape) {
			order = append(order, axis)
		}
	}
	if _, err := marked(order, len(x.shape)); err != nil || len(order) != len(x.shape) {
		return nil, fmt.Errorf("%v is not an order of the axes of %v", order, x.shape)
	}
	from, to := whole(x.shape), whole(x.shape)
	for i, axis := range order {
		axis = (axis + len(order)) % len(order)
		to.shape[i], to.strides[i] = from.shape[axis], from.strides[axis]
	}
	return c.pick(x, to.shape, to.offset)
}

func expand(c *call) (*tensor, error) {
	shape, err := c.list(1, "")
	if err != nil {
		return nil, err
	}
	if shape, err = broadcast(c.in[0].shape, shape); err != nil {
		return nil, err
	}
	return c.pick(c.in[0], shape, stretched(c.in[0].shape, shape).offset)
}
