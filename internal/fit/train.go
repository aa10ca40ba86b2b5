package fit

import (
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// The highest ranks, between two inputs and among more. Past them a network is too large anyway.
const (
	maxPlaneRank = 128
	maxRank      = 40
)

// train is a tensor train of Chebyshev series: a product of matrices of polynomials, one matrix for each input.
// Every core but the first has orthonormal rows.
type train struct {
	order []int // the input of each core
	cores []core
}

type core struct {
	// numbers is indexed by the row, the function and the column.
	numbers *mat.Dense
	// functions has an orthonormal column of Chebyshev coefficients for each.
	functions *mat.Dense
	// weights holds the norm of what multiplies each row, in the whole train.
	weights []float64
}

func rankLimit(inputs int) int {
	if inputs <= 2 {
		return maxPlaneRank
	}
	return maxRank
}

// trainOfProducts compresses a sum of weighted products. Each matrix in series has a column for each product.
// It finds ranges from random sketches of the whole sum, since the terms cancel and mean nothing one by one.
func trainOfProducts(weights []float64, series []*mat.Dense, order []int) (*train, error) {
	random, rank := seeded(), rankLimit(len(order))
	sketches := make([]*mat.Dense, len(series))
	for k, s := range series {
		sketches[k] = times(s.T(), randomSigns(random, maxTerms, 2*rank))
	}
	t := &train{order: order}
	left := reshape(weights, 1) // what the cores so far leave of each product
	for k, s := range series {
		others := hadamard(len(weights), 2*rank, append(sketches[:k:k], sketches[k+1:]...))
		others.Apply(func(term, _ int, v float64) float64 { return v * weights[term] }, others)
		functions, _, err := leadingColumns(times(s, others), negligible, max(rank, 64))
		if err != nil {
			return nil, err
		}
		terms := rowProducts(left, times(functions.T(), s))
		right := hadamard(len(weights), rank, sketches[k+1:])
		numbers := times(terms, right)
		if k == len(series)-1 {
			numbers = mat.DenseCopyOf(numbers.ColView(0))
		} else if numbers, _, err = leadingColumns(numbers, negligible, rank); err != nil {
			return nil, err
		}
		t.cores = append(t.cores, core{numbers: reshape(entries(numbers), height(left)), functions: functions})
		left = times(numbers.T(), terms)
	}
	return t, t.weigh()
}

// hadamard multiplies the first columns of the matrices, entry by entry.
func hadamard(rows, columns int, matrices []*mat.Dense) *mat.Dense {
	product := reshape(slices.Repeat([]float64{1}, rows*columns), rows)
	for _, m := range matrices {
		product.MulElem(product, m.Slice(0, rows, 0, columns))
	}
	return product
}

// rowProducts multiplies each row of a by each row of b.
func rowProducts(a, b *mat.Dense) *mat.Dense {
	products := mat.NewDense(height(a)*height(b), width(a), nil)
	for i := range height(products) {
		floats.MulTo(products.RawRowView(i), a.RawRowView(i/height(b)), b.RawRowView(i%height(b)))
	}
	return products
}

// trainOfTensor compresses a tensor of coefficients. Each matrix in series has a column for each index on its axis.
func trainOfTensor(tensor []float64, series []*mat.Dense, order []int) (*train, error) {
	functions, projections := make([]*mat.Dense, len(series)), make([]mat.Matrix, len(series))
	sizes := make([]int, len(series))
	for axis, s := range series {
		var err error
		if functions[axis], _, err = leadingColumns(s, 0, maxTerms); err != nil {
			return nil, err
		}
		projections[axis], sizes[axis] = times(functions[axis].T(), s), width(functions[axis])
	}
	random, rank := seeded(), rankLimit(len(order))
	t := &train{order: order}
	rest := reshape(permute(transform(tensor, projections), sizes, order), 1)
	for k, axis := range order {
		rows := height(rest)
		numbers := reshape(entries(rest), rows*sizes[axis])
		if unfolded := numbers; k < len(order)-1 {
			if width(numbers) > 2*rank {
				numbers = times(numbers, randomSigns(random, width(numbers), 2*rank))
			}
			var err error
			if numbers, _, err = leadingColumns(numbers, negligible, rank); err != nil {
				return nil, err
			}
			rest = times(numbers.T(), unfolded)
		}
		t.cores = append(t.cores, core{numbers: reshape(entries(numbers), rows), functions: functions[axis]})
	}
	return t, t.weigh()
}

// permute puts the axes of a tensor into the given order.
func permute(tensor []float64, sizes, order []int) []float64 {
	strides := make([]int, len(sizes))
	for axis, stride := len(sizes)-1, 1; axis >= 0; axis-- {
		strides[axis], stride = stride, stride*sizes[axis]
	}
	permuted := make([]float64, len(tensor))
	for to := range permuted {
		from, rest := 0, to
		for _, axis := range slices.Backward(order) {
			from, rest = from+rest%sizes[axis]*strides[axis], rest/sizes[axis]
		}
		permuted[to] = tensor[from]
	}
	return permuted
}

// weigh turns a train whose cores have orthonormal columns, but for the last, into one whose
// rows are singular vectors. An entry then matters by its size times the weight of its row.
func (t *train) weigh() error {
	for k := len(t.cores) - 1; k > 0; k-- {
		c, before := &t.cores[k], &t.cores[k-1]
		rows, weights, err := leadingColumns(c.numbers.T(), negligible, height(c.numbers))
		if err != nil {
			return err
		}
		tall := reshape(entries(before.numbers), height(before.numbers)*width(before.functions))
		before.numbers = reshape(entries(times(tall, times(c.numbers, rows))), height(before.numbers))
		c.numbers, c.weights = mat.DenseCopyOf(rows.T()), weights
	}
	t.cores[0].weights = []float64{1}
	return nil
}
