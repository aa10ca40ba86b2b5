package onnxread

import (
	"fmt"
	"math"
	"slices"

	"github.com/sobolev/sobolev/internal/format/onnx/onnxpb"
	"github.com/sobolev/sobolev/internal/format/trace"
)

// operator is one row of the table of what can be read.
type operator struct {
	apply       func(c *call) (*tensor, error)
	least, most int      // inputs
	attributes  []string // any other might change the meaning, and is refused
}

const many = math.MaxInt

// Opsets before 7 mark with this attribute what later ones always do.
var legacyBroadcast = []string{"broadcast"}

var operators = map[string]operator{
	"Gemm":               {gemm, 2, 3, []string{"alpha", "beta", "transA", "transB", "broadcast"}},
	"MatMul":             {matMul, 2, 2, nil},
	"Conv":               {conv, 2, 3, []string{"auto_pad", "dilations", "group", "kernel_shape", "pads", "strides"}},
	"BatchNormalization": {batchNormalization, 5, 5, []string{"epsilon", "momentum", "training_mode", "spatial", "is_test"}},
	"ai.onnx.ml.Scaler":  {scaler, 1, 1, []string{"offset", "scale"}},

	"Add":        {folding((*trace.Tracer).Add), 2, 2, legacyBroadcast},
	"Sub":        {folding((*trace.Tracer).Sub), 2, 2, legacyBroadcast},
	"Mul":        {folding((*trace.Tracer).Mul), 2, 2, legacyBroadcast},
	"Div":        {div, 2, 2, legacyBroadcast},
	"Sum":        {folding((*trace.Tracer).Add), 1, many, nil},
	"Neg":        {mapping((*trace.Tracer).Neg), 1, 1, nil},
	"Sqrt":       {mapping((*trace.Tracer).Sqrt), 1, 1, nil},
	"Reciprocal": {mapping(reciprocal), 1, 1, nil},

	"Relu":      {mapping((*trace.Tracer).Relu), 1, 1, nil},
	"Abs":       {mapping((*trace.Tracer).Abs), 1, 1, nil},
	"LeakyRelu": {leakyRelu, 1, 1, []string{"alpha"}},
	"PRelu":     {pRelu, 2, 2, nil},
	"Clip":      {clip, 1, 3, []string{"min", "max"}},
	"Min":       {folding((*trace.Tracer).Min), 1, many, nil},
	"Max":       {folding((*trace.Tracer).Max), 1, many, nil},

	"Constant":        {constant, 0, 0, []string{"value", "value_float", "value_floats", "value_int", "value_ints"}},
	"ConstantOfShape": {constantOfShape, 1, 1, []string{"value"}},
	"Identity":        {identity, 1, 1, nil},
	"Dropout":         {dropout, 1, 3, []string{"ratio", "seed", "is_test"}},
	"Cast":            {cast, 1, 1, []string{"to", "saturate", "round_mode"}},

	"Shape":     {shapeOf, 1, 1, []string{"start", "end"}},
	"Flatten":   {flatten, 1, 1, []string{"axis"}},
	"Reshape":   {reshape, 2, 2, []string{"allowzero"}},
	"Squeeze":   {squeeze, 1, 2, []string{"axes"}},
	"Unsqueeze": {unsqueeze, 1, 2, []string{"axes"}},
	"Transpose": {transpose, 1, 1, []string{"perm"}},
	"Expand":    {expand, 2, 2, nil},
	"Concat":    {concat, 1, many, []string{"axis"}},
	"Gather":    {gather, 2, 2, []string{"axis"}},
	"Slice":     {slice, 1, 5, []string{"starts", "ends", "axes"}},
	"Split":     {split, 1, 2, []string{"axis", "split", "num_outputs"}},
}

// attributeNames lists the attributes of each type. A name has one type in all operators.
var attributeNames = map[onnxpb.AttributeProto_AttributeType][]string{
	onnxpb.AttributeProto_FLOAT:  {"alpha", "beta", "epsilon", "momentum", "min", "max", "ratio", "value_float"},
	onnxpb.AttributeProto_FLOATS: {"offset", "scale", "value_floats"},
	onnxpb.AttributeProto_INT: {
		"allowzero", "axis", "broadcast", "end", "group", "is_test", "num_outputs", "saturate", "seed",
		"spatial", "start", "to", "training_mode", "transA", "transB", "value_int",
	},
	onnxpb.AttributeProto_INTS:   {"axes", "dilations", "ends", "kernel_shape", "pads", "perm", "split", "starts", "strides", "value_ints"},
	onnxpb.AttributeProto_STRING: {"auto_pad", "round_mode"},
	onnxpb.AttributeProto_TENSOR: {"value"},
}

func operatorName(node *onnxpb.NodeProto) string {
	if standard(node.GetDomain()) {
		return node.GetOpType()
	}
	return node.GetDomain() + "." + node.GetOpType()
}

func standard(domain string) bool { return domain == "" || domain == "ai.onnx" }

// checkNode refuses a node that the table does not cover.
func checkNode(node *onnxpb.NodeProto) error {
	op, known := operators[operatorName(node)]
	if !known {
		return errOperator
	}
	inputs := node.GetInput()
	if len(inputs) < op.least || len(inputs) > op.most || len(node.GetOutput()) == 0 {
		return fmt.Errorf("it has %d inputs and %d outputs", len(inputs), len(node.GetOutput()))
	}
	if i := slices.Index(inputs, ""); i >= 0 && (i < op.least || op.most == many) {
		return fmt.Errorf("its input %d is missing", i+1)
	}
	for _, a := range node.GetAttribute() {
		if !slices.Contains(op.attributes, a.GetName()) || !slices.Contains(attributeNames[a.GetType()], a.GetName()) {
			return fmt.Errorf("its %v attribute %q is not supported; export with opset 13 or later", a.GetType(), a.GetName())
		}
		if math.IsNaN(float64(a.GetF())) || slices.ContainsFunc(convert[float64](a.GetFloats()), math.IsNaN) {
			return fmt.Errorf("its attribute %q is NaN", a.GetName())
		}
	}
	return nil
}

// call is a node with the values of its inputs.
type call struct {
	*run
	node   *onnxpb.NodeProto
	in     []*tensor // nil where an optional one is left out
	others []*tensor // the outputs after the first
}

// input returns an optional input, or nil.
func (c *call) input(i int) *tensor {
	if i < len(c.in) {
		return c.in[i]
	}
	return nil
}

func (c *call) attribute(name string) *onnxpb.AttributeProto {
	for _, a := range c.node.GetAttribute() {
		if a.GetName() == name {
			return a
		}
	}
	return nil
}

func (c *call) float(name string, otherwise float32) float64 {
	if a := c.attribute(name); a != nil {
		return float64(a.GetF())
	}
	return float64(otherwise)
}

func (c *call) int(name string, otherwise int) int {
	if a := c.attribute(name); a != nil {
		return clampInt(a.GetI())
	}
	return otherwise
}

// list returns whole numbers that later opsets give as an input and earlier ones as an attribute.
func (c *call) list(input int, name string) ([]int, error) {
	if t := c.input(input); t != nil {
		if err := c.Reserve(t.size()); err != nil {
			return nil, err
		}
		return t.ints()
	}
	return c.ints(name), nil
}

func (c *call) ints(name string) (values []int) {
	for _, v := range c.attribute(name).GetInts() {
		values = append(values, clampInt(v))
	}
	return values
}

// axis returns the axis of the first input that the attribute of that name gives.
func (c *call) axis() (int, error) {
	return position("axis", c.int("axis", 0), len(c.in[0].shape))
}

// fill makes a tensor element by element.
func (r *run) fill(shape []int, element func(i int) trace.Form) (*tensor, error) {
	count, err := r.reserve(shape)
	if err != nil {
		return nil, err
	}
	t := &tensor{shape: shape, forms: make([]trace.Form, count)}
	for i := range t.forms {
		if t.forms[i] = element(i); r.Err() != nil {
			return nil, r.Err()
		}
		if i%1024 == 0 && r.ctx.Err() != nil {
			return nil, r.ctx.Err()
		}
	}
	return t, nil
}

func (r *run) reserve(shape []int) (count int, err error) {
	if count, err = elements(shape); err != nil {
		return 0, err
	}
	return count, r.Reserve(count)
}

// pick makes a tensor of elements of t. Plain numbers stay plain, which takes a fifth of the memory.
func (r *run) pick(t *tensor, shape []int, offset func(i int) int) (*tensor, error) {
	count, err := r.reserve(shape)
	if err != nil {
		return nil, err
	}
	return &tensor{shape, picked(t.numbers, count, offset), picked(t.forms, count, offset), t.integer}, nil
}

func picked[T float64 | trace.Form](from []T, count int, offset func(i int) int) []T {
	if from == nil {
		return nil
	}
	to := make([]T, count)
	for i := range to {
		to[i] = from[offset(i)]
	}
	return to
}
