package program

import (
	"slices"

	"github.com/sobolev/sobolev/internal/formula"
)

// Logarithms says which products of several variables become the exponential of a sum of logarithms.
type Logarithms uint8

// The choices of Logarithms.
const (
	NoLogarithms Logarithms = iota
	// OfExponentials takes products, sums and logarithms of exponentials, whose
	// huge intermediate values would otherwise round the answer away.
	OfExponentials
	// OfAllFactors also takes long products of factors that keep their sign.
	OfAllFactors
)

// longProduct is the fewest variables for which OfAllFactors applies.
const longProduct = 3

type logRewriter struct {
	rewriter
	// signs is ±1 for a node that is made of exponentials and so keeps that sign, else 0.
	signs []int
	logs  map[formula.ID]formula.ID
}

// inLogarithms returns, for each node of the graph, an equal node.
func (l *lowering) inLogarithms() []formula.ID {
	r := &logRewriter{rewriter: rewriter{lowering: l}, logs: map[formula.ID]formula.ID{}}
	return r.rewriteAll(func(id formula.ID, node *formula.Node) formula.ID {
		r.signs = append(r.signs, r.exponentialSign(node))
		switch {
		case isCall(node, "log") && r.signs[node.Args[0]] > 0:
			return r.log(node.Args[0])
		case node.Op == formula.Product:
			return r.product(node.Factors)
		}
		return r.rebuilt(id, node)
	})
}

func signOf(c formula.Constant) int { return signOfRange(c.Enclosure().Lo, c.Enclosure().Hi) }

func signOfRange(lo, hi float64) int {
	switch {
	case lo > 0:
		return 1
	case hi < 0:
		return -1
	}
	return 0
}

func (r *logRewriter) exponentialSign(node *formula.Node) int {
	switch _, isRoot := rootExponent(node); {
	case isCall(node, "exp"):
		return 1
	case isRoot:
		return max(r.signs[node.Args[0]], 0)
	case node.Op == formula.Product:
		return productSign(node.Factors, func(id formula.ID) int { return r.signs[id] })
	case len(node.Terms) == 0:
		return 0
	}
	termSign := func(t formula.Term) int { return signOf(t.Coef) * r.signs[t.Node] }
	sign := termSign(node.Terms[0])
	if slices.ContainsFunc(node.Terms, func(t formula.Term) bool { return termSign(t) != sign }) || (!node.Offset.IsZero() && signOf(node.Offset) != sign) {
		return 0
	}
	return sign
}

func productSign(factors []formula.Factor, signOf func(formula.ID) int) int {
	sign := 1
	for _, f := range factors {
		if sign *= signOf(f.Node); f.Exponent%2 == 0 {
			sign *= signOf(f.Node)
		}
	}
	return sign
}

// sign is ±1 for a node that is known to keep that sign, else 0.
func (r *logRewriter) sign(id formula.ID) int {
	if r.signs[id] != 0 {
		return r.signs[id]
	}
	return signOfRange(r.Graph.Node(id).Range.Lo, r.Graph.Node(id).Range.Hi)
}

func (r *logRewriter) product(factors []formula.Factor) formula.ID {
	taken := r.among(factors, 2, func(id formula.ID) bool { return r.signs[id] != 0 })
	if long := r.among(factors, longProduct, func(id formula.ID) bool { return r.sign(id) != 0 }); r.choices.Logarithms == OfAllFactors && long != nil {
		taken = long
	}
	var rest []formula.Factor
	for _, f := range factors {
		if _, found := slices.BinarySearchFunc(taken, f.Node, func(t formula.Factor, id formula.ID) int { return int(t.Node - id) }); !found {
			rest = append(rest, formula.Factor{Node: r.rewritten[f.Node], Exponent: f.Exponent})
		}
	}
	if taken != nil {
		size := r.Graph.Call("exp", r.logOfProduct(taken))
		rest = append(rest, formula.Factor{Node: r.combination(productSign(taken, r.sign), size, 0, size), Exponent: 1})
	}
	return r.Graph.Product(rest)
}

// among returns the factors that qualify, if they are functions of at least so many variables.
// A sum of exponentials of several variables is reason enough on its own.
func (r *logRewriter) among(factors []formula.Factor, variables int, qualifies func(formula.ID) bool) []formula.Factor {
	taken := slices.DeleteFunc(slices.Clone(factors), func(f formula.Factor) bool { return !qualifies(f.Node) })
	groups := groupBy(taken, func(f formula.Factor) formula.ID { return r.source(f.Node) })
	if len(groups) >= variables || slices.ContainsFunc(taken, func(f formula.Factor) bool {
		return r.signs[f.Node] != 0 && r.signs[r.source(f.Node)] != 0
	}) {
		return taken
	}
	return nil
}

// combination is j·a + k·b.
func (r *logRewriter) combination(j int, a formula.ID, k int, b formula.ID) formula.ID {
	return r.Graph.Sum([]formula.Term{{Coef: formula.Integer(j), Node: a}, {Coef: formula.Integer(k), Node: b}}, formula.Integer(0))
}

// log is the logarithm of the size of a node that keeps its sign.
func (r *logRewriter) log(id formula.ID) formula.ID {
	log, known := r.logs[id]
	if known {
		return log
	}
	node := *r.Graph.Node(id)
	switch exponent, isRoot := rootExponent(&node); {
	case isCall(&node, "exp"):
		log = r.rewritten[node.Args[0]]
	case isRoot && r.sign(node.Args[0]) > 0:
		log = r.Graph.Sum([]formula.Term{{Coef: exponent, Node: r.log(node.Args[0])}}, formula.Integer(0))
	case node.Op == formula.Product && productSign(node.Factors, r.sign) != 0:
		log = r.logOfProduct(node.Factors)
	case r.splits(id):
		log = r.logOfSum(r.logsOfTerms(id))
	default:
		log = r.Graph.Call("log", r.combination(r.sign(id), r.rewritten[id], 0, id))
	}
	r.logs[id] = log
	return log
}

// splits reports whether the node is a sum of terms of one sign, each with a logarithm worth taking.
func (r *logRewriter) splits(id formula.ID) bool {
	node := r.Graph.Node(id)
	return node.Op == formula.Sum && (r.signs[id] != 0 ||
		(len(node.Terms) == 1 && node.Offset.IsZero() && signOf(node.Terms[0].Coef)*r.sign(node.Terms[0].Node) != 0))
}

func (r *logRewriter) logsOfTerms(id formula.ID) (logs []formula.ID) {
	node := *r.Graph.Node(id)
	logOfSize := func(c formula.Constant) formula.ID {
		return r.Graph.Call("log", r.Graph.Sum(nil, c.Mul(formula.Integer(signOf(c)))))
	}
	for _, term := range node.Terms {
		logs = append(logs, r.combination(1, logOfSize(term.Coef), 1, r.log(term.Node)))
	}
	if !node.Offset.IsZero() {
		logs = append(logs, logOfSize(node.Offset))
	}
	return logs
}

// logOfSum follows log(eᵃ + eᵇ) = a + softplus(b − a), in a balanced tree.
func (r *logRewriter) logOfSum(logs []formula.ID) formula.ID {
	if len(logs) == 1 {
		return logs[0]
	}
	a, b := r.logOfSum(logs[:len(logs)/2]), r.logOfSum(logs[len(logs)/2:])
	if r.Graph.Node(b).Range.Mid() > r.Graph.Node(a).Range.Mid() {
		a, b = b, a // what is mostly negligible then enters only through the softplus, and nothing cancels
	}
	return r.logOfPair(a, b)
}

func (r *logRewriter) logOfPair(a, b formula.ID) formula.ID {
	return r.combination(1, a, 1, r.Graph.Call("softplus", r.combination(1, b, -1, a)))
}

// maxPivots bounds the terms that are tried for one that cancels, a quadratic job.
const maxPivots = 64

// logOfProduct adds the logarithms of sums last, each measured from a term that cancels what
// is there so far if it has one. A softmax so becomes a bounded function of one variable.
func (r *logRewriter) logOfProduct(factors []formula.Factor) formula.ID {
	var terms []formula.Term
	var sums []formula.Factor
	for _, f := range factors {
		if r.splits(f.Node) {
			sums = append(sums, f)
		} else {
			terms = append(terms, formula.Term{Coef: formula.Integer(f.Exponent), Node: r.log(f.Node)})
		}
	}
	total := r.Graph.Sum(terms, formula.Integer(0))
	for _, f := range sums {
		logs, log := r.logsOfTerms(f.Node), r.log(f.Node)
		pivot := slices.IndexFunc(logs[:min(len(logs), maxPivots)], func(term formula.ID) bool {
			return r.Graph.Node(r.combination(1, total, f.Exponent, term)).IsConstant()
		})
		if pivot >= 0 && len(logs) > 1 {
			first := logs[pivot]
			log = r.logOfPair(first, r.logOfSum(slices.Delete(logs, pivot, pivot+1)))
		}
		total = r.combination(1, total, f.Exponent, log)
	}
	return total
}
