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
	kind     stepKind
	group    int32
	from, to int32 // among the group's terms
	after    int32 // the time of the group after which it runs
}

// Steps that are due at the same time run in this order.
type stepKind int8

const (
	finish  stepKind = iota // takes a group's last terms
	release                 // ends a run
	partial                 // takes earlier terms
	hold                    // begins a run, whose terms the steps of their sources feed in
)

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

// timeline orders the work on a grouping. The time of a group is its place in the order, from 1.
type timeline struct {
	*grouping
	order   []int32
	made    []int32 // the time of each neuron
	readers []int32 // the rows that read each neuron
	steps   []step
}

// schedule orders the terms of each group by when their sources are made, and
// returns the steps that compute the outputs.
func (g *grouping) schedule() []step {
	t := timeline{grouping: g, order: g.depthFirst(), made: make([]int32, g.neurons), readers: make([]int32, g.neurons)}
	for i, index := range t.order {
		of := g.groups[index]
		for r := range of.rows {
			t.made[of.first+r] = int32(i + 1)
		}
		for _, term := range of.terms {
			t.readers[term.source] += of.rows
		}
		slices.SortFunc(of.terms, func(a, b term) int {
			return cmp.Or(int(t.made[a.source]-t.made[b.source]), int(a.source-b.source))
		})
	}
	runs := t.findRuns()
	last := make([]step, len(t.order))
	for i, index := range t.order {
		last[i] = t.cut(index, runs[index])
	}
	return merge(last, t.steps)
}

// cut adds the early steps of a group, and returns its last one.
func (t *timeline) cut(index int32, runs []run) step {
	terms, from := t.groups[index].terms, int32(0)
	for _, r := range runs {
		from = t.addInstalments(index, from, r.from)
		begin, end := t.made[terms[r.from].source]-1, t.made[terms[r.to-1].source]
		t.steps = append(t.steps, step{partial, index, from, r.from, begin},
			step{hold, index, r.from, r.to, begin}, step{release, index, r.to, r.to, end})
		from = r.to
	}
	to := int32(len(terms))
	return step{finish, index, t.addInstalments(index, from, to), to, t.made[t.groups[index].first]}
}

// addInstalments takes in all but the last few of some terms, and returns where those begin.
func (t *timeline) addInstalments(index, from, to int32) int32 {
	terms, freed := t.groups[index].terms, 0
	for k := from; k+1 < to; k++ {
		// Only a source with few readers is likely to be freed by an instalment.
		source := terms[k].source
		if source >= t.inputs && int(t.readers[source])*2 <= len(terms) {
			freed++
		}
		if freed == instalment || k+1-from == maxTerms {
			t.steps = append(t.steps, step{partial, index, from, k + 1, t.made[source]})
			from, freed = k+1, 0
		}
	}
	return from
}

// merge puts the early steps among the last steps of the groups, which are in order of time.
func merge(last, early []step) []step {
	slices.SortStableFunc(early, func(a, b step) int { return cmp.Or(int(a.after-b.after), int(a.kind-b.kind)) })
	steps := make([]step, 0, len(last)+len(early))
	for _, s := range last {
		for len(early) > 0 && early[0].after < s.after {
			steps, early = append(steps, early[0]), early[1:]
		}
		steps = append(steps, s)
	}
	return steps
}
