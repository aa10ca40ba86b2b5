package verify

import (
	"math"
	"math/big"
	"slices"
)

// field is the arithmetic of a linear program. No method changes a number in place.
type field[T any] interface {
	of(v float64) T
	sign(a T) int
	less(a, b T) bool
	quotient(a, b T) T
	// subtract takes c·y from x.
	subtract(x []T, c T, y []T)
}

// deepest solves max t subject to row[0] + Σ row[1+i]·u[i] ≥ t for every row,
// and 0 ≤ u[i] ≤ 1, by the simplex method with Bland's rule. It returns t, u and
// each row's multiplier. After maxPivots it gives up, and solved is false.
func deepest[T any](f field[T], rows [][]T, maxPivots int) (t T, u, multipliers []T, solved bool) {
	tab := newTableau(f, rows)
	for ; maxPivots > 0 && !solved; maxPivots-- {
		solved = !tab.improve()
	}
	n, zero := len(rows[0])-1, []T{f.of(0)}
	u, multipliers = slices.Repeat(zero, n), slices.Repeat(zero, len(rows))
	for i, variable := range tab.basic {
		if 0 < variable && variable <= n {
			u[variable-1] = tab.rows[i][n+1]
		}
	}
	goal := tab.rows[len(tab.basic)]
	for j, variable := range tab.free {
		if k := variable - n - 1; 0 <= k && k < len(rows) {
			multipliers[k] = goal[j]
		}
	}
	return goal[n+1], u, multipliers, solved
}

// tableau says basic[i] + Σ rows[i][j]·free[j] = the last entry of rows[i], and
// its last row says the same of t. The variables are t less its value at u = 0,
// then u, then the slacks.
type tableau[T any] struct {
	f           field[T]
	rows        [][]T
	basic, free []int
}

func newTableau[T any](f field[T], rows [][]T) *tableau[T] {
	m, n, one := len(rows), len(rows[0])-1, f.of(1)
	tab := &tableau[T]{f, slices.Collect(slices.Chunk(slices.Repeat([]T{f.of(0)}, (m+n+1)*(n+2)), n+2)), make([]int, m+n), make([]int, n+1)}
	start := rows[0][:1]
	for _, row := range rows {
		if f.less(row[0], start[0]) {
			start = row[:1]
		}
	}
	for k, row := range rows {
		r := tab.rows[k]
		r[0], r[n+1] = one, row[0]
		f.subtract(r[1:n+1], one, row[1:])
		f.subtract(r[n+1:], one, start)
	}
	for i, r := range tab.rows[m : m+n] {
		r[1+i], r[n+1] = one, one
	}
	tab.rows[m+n][0], tab.rows[m+n][n+1] = f.of(-1), start[0]
	for j := range tab.free {
		tab.free[j] = j
	}
	for i := range tab.basic {
		tab.basic[i] = n + 1 + i
	}
	return tab
}

// improve makes one pivot, and reports whether there was one to make.
func (tab *tableau[T]) improve() bool {
	f, column, row := tab.f, -1, -1
	for j, variable := range tab.free {
		if f.sign(tab.rows[len(tab.basic)][j]) < 0 && (column < 0 || variable < tab.free[column]) {
			column = j
		}
	}
	if column < 0 {
		return false
	}
	var least T
	for i, variable := range tab.basic {
		if r := tab.rows[i]; f.sign(r[column]) > 0 {
			ratio := f.quotient(r[len(r)-1], r[column])
			if row < 0 || f.less(ratio, least) || !f.less(least, ratio) && variable < tab.basic[row] {
				row, least = i, ratio
			}
		}
	}
	if row >= 0 {
		tab.pivot(row, column)
	}
	return row >= 0
}

func (tab *tableau[T]) pivot(row, column int) {
	f, chosen := tab.f, tab.rows[row]
	pivot := chosen[column]
	chosen[column] = f.of(1)
	for j := range chosen {
		chosen[j] = f.quotient(chosen[j], pivot)
	}
	for i, r := range tab.rows {
		if i != row {
			c := r[column]
			r[column] = f.of(0)
			f.subtract(r, c, chosen)
		}
	}
	tab.basic[row], tab.free[column] = tab.free[column], tab.basic[row]
}

// rounded is float64 arithmetic, for rows of about unit size. Its results are only hints.
type rounded struct{}

func (rounded) of(v float64) float64          { return v }
func (rounded) less(a, b float64) bool        { return a < b }
func (rounded) quotient(a, b float64) float64 { return a / b }

func (rounded) sign(a float64) int {
	if math.Abs(a) > 1e-13 {
		return int(math.Copysign(1, a))
	}
	return 0
}

func (rounded) subtract(x []float64, c float64, y []float64) { addScaled(x, -c, y) }

// rational is exact arithmetic.
type rational struct{}

func (rational) of(v float64) *big.Rat           { return new(big.Rat).SetFloat64(v) }
func (rational) sign(a *big.Rat) int             { return a.Sign() }
func (rational) less(a, b *big.Rat) bool         { return a.Cmp(b) < 0 }
func (rational) quotient(a, b *big.Rat) *big.Rat { return new(big.Rat).Quo(a, b) }

func (rational) subtract(x []*big.Rat, c *big.Rat, y []*big.Rat) {
	for i, v := range y {
		if v.Sign() != 0 && c.Sign() != 0 {
			product := new(big.Rat).Mul(c, v)
			x[i] = product.Sub(x[i], product)
		}
	}
}
