package onnxread

import (
	"errors"
	"fmt"
	"slices"

	"github.com/sobolev/sobolev/internal/format/trace"
)

func concat(c *call) (*tensor, error) {
	axis, err := c.axis()
	if err != nil {
		return nil, err
	}
	shape := slices.Clone(c.in[0].shape)
	shape[axis] = 0
	var ends []int // of each input along the axis
	for _, t := range c.in {
		if len(t.shape) != len(shape) || !slices.Equal(t.shape[:axis], shape[:axis]) || !slices.Equal(t.shape[axis+1:], shape[axis+1:]) {
			return nil, misfit(c.in[0].shape, t.shape)
		}
		shape[axis] += t.shape[axis]
		ends = append(ends, shape[axis])
	}
	inner := product(shape[axis+1:])
	joined, err := c.fill(shape, func(i int) trace.Form {
		outer, along := i/inner/shape[axis], i/inner%shape[axis]
		k, _ := slices.BinarySearch(ends, along+1)
		size := c.in[k].shape[axis]
		return c.in[k].at((outer*size+along-ends[k]+size)*inner + i%inner)
	})
	if err == nil {
		joined.integer = c.in[0].integer
	}
	return joined, err
}

func gather(c *call) (*tensor, error) {
	x := c.in[0]
	axis, err := c.axis()
	if err != nil {
		return nil, err
	}
	indices, err := c.list(1, "")
	if err != nil {
		return nil, err
	}
	for k := range indices {
		if indices[k], err = position("index", indices[k], x.shape[axis]); err != nil {
			return nil, err
		}
	}
	inner := product(x.shape[axis+1:])
	return c.pick(x, slices.Concat(x.shape[:axis], c.in[1].shape, x.shape[axis+1:]), func(i int) int {
		outer, k := i/inner/len(indices), i/inner%len(indices)
		return (outer*x.shape[axis]+indices[k])*inner + i%inner
	})
}

// narrow keeps every step-th element along an axis, from start up to but without end.
func (v *view) narrow(axis, start, end, step int) {
	n := v.shape[axis]
	if step > 0 {
		start = within(start, n, 0, n)
		v.shape[axis] = (within(end, n, start, n) - start + step - 1) / step
	} else {
		start = within(start, n, 0, n-1)
		v.shape[axis] = (start - within(end, n, -1, start) - step - 1) / -step
	}
	v.first += start * v.strides[axis]
	v.strides[axis] *= step
}

func slice(c *call) (*tensor, error) {
	var lists [4][]int
	for i, name := range []string{"starts", "ends", "axes", "steps"} {
		var err error
		if lists[i], err = c.list(i+1, name); err != nil {
			return nil, err
		}
	}
	starts, ends, axes, steps := lists[0], lists[1], lists[2], lists[3]
	if axes == nil {
		for axis := range starts {
			axes = append(axes, axis)
		}
	}
	if steps == nil {
		steps = slices.Repeat([]int{1}, len(starts))
	}
	if len(ends) != len(starts) || len(axes) != len(starts) || len(steps) != len(starts) || slices.Contains(steps, 0) {
		return nil, errors.New("it needs an end, an axis and a nonzero step for each start")
	}
	v := whole(c.in[0].shape)
	if _, err := marked(axes, len(v.shape)); err != nil {
		return nil, err
	}
	for i, axis := range axes {
		v.narrow((axis+len(v.shape))%len(v.shape), starts[i], ends[i], steps[i])
	}
	return c.pick(c.in[0], v.shape, v.offset)
}

func split(c *call) (*tensor, error) {
	x, count := c.in[0], len(c.node.GetOutput())
	axis, err := c.axis()
	if err != nil {
		return nil, err
	}
	sizes, err := c.list(1, "split")
	if err != nil {
		return nil, err
	}
	if sizes == nil {
		each := (x.shape[axis] + count - 1) / count
		sizes = append(slices.Repeat([]int{each}, count-1), x.shape[axis]-each*(count-1))
	}
	var parts []*tensor
	start := 0
	for _, size := range sizes {
		v := whole(x.shape)
		v.narrow(axis, start, start+size, 1)
		part, err := c.pick(x, v.shape, v.offset)
		if err != nil {
			return nil, err
		}
		if parts, start = append(parts, part), start+size; v.shape[axis] != size || len(parts) > count {
			return nil, unsplittable(x.shape, sizes)
		}
	}
	if len(parts) != count || start != x.shape[axis] {
		return nil, unsplittable(x.shape, sizes)
	}
	c.others = parts[1:]
	return parts[0], nil
}

func unsplittable(shape, sizes []int) error {
	return fmt.Errorf("the shape %v does not split into its outputs with the sizes %v", shape, sizes)
}
