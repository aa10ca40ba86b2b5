package compile

import (
	"slices"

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
	style   *gadget.Style
	// By step: the neurons that its own gadget adds to its form, and the rows of other gadgets that read it.
	ownTerms, readers []int
	// passes tells for each argument whether its form is part of the step's.
	passes [][]bool
	linear bool // whether the program has no gadget whose rounding matters
}

const (
	keepingSweeps = 3
	countCeiling  = 1 << 20 // counts of paths could overflow
)

// chooseKept sets Kept in the certificate, and returns about how many weights read the steps.
func chooseKept(p *program.Program, cert *circuit.Certificate, style *gadget.Style) (weights int) {
	k := &keeping{program: p, cert: cert, style: style, ownTerms: make([]int, len(p.Steps)), readers: make([]int, len(p.Steps)), passes: make([][]bool, len(p.Steps))}
	k.linear = !slices.ContainsFunc(p.Steps, func(s program.Step) bool { return !s.Exact })
	k.count()
	for s := range cert.Steps {
		cert.Steps[s].Kept = !style.Flat
	}
	for range keepingSweeps {
		weights = k.decide(k.rows())
	}
	return weights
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
			for j, square := range k.cert.Steps[s].Product {
				k.ownTerms[s] += gadget.ResultTerms(&square)
				k.readers[step.Args[0]] += squareReaders(&square)
				k.readers[step.Args[1]] += squareReaders(&square)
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
		if node.Line.Slope != 0 {
			readers += squareReaders(node.Square)
		}
	}
	return readers
}

// squareReaders counts the rows that read the argument of a square, or of a kept node if there is none.
func squareReaders(square *circuit.Square) int {
	if square == nil || square.Kept {
		return 1
	}
	readers := 1 // the result
	for _, level := range square.Levels {
		if readers += level.Ways - 1; level.Keep != circuit.Unkept {
			return readers + 1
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

func (k *keeping) decide(rows []int) (weights int) {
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
		if step.Kind == program.Input && rows[s] > 0 && !k.linear {
			kept = k.style.KeepsInput(k.program.Box[s])
		}
		if k.cert.Steps[s].Kept = kept && !k.style.Flat; k.cert.Steps[s].Kept {
			terms[s] = 1
		}
		weights += terms[s] * k.readers[s]
	}
	return weights
}
