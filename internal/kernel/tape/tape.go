// Package tape defines the instruction format that the kernels interpret. The
// compiler, the Go kernel and the assembly generator all take it from here.
//
// A tape is a stream of 32-bit code words and a stream of constants. One step
// computes one row, or TileRows rows that have the same sources:
//
//	code:      header, then (target slot, gate) for each row, then a source slot for each term
//	constants: a bias for each row, then for each term a weight for each row,
//	           then if the step feeds, a weight for each row
//
// A row starts from its bias and takes its terms in order, each by one fused
// multiply-add. A slot holds one value for each point of a block, and a gate
// holds whether one ReLU is on at each point. A target may be one of the sources.
//
// One slot at a time can be held as the running sum, which a kernel with enough
// registers keeps in them. The steps that hold and release it are just a header
// and the slot. No other step names the slot in between, and a tape ends with
// nothing held.
//
// A fold step passes the result of the step before, a single row, through a chain of links:
//
//	code:      header, a word for each link, target slot
//	constants: the numbers h, w, v and k for each link, then a weight if the step feeds
//
// The chain has a value u, at first that row, and a sum s, at first 0:
//
//	hinge:    s += v·u, a = ReLU(u − h), s += w·a, u −= 2a
//	keep:     u = ReLU(u − h)
//	pair:     s += v·u, m = min(u, h), a = u − m, s += w·a, u = m − a, u = min(u, 2k − u)
//	the last: the result is s + w·ReLU(u − h)
//
// A link's gate holds whether u > h, and the gate after a pair's whether u > k. Replay
// gives the derivative of each line. An unfold step is the transpose of that. It lists
// the links backwards, starts with the row in s, and its result is u.
package tape

// The header holds these flags, and above them the number of terms.
const (
	// Tile marks a step of TileRows rows.
	Tile = 1 << iota
	// Resume starts each row from the partial sum in its target, not from its bias.
	Resume
	// Activate passes the result through the ReLU, as the Mode says.
	Activate
	// Follow promises that the last source is the result of the step before, which
	// is still in registers. Both are single rows, and this one does not resume
	// and has at most FollowTerms terms.
	Follow
	// Feed adds the results, row by row and each times its weight, to the running sum.
	Feed
	// Discard leaves the targets as they were.
	Discard
	// Hold marks the step that makes a slot the running sum.
	Hold
	// Release marks the step that ends this.
	Release
	// Fold marks a fold step. Of the other flags, it can have Feed and Discard.
	Fold
	// Unfold marks an unfold step, likewise. It replays the gates, whatever the Mode.
	Unfold

	// TermsShift is the position of the number of terms.
	TermsShift = iota
)

// The word of a link holds these flags, and above them its gate. It has at most one of the
// first four, and with none it is a hinge that leaves out v·u, as is a chain's last link.
const (
	// Pair marks a link that folds twice.
	Pair = 1 << iota
	// Keep marks a link whose ReLU replaces u.
	Keep
	// Full marks a hinge that adds both its terms to s.
	Full
	// Silent marks a hinge that adds neither.
	Silent
	// Final marks the link that is listed last.
	Final

	// GateShift is the position of the gate.
	GateShift = iota
)

const (
	// TileRows is the number of rows in a tile.
	TileRows = 4
	// FollowTerms is the most terms whose weights fit in registers beside a block.
	FollowTerms = 4
)

// The places of a link's constants.
const (
	H = iota
	W
	V
	K
	LinkConstants // their number
)

// Mode says what an activation does.
type Mode int

const (
	// Rectify replaces negative values by zero. NaN passes.
	Rectify Mode = iota
	// Record rectifies, and notes in the gate which values were above zero.
	Record
	// Replay replaces values by zero wherever the gate recorded none above zero.
	Replay
)
