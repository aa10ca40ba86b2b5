package kernel

import (
	"cmp"
	"slices"
)

const (
	// instalment is how many new terms a long sum waits for before it takes them
	// in and frees their slots. It trades cache space for loads and stores of the sum.
	instalment = 16
	// maxTerms bounds the length of a step, so that a tape can be cut into short segments.
	maxTerms = 2048
)

// A step takes in some of the terms of a group.
type step struct {
	group    int32
	from, to int32 // among the group's terms
	after    int32 // the time of the group after which it runs
}

// depthFirst returns the groups that the outputs depend on, each soon after its
// sources. Going to the deepest source first finishes one chain before the next begins.
func (g *grouping) depthFirst() []int32 {
	type visit struct{ group, left int32 }
	var stack []visit
	order := make([]int32, 0, len(g.groups))
	seen := make([]bool, len(g.groups))
	enter := func(neuron int32) {
		if i := g.groupOf[neuron]; neuron >= g.inputs && !seen[i] {
			seen[i] = true
			stack = append(stack, visit{i, int32(len(g.groups[i].terms))})
		}
	}
	for output := g.firstOutput; output < g.neurons; output++ {
		for enter(output); len(stack) > 0; {
			top := &stack[len(stack)-1]
			if top.left == 0 {
				order = append(order, top.group)
				stack = stack[:len(stack)-1]
				continue
			}
			top.left--
			enter(g.groups[top.group].terms[top.left].source)
		}
	}
	return order
}

// steps orders the terms of each group by when their sources are made, and
// returns the steps that compute the outputs.
func (g *grouping) steps() []step {
	order := g.depthFirst()
	made, readers := make([]int32, g.neurons), make([]int32, g.neurons)
	for i, index := range order {
		of := g.groups[index]
		for r := range of.rows {
			made[of.first+r] = int32(i + 1)
		}
		for _, t := range of.terms {
			readers[t.source] += of.rows
		}
	}
	whole := make([]step, 0, len(order))
	var early []step
	for _, index := range order {
		of := g.groups[index]
		slices.SortStableFunc(of.terms, func(a, b term) int { return int(made[a.source] - made[b.source]) })
		from, freed := 0, 0
		for k, t := range of.terms[:max(len(of.terms)-1, 0)] {
			// Only a source with few readers is likely to be freed by an instalment.
			if t.source >= g.inputs && int(readers[t.source])*2 <= len(of.terms) {
				freed++
			}
			if freed == instalment || k+1-from == maxTerms {
				early = append(early, step{index, int32(from), int32(k + 1), made[t.source]})
				from, freed = k+1, 0
			}
		}
		whole = append(whole, step{index, int32(from), int32(len(of.terms)), made[of.first]})
	}
	return merge(whole, early)
}

// merge puts the early steps among the last steps of the groups, which are in order of time.
func merge(whole, early []step) []step {
	slices.SortStableFunc(early, func(a, b step) int { return cmp.Compare(a.after, b.after) })
	steps := make([]step, 0, len(whole)+len(early))
	for _, s := range whole {
		for len(early) > 0 && early[0].after < s.after {
			steps, early = append(steps, early[0]), early[1:]
		}
		steps = append(steps, s)
	}
	return steps
}
