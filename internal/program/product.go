package program

import (
	"slices"

	"github.com/sobolev/sobolev/internal/formula"
)

// maxPairedFactors bounds the products that are searched for shared pairs, a quadratic job.
const maxPairedFactors = 8

type pair struct{ a, b formula.ID }

func pairOf(a, b formula.ID) pair { return pair{min(a, b), max(a, b)} }

// parts splits a product into one factor for each variable.
func (l *lowering) parts(factors []formula.Factor) []formula.ID {
	var parts []formula.ID
	for _, group := range groupBy(factors, func(f formula.Factor) formula.ID { return l.variable(f.Node) }) {
		parts = append(parts, l.Graph.Product(group))
	}
	return parts
}

func (l *lowering) times(parts ...formula.ID) formula.ID {
	factors := make([]formula.Factor, len(parts))
	for k, part := range parts {
		factors[k] = formula.Factor{Node: part, Exponent: 1}
	}
	return l.Graph.Product(factors)
}

func (l *lowering) countPairs(outputs []formula.ID) {
	l.pairs = map[pair]int{}
	used := make([]bool, l.Graph.Len())
	for _, output := range outputs {
		used[output] = true
	}
	for id := formula.ID(len(used) - 1); id >= 0; id-- {
		if !used[id] {
			continue
		}
		for _, operand := range l.Graph.Operands(id) {
			used[operand] = true
		}
		parts := l.parts(l.Graph.Node(id).Factors)
		if len(parts) > maxPairedFactors {
			continue
		}
		for j, b := range parts {
			for _, a := range parts[:j] {
				l.pairs[pairOf(a, b)]++
			}
		}
	}
}

// product multiplies the parts two at a time: pairs that other products hold
// too come first, and the rest form a balanced tree.
func (l *lowering) product(node formula.Node) int {
	parts := l.parts(node.Factors)
	steps := make([]int, len(parts))
	for k, part := range parts {
		steps[k] = l.step(part)
	}
	for len(parts) > 1 {
		i, j := l.bestPair(parts)
		id := l.times(parts[i], parts[j])
		step, made := l.stepOf[id]
		if !made {
			step = l.add(Step{Kind: Product, Node: id, Args: []int{steps[i], steps[j]}})
			l.stepOf[id] = step
		}
		parts = append(withoutPair(parts, i, j), id)
		steps = append(withoutPair(steps, i, j), step)
	}
	return steps[0]
}

func withoutPair[T any](items []T, i, j int) []T {
	if j == 1 {
		return items[2:] // keeps long products linear
	}
	return slices.Delete(slices.Delete(items, j, j+1), i, i+1)
}

func (l *lowering) bestPair(parts []formula.ID) (first, second int) {
	first, second = 0, 1
	if len(parts) > maxPairedFactors {
		return first, second
	}
	most := 1
	for j, b := range parts {
		for i, a := range parts[:j] {
			if count := l.pairs[pairOf(a, b)]; count > most {
				first, second, most = i, j, count
			}
		}
	}
	return first, second
}

// factorOut rewrites a·b + a·c as a·(b + c), the commonest factor first, which saves a product each time.
func (l *lowering) factorOut(terms []formula.Term) []formula.Term {
	partsOf := make([][]formula.ID, len(terms))
	holders := map[formula.ID][]int{}
	var candidates []formula.ID
	for k, term := range terms {
		if l.cuts[term.Node] {
			continue
		}
		if parts := l.parts(l.Graph.Node(term.Node).Factors); len(parts) > 1 {
			partsOf[k] = parts
		}
		for _, part := range partsOf[k] {
			if len(holders[part]) == 1 {
				candidates = append(candidates, part)
			}
			holders[part] = append(holders[part], k)
		}
	}
	slices.SortStableFunc(candidates, func(a, b formula.ID) int { return len(holders[b]) - len(holders[a]) })

	var result []formula.Term
	taken := make([]bool, len(terms))
	for _, common := range candidates {
		free := slices.DeleteFunc(holders[common], func(k int) bool { return taken[k] })
		if len(free) < 2 {
			continue
		}
		rests := make([]formula.Term, len(free))
		for n, k := range free {
			taken[k] = true
			others := slices.DeleteFunc(partsOf[k], func(part formula.ID) bool { return part == common })
			rests[n] = formula.Term{Coef: terms[k].Coef, Node: l.times(others...)}
		}
		result = append(result, formula.Term{Coef: formula.Integer(1), Node: l.times(common, l.Graph.Sum(rests, formula.Integer(0)))})
	}
	for k, term := range terms {
		if !taken[k] {
			result = append(result, term)
		}
	}
	return result
}
