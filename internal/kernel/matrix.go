package kernel

// columnStep divides the stride of every matrix.
const columnStep = 16

// Matrix is a dense float32 matrix, for training. Its rows are padded with zeros to whole vectors.
type Matrix struct {
	Rows, Columns int
	stride        int
	data          []float32
}

// NewMatrix returns a matrix of zeros, with at least one row and column.
func NewMatrix(rows, columns int) Matrix {
	stride := (columns + columnStep - 1) / columnStep * columnStep
	return Matrix{rows, columns, stride, aligned[float32](rows * stride)}
}

// Row returns the entries of one row.
func (m Matrix) Row(i int) []float32 { return m.data[i*m.stride:][:m.Columns] }

// Slice returns the rows from ≤ i < to, which share their memory with m.
func (m Matrix) Slice(from, to int) Matrix {
	return Matrix{to - from, m.Columns, m.stride, m.data[from*m.stride : to*m.stride]}
}

// Entries returns all rows, with their padding, which must stay zero.
func (m Matrix) Entries() []float32 { return m.data }

// Transpose sets m to the transpose of a.
func (m Matrix) Transpose(a Matrix) {
	for i := range a.Rows {
		for j, v := range a.Row(i) {
			m.data[j*m.stride+i] = v
		}
	}
}

// Factor is the left factor of a product: a matrix, or its transpose.
type Factor struct {
	rows, depth     int
	rowStep, column int
	data            []float32
}

// Plain is m as a left factor.
func (m Matrix) Plain() Factor { return Factor{m.Rows, m.Columns, m.stride, 1, m.data} }

// T is the transpose of m as a left factor.
func (m Matrix) T() Factor { return Factor{m.Columns, m.Rows, 1, m.stride, m.data} }

// Multiply sets m to a·b. Neither may share memory with m.
func (m Matrix) Multiply(a Factor, b Matrix) {
	clear(m.data)
	m.MultiplyAdd(a, b, m)
}

// MultiplyAdd sets m to start + a·b, where start is m itself, another matrix of
// its shape, or one row for all rows. Each entry takes its terms in order, by fused multiply-adds.
func (m Matrix) MultiplyAdd(a Factor, b, start Matrix) {
	// Assembly checks no bounds, so check here.
	if a.rows != m.Rows || a.depth != b.Rows || b.Columns != m.Columns || start.Columns != m.Columns || start.Rows != m.Rows && start.Rows != 1 {
		panic("kernel: the shapes of a product do not match")
	}
	startStride, column := start.stride*min(start.Rows-1, 1), 0
	for _, p := range available[0].dense.panels {
		for ; column+p.columns <= m.stride; column += p.columns {
			p.multiply(m.data[column:], start.data[column:], a.data, b.data[column:], m.Rows, a.depth, m.stride, startStride, a.rowStep, a.column)
		}
	}
}

// Gate sets m to a where z is above zero, and to 0 elsewhere.
func (m Matrix) Gate(a, z Matrix) { available[0].dense.gate(m.data, m.alike(a), m.alike(z)) }

// AddGated adds a to m where z is above zero.
func (m Matrix) AddGated(a, z Matrix) { available[0].dense.addGated(m.data, m.alike(a), m.alike(z)) }

// AddNearZero adds a·b·hat(z) to m, entry by entry. The hat is the triangle of
// area 1 about z = 0 that has the given height.
func (m Matrix) AddNearZero(a, b, z, height Matrix) {
	available[0].dense.addNearZero(m.data, m.alike(a), m.alike(b), m.alike(z), m.alike(height))
}

func (m Matrix) alike(a Matrix) []float32 {
	if a.Rows != m.Rows || a.Columns != m.Columns {
		panic("kernel: the shapes of two matrices differ")
	}
	return a.data
}
