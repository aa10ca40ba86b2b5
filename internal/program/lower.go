package program

import (
	"fmt"
	"slices"

	"github.com/sobolev/sobolev/internal/formula"
	"github.com/sobolev/sobolev/internal/interval"
)

// MaxDerivatives limits the pairs of a step and an input on which it depends.
const MaxDerivatives = 20_000_000

// Choices picks among the equivalent programs of one formula. A certificate
// records them and refers to steps by number, so the steps that given choices
// produce must never change.
type Choices struct {
	// Centre measures inputs that are far from zero from a number in their range.
	Centre bool `json:"centre,omitempty"`
	// Rescale also measures tiny and huge inputs in units of about their range.
	Rescale bool `json:"rescale,omitempty"`
	// Cuts are nodes that get a step of their own, even inside a function of one variable.
	Cuts []formula.ID `json:"cuts,omitempty"`
	// Factor takes common factors out of sums of products.
	Factor bool `json:"factor,omitempty"`
	// JoinPowers makes one power of those of a base that is never negative.
	JoinPowers bool       `json:"join_powers,omitempty"`
	Logarithms Logarithms `json:"logarithms,omitempty"`
	Roots      Roots      `json:"roots,omitempty"`
	// ThroughKinks lets a curve hold kinks, such as that of max(0, u)², which the curve as a whole may smooth out.
	ThroughKinks bool `json:"through_kinks,omitempty"`
}

type lowering struct {
	*Program
	choices Choices
	cuts    map[formula.ID]bool
	sources []formula.ID // by node; see source
	stepOf  map[formula.ID]int
	pairs   map[pair]int // how many products hold both of two factors
	places  []int32      // scratch, by input
}

// Lower turns the problem's outputs into a program.
func Lower(problem *formula.Problem, choices Choices) (*Program, error) {
	l := &lowering{
		Program: &Program{Graph: problem.Graph.Clone()},
		choices: choices,
		cuts:    map[formula.ID]bool{},
		stepOf:  map[formula.ID]int{},
		places:  make([]int32, len(problem.Inputs)),
	}
	equal := func(id formula.ID) formula.ID { return id }
	for _, pass := range []struct {
		chosen  bool
		rewrite func() []formula.ID
	}{
		{choices.Centre || choices.Rescale, l.centred}, {choices.JoinPowers, l.withPowersJoined},
		{choices.Logarithms != NoLogarithms, l.inLogarithms}, {choices.Roots != NoRoots, l.withRootsTaken},
	} {
		if before := equal; pass.chosen {
			rewritten := pass.rewrite()
			equal, l.sources = func(id formula.ID) formula.ID { return rewritten[before(id)] }, nil
		}
	}
	for _, cut := range choices.Cuts {
		if cut < 0 || int(cut) >= problem.Graph.Len() {
			return nil, fmt.Errorf("the formula has no node %d to cut at", cut)
		}
		l.cuts[equal(cut)] = true
	}
	for i, input := range problem.Inputs {
		l.Box = append(l.Box, interval.Interval{Lo: input.Lo, Hi: input.Hi})
		l.stepOf[formula.ID(i)] = l.add(Step{Kind: Input, Node: formula.ID(i), Inputs: []int32{int32(i)}})
	}
	var outputs []formula.ID
	for _, output := range problem.Outputs {
		outputs = append(outputs, equal(output.Node))
	}
	l.countPairs(outputs)
	for _, output := range outputs {
		l.Outputs = append(l.Outputs, l.step(output))
	}
	if l.Derivatives > MaxDerivatives {
		return nil, fmt.Errorf("the formula's operations times the inputs that each depends on pass the limit of %d: split it into several networks", MaxDerivatives)
	}
	return l.Program, nil
}

// source is the earliest node of which id is a function on its own, without kinks unless that is chosen;
// it is id itself where several variables meet, and for a group.
func (l *lowering) source(id formula.ID) formula.ID {
	for next := formula.ID(len(l.sources)); next <= id; next++ {
		source := next
		operands := slices.DeleteFunc(slices.Clone(l.Graph.Operands(next)), func(o formula.ID) bool { return l.Graph.Node(o).IsConstant() })
		if node := l.Graph.Node(next); len(operands) > 0 && !node.IsGroup() && (node.Op != formula.Max || l.choices.ThroughKinks) {
			first := l.variable(operands[0])
			if !slices.ContainsFunc(operands[1:], func(o formula.ID) bool { return l.variable(o) != first }) {
				source = first
			}
		}
		l.sources = append(l.sources, source)
	}
	return l.sources[id]
}

// variable is the source of id as the users of id see it: they do not look through a cut.
func (l *lowering) variable(id formula.ID) formula.ID {
	if l.cuts[id] {
		return id
	}
	return l.source(id)
}

// step returns the step that computes the node, and makes it if there is none.
func (l *lowering) step(id formula.ID) int {
	step, made := l.stepOf[id]
	if !made {
		step = l.lower(id)
		l.stepOf[id] = step
	}
	return step
}

func (l *lowering) lower(id formula.ID) int {
	node := *l.Graph.Node(id) // a copy, as the graph grows below
	switch {
	case node.IsGroup():
		return l.step(node.Args[0])
	case node.Op == formula.Sum:
		return l.sum(id, node)
	case node.Op == formula.Max:
		return l.add(Step{Kind: Max, Node: id, Args: []int{l.step(node.Args[0]), l.step(node.Args[1])}})
	case l.source(id) != id:
		return l.curve(id, l.source(id))
	}
	return l.product(node)
}

func (l *lowering) curve(id, of formula.ID) int {
	return l.add(Step{Kind: Curve, Node: id, Of: of, Args: []int{l.step(of)}})
}

// sum joins the nonlinear terms of each variable into one curve.
func (l *lowering) sum(id formula.ID, node formula.Node) int {
	terms := node.Terms
	if l.choices.Factor {
		terms = l.factorOut(terms)
	}
	step := Step{Kind: Sum, Node: id, Offset: node.Offset.Enclosure()}
	type class struct {
		variable formula.ID
		linear   bool
	}
	for _, group := range groupBy(terms, func(t formula.Term) class {
		return class{l.variable(t.Node), l.variable(t.Node) == t.Node}
	}) {
		if len(group) == 1 {
			step.Args = append(step.Args, l.step(group[0].Node))
			step.Coefs = append(step.Coefs, group[0].Coef.Enclosure())
			continue
		}
		step.Args = append(step.Args, l.joined(group))
		step.Coefs = append(step.Coefs, interval.Point(1))
	}
	if len(step.Args) == 1 && step.Coefs[0] == interval.Point(1) && node.Offset.IsZero() {
		return step.Args[0]
	}
	return l.add(step)
}

// joined is the step for a sum of terms that are all functions of one variable.
func (l *lowering) joined(terms []formula.Term) int {
	id := l.Graph.Sum(terms, formula.Integer(0))
	if step, made := l.stepOf[id]; made {
		return step
	}
	l.stepOf[id] = l.curve(id, l.variable(terms[0].Node))
	return l.stepOf[id]
}

// add appends a step, and works out on which inputs it depends.
func (l *lowering) add(step Step) int {
	step.Exact = step.Kind != Curve && step.Kind != Product
	if l.Derivatives <= MaxDerivatives { // past the limit the program is only counted, then refused
		l.link(&step)
	}
	step.Gradient = l.Derivatives
	l.Derivatives += len(step.Inputs)
	l.Steps = append(l.Steps, step)
	return len(l.Steps) - 1
}

func (l *lowering) link(step *Step) {
	for _, arg := range step.Args {
		step.Exact = step.Exact && l.Steps[arg].Exact
		step.Inputs = append(step.Inputs, l.Steps[arg].Inputs...)
	}
	slices.Sort(step.Inputs)
	step.Inputs = slices.Clone(slices.Compact(step.Inputs))
	for place, input := range step.Inputs {
		l.places[input] = int32(place)
	}
	for _, arg := range step.Args {
		slots := make([]int32, len(l.Steps[arg].Inputs))
		for j, input := range l.Steps[arg].Inputs {
			slots[j] = l.places[input]
		}
		step.Slots = append(step.Slots, slots)
	}
}

// groupBy gathers items with equal keys, in order of first appearance.
func groupBy[T any, K comparable](items []T, key func(T) K) [][]T {
	var groups [][]T
	place := map[K]int{}
	for _, item := range items {
		k := key(item)
		if _, seen := place[k]; !seen {
			place[k] = len(groups)
			groups = append(groups, nil)
		}
		groups[place[k]] = append(groups[place[k]], item)
	}
	return groups
}
