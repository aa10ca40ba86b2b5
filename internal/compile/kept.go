package compile

import (
	"github.com/sobolev/sobolev/internal/circuit"
	"github.com/sobolev/sobolev/internal/gadget"
	"github.com/sobolev/sobolev/internal/program"
)

// keeping decides which steps get a neuron of their own. Written into each row that uses
// it, a step costs terms·rows weights; kept, it costs terms + 1 + rows. Terms depend on the
// steps before and rows on those after, so a few sweeps alternate.
type keeping struct {
	program *program.Program
	cert    *circuit.Certificate
	// By step: the neurons that its own gadget adds to its form, and the rows of other gadgets that read it.
	ownTerms, readers []int
	// passes tells for each argument whether its form is part of the step's.
	passes [][]bool
}

const (
	keepingSweeps = 3
	countCeiling  = 1 << 20 // counts of paths could overflow
)

func chooseKept(p *program.Program, cert *circuit.Certificate) {
	k := &keeping{program: p, cert: cert, ownTerms: make([]int, len(p.Steps)), readers: make([]int, len(p.Steps)), passes: make([][]bool, len(p.Steps))}
	k.count()
	for s := range cert.Steps {
		cert.Steps[s].Kept = true
	}
	for range keepingSweeps {
		k.decide(k.rows())
	}
}

func (k *keeping) count() {
	for s, step := range k.program.Steps {
		k.passes[s] = make([]bool, len(step.Args))
		switch step.Kind {
		case program.Input:
			k.ownTerms[s] = 1
		case program.Max:
			k.ownTerms[s], k.passes[s][1] = 1, true
			k.readers[step.Args[0]]++
			k.readers[step.Args[1]]++
		case program.Product:
			for j, square := range k.cert.Steps[s].Product.Squares {
				k.ownTerms[s] += len(square.Levels) + 1
				k.readers[step.Args[j]] += 2
				k.passes[s][j] = k.cert.Steps[step.Args[1-j]].Reach.Mid() != 0
			}
		case program.Sum:
			for j := range step.Args {
				k.passes[s][j] = true
			}
		case program.Curve:
		}
	}
	for b := range k.cert.Banks {
		bank := &k.cert.Banks[b]
		k.readers[bank.Argument(k.program)] += argumentReaders(bank)
		for _, curve := range bank.Curves {
			k.ownTerms[curve.Step] = gadget.Terms(bank, &curve.Line)
			k.passes[curve.Step][0] = len(bank.Mirrors) == 0 && curve.Line.Slope != 0
		}
	}
	for _, s := range k.program.Outputs {
		k.readers[s]++
	}
}

// argumentReaders counts the rows of a bank that read its argument.
func argumentReaders(bank *circuit.Bank) int {
	if len(bank.Mirrors) > 0 {
		return 1 + min(len(bank.Mirrors), 2)
	}
	readers := len(bank.Knots)
	for _, node := range bank.Nodes {
		switch {
		case node.Line.Slope == 0:
		case node.Square == nil || node.Square.Kept:
			readers++
		default:
			readers += min(len(node.Square.Levels), 3) + 1 // the first folds, and the result
		}
	}
	return readers
}

func (k *keeping) rows() []int {
	rows := make([]int, len(k.readers))
	for s := len(rows) - 1; s >= 0; s-- {
		rows[s] = min(rows[s]+k.readers[s], countCeiling)
		passed := rows[s]
		if k.cert.Steps[s].Kept {
			passed = 1
		}
		for j, arg := range k.program.Steps[s].Args {
			if k.passes[s][j] {
				rows[arg] += passed
			}
		}
	}
	return rows
}

// maxInlineTerms keeps a long chain of sums from being written out at every link, in quadratic time.
const maxInlineTerms = 2000

func (k *keeping) decide(rows []int) {
	terms := make([]int, len(rows))
	for s, step := range k.program.Steps {
		terms[s] = k.ownTerms[s]
		for j, arg := range step.Args {
			if k.passes[s][j] {
				terms[s] += terms[arg]
			}
		}
		terms[s] = min(terms[s], countCeiling)
		kept := terms[s]*rows[s] > terms[s]+1+rows[s] || (terms[s] > maxInlineTerms && k.readers[s] == 0)
		if k.cert.Steps[s].Kept = kept; kept {
			terms[s] = 1
		}
	}
}
