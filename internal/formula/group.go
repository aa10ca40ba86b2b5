package formula

import (
	"github.com/sobolev/sobolev/internal/interval"
	"github.com/sobolev/sobolev/internal/series"
)

// identity has no name, so no formula can call it and it prints as a pair of parentheses.
var identity = &Function{
	value:      func(x float64) float64 { return x },
	derivative: func(_, _ float64) float64 { return 1 },
	enclose:    func(x interval.Interval) interval.Interval { return x },
	expand:     series.Variable,
}

// Group returns a node equal to id that the sums and products which use it do not take apart.
func (g *Graph) Group(id ID) ID {
	if n := g.nodes[id]; n.Op != Product && len(n.Terms) == 0 {
		return id
	}
	return g.intern(Node{Op: Call, Function: identity, Args: []ID{id}})
}

// IsGroup reports whether Group made the node.
func (n *Node) IsGroup() bool { return n.Function == identity }
