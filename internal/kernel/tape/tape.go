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

	// TermsShift is the position of the number of terms.
	TermsShift = iota
)

const (
	// TileRows is the number of rows in a tile.
	TileRows = 4
	// FollowTerms is the most terms whose weights fit in registers beside a block.
	FollowTerms = 4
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
