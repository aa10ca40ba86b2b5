package onnxread

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/sobolev/sobolev/internal/format/onnx/onnxpb"
	"github.com/sobolev/sobolev/internal/format/trace"
)

var errOperator = errors.New("this operator cannot be read as a ReLU network; " +
	"export the model without it, or train with a piecewise-linear activation such as ReLU, LeakyReLU or Hardtanh")

// graph is a model whose nodes are all supported, in an order in which they can run.
type graph struct {
	store
	bytes        int64
	opset        int64
	inputs       []input
	initializers map[string]*onnxpb.TensorProto
	nodes        []*onnxpb.NodeProto
	outputs      []string
}

// input is an input of the graph. A size that the file leaves open is 0.
type input struct {
	name  string
	shape []int
}

func newGraph(m *onnxpb.ModelProto, bytes int64, folder string) (*graph, error) {
	g := &graph{
		store: store{folder: folder, decoded: map[*onnxpb.TensorProto]*tensor{}, external: map[string]int64{}},
		bytes: bytes, initializers: map[string]*onnxpb.TensorProto{},
	}
	for _, set := range m.GetOpsetImport() {
		if standard(set.GetDomain()) {
			g.opset = set.GetVersion()
		}
	}
	if len(m.GetGraph().GetSparseInitializer()) > 0 {
		return nil, errors.New("it has sparse initializers; export it with dense weights")
	}
	for _, node := range m.GetGraph().GetNode() {
		if err := checkNode(node); err != nil {
			return nil, inNode(node, err)
		}
	}
	for _, p := range m.GetGraph().GetInitializer() {
		if _, err := g.tensor(p); err != nil {
			return nil, err
		}
		g.initializers[p.GetName()] = p
	}
	for _, read := range g.external {
		g.bytes += read
	}
	for _, output := range m.GetGraph().GetOutput() {
		g.outputs = append(g.outputs, output.GetName())
	}
	if err := g.declareInputs(m.GetGraph().GetInput()); err != nil {
		return nil, err
	}
	return g, g.order(m.GetGraph().GetNode())
}

// inNode names a node by its operator and its name, or by its output if it has no name.
func inNode(node *onnxpb.NodeProto, err error) error {
	name := strconv.Quote(operatorName(node))
	if node.GetName() == "" && len(node.GetOutput()) > 0 {
		return fmt.Errorf("the %s node that computes %q: %w", name[1:len(name)-1], node.GetOutput()[0], err)
	}
	return fmt.Errorf("the %s node %q: %w", name[1:len(name)-1], node.GetName(), err)
}

func (g *graph) declareInputs(declared []*onnxpb.ValueInfoProto) error {
	for _, value := range declared {
		name, kind := value.GetName(), value.GetType().GetTensorType()
		if g.initializers[name] != nil {
			continue // older exporters list the weights as inputs
		}
		if _, float := floatTypes[dataType(kind.GetElemType())]; !float || kind.GetShape() == nil {
			return fmt.Errorf("the input %q is not a floating-point tensor with a declared shape", name)
		}
		in := input{name: name}
		for _, dim := range kind.GetShape().GetDim() {
			in.shape = append(in.shape, max(clampInt(dim.GetDimValue()), 0))
		}
		if _, err := elements(in.shape); err != nil {
			return fmt.Errorf("the input %q: %w", name, err)
		}
		g.inputs = append(g.inputs, in)
	}
	if len(g.inputs) == 0 || len(g.outputs) == 0 {
		return fmt.Errorf("the graph has %d inputs and %d outputs", len(g.inputs), len(g.outputs))
	}
	return nil
}

// order puts each node after those that it reads. The format demands that of a file, but not all keep to it.
func (g *graph) order(nodes []*onnxpb.NodeProto) error {
	defined := map[string]bool{"": true}
	for name := range g.initializers {
		defined[name] = true
	}
	for _, in := range g.inputs {
		defined[in.name] = true
	}
	waiting, next := map[string][]int{}, make([]int, len(nodes)) // next is a node's first input that may be undefined
	for first := range nodes {
		for ready := []int{first}; len(ready) > 0; ready = ready[1:] {
			i := ready[0]
			inputs := nodes[i].GetInput()
			for next[i] < len(inputs) && defined[inputs[next[i]]] {
				next[i]++
			}
			if next[i] < len(inputs) {
				waiting[inputs[next[i]]] = append(waiting[inputs[next[i]]], i)
				continue
			}
			g.nodes = append(g.nodes, nodes[i])
			for _, name := range nodes[i].GetOutput() {
				if defined[name] && named(name) {
					return inNode(nodes[i], fmt.Errorf("its output %q is defined twice", name))
				}
				defined[name], ready = true, append(ready, waiting[name]...)
			}
		}
	}
	for i, node := range nodes {
		if inputs := node.GetInput(); next[i] < len(inputs) {
			return inNode(node, undefined(inputs[next[i]]))
		}
	}
	return nil
}

func undefined(name string) error { return fmt.Errorf("nothing computes the value %q", name) }

// run is one execution of a graph on affine forms.
type run struct {
	*trace.Tracer
	*graph
	ctx    context.Context
	values map[string]*tensor
}

func (r *run) value(name string) (*tensor, error) {
	if p := r.initializers[name]; p != nil {
		return r.tensor(p)
	}
	if t := r.values[name]; t != nil {
		return t, nil
	}
	return nil, undefined(name)
}

// execute runs every node, and lets go of each value after its last use.
func (r *run) execute() error {
	uses := map[string]int{}
	for _, node := range r.nodes {
		for _, name := range node.GetInput() {
			uses[name]++
		}
	}
	for _, name := range r.outputs {
		uses[name]++
	}
	for _, node := range r.nodes {
		if err := r.apply(node); err != nil {
			return inNode(node, err)
		}
		for _, name := range node.GetInput() {
			if uses[name]--; uses[name] == 0 {
				delete(r.values, name)
			}
		}
	}
	return nil
}

func (r *run) apply(node *onnxpb.NodeProto) (err error) {
	c := &call{run: r, node: node, in: make([]*tensor, len(node.GetInput()))}
	for i, name := range node.GetInput() {
		if named(name) {
			if c.in[i], err = r.value(name); err != nil {
				return err
			}
		}
	}
	first, err := operators[operatorName(node)].apply(c)
	if err != nil {
		return err
	}
	for i, t := range slices.Insert(c.others, 0, first) {
		r.values[node.GetOutput()[i]] = t
	}
	return nil
}
