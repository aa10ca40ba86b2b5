package linalg

import "sync"

// Matrix is a view of numbers. One that is written to must not be transposed.
type Matrix struct {
	Rows, Columns int
	down, across  int // the steps between rows and between columns
	data          []float64
}

// New returns a matrix of zeros.
func New(rows, columns int) Matrix {
	return View(make([]float64, rows*columns), rows, columns, columns)
}

// View returns the matrix whose rows start every stride entries of data.
func View(data []float64, rows, columns, stride int) Matrix {
	return Matrix{rows, columns, stride, 1, data}
}

// T returns the transpose, which shares m's memory.
func (m Matrix) T() Matrix { return Matrix{m.Columns, m.Rows, m.across, m.down, m.data} }

// At returns one entry.
func (m Matrix) At(i, j int) float64 { return m.data[i*m.down+j*m.across] }

// Row returns the entries of one row, of a matrix that is not transposed.
func (m Matrix) Row(i int) []float64 { return m.data[i*m.down:][:m.Columns] }

// Part returns so many rows and columns from the entry (i, j) on, which share m's memory.
func (m Matrix) Part(i, j, rows, columns int) Matrix {
	return Matrix{rows, columns, m.down, m.across, m.data[i*m.down+j*m.across:]}
}

// The right factor is copied in blocks of this size, which stay in the second-level cache.
const blockDepth, blockColumns = 192, 256

type packed struct {
	left  [blockDepth * tileRows]float64
	right [blockDepth * blockColumns]float64
}

var buffers = sync.Pool{New: func() any { return new(packed) }}

// AddProduct adds scale·a·b to m, which shares no entry with them.
func (m Matrix) AddProduct(scale float64, a, b Matrix) { m.addProduct(scale, a, b, false) }

// AddGram adds scale·aᵀ·a to the upper triangle of m. Entries below the diagonal may change too.
func (m Matrix) AddGram(scale float64, a Matrix) { m.addProduct(scale, a.T(), a, true) }

func (m Matrix) addProduct(scale float64, a, b Matrix, upper bool) {
	if a.Rows != m.Rows || a.Columns != b.Rows || b.Columns != m.Columns || m.across != 1 {
		panic("linalg: the shapes of a product do not match")
	}
	buffer, _ := buffers.Get().(*packed)
	defer buffers.Put(buffer)
	for first := 0; first < m.Columns; first += blockColumns {
		end := min(first+blockColumns, m.Columns)
		for k := 0; k < b.Rows; k += blockDepth {
			depth := min(blockDepth, b.Rows-k)
			for j := first; j < end; j += tileColumns {
				b.Part(k, j, depth, min(tileColumns, end-j)).pack(buffer.right[(j-first)*depth:], tileColumns, scale)
			}
			for i := 0; i < m.Rows && (i < end || !upper); i += tileRows {
				rows := min(tileRows, m.Rows-i)
				a.Part(i, k, rows, depth).T().pack(buffer.left[:], tileRows, 1)
				for j := first; j < end; j += tileColumns {
					if j+tileColumns > i || !upper {
						m.Part(i, j, rows, min(tileColumns, end-j)).addTile(buffer.left[:], buffer.right[(j-first)*depth:], depth)
					}
				}
			}
		}
	}
}

// pack copies scale·m row by row, padded with zeros to a width.
func (m Matrix) pack(into []float64, width int, scale float64) {
	into = into[:m.Rows*width]
	if m.Columns < width {
		clear(into)
	}
	if m.across == 1 {
		for i := range m.Rows {
			to := into[i*width:][:m.Columns]
			for j, v := range m.data[i*m.down:][:len(to)] {
				to[j] = scale * v
			}
		}
		return
	}
	for j := range m.Columns {
		for i, v := range m.data[j*m.across:][:m.Rows] {
			into[i*width+j] = scale * v
		}
	}
}

// addTile adds a packed product to a tile, or to what an edge leaves of one.
func (m Matrix) addTile(a, b []float64, depth int) {
	if m.Rows == tileRows && m.Columns == tileColumns {
		addTile(m.data[:(tileRows-1)*m.down+tileColumns], m.down, a, b, depth)
		return
	}
	var whole [tileRows * tileColumns]float64
	addTile(whole[:], tileColumns, a, b, depth)
	for i := range m.Rows {
		for j, v := range whole[i*tileColumns:][:m.Columns] {
			m.data[i*m.down+j] += v
		}
	}
}
