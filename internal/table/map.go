package table

import (
	"context"
	"errors"
	"io"
	"math/bits"
	"runtime"
	"sync"
)

// blockValues is how many numbers a block holds, read and written. It keeps a worker within its cache.
const blockValues = 32 << 10

// Job computes one row of results from each row of a table.
type Job struct {
	Columns []string // of the results
	MaxRows int      // in a block, so that costly rows are shared out and can be interrupted
	// Admit checks rows, and may adjust them. With an error it returns the index of the first bad value.
	Admit func(x []float64) (int, error)
	// NewWorker returns a function that fills y from x, both row by row, for one goroutine.
	NewWorker func() func(x, y []float64)
}

// Map runs job on every row and writes the results in order, in memory that does not grow with the table.
// It returns the count of rows, or the error that comes first in the table.
func (r *Reader) Map(ctx context.Context, out Output, job Job) (int64, error) {
	if out.Format == NPY && out.At == nil && r.rows < 0 {
		return r.mapThroughSpool(ctx, out.Writer, job)
	}
	if r.rowsUnchecked {
		out.Reserve = nil // a damaged header must not fill the disk
	}
	return r.run(ctx, newSink(out, job.Columns, r.rows), job, out.Format != NPY || out.At == nil || r.rows < 0)
}

func (r *Reader) run(ctx context.Context, results sink, job Job, ordered bool) (int64, error) {
	p := &pipeline{Reader: r, job: job, sink: results, ordered: ordered}
	// A power of two fills every lane of a vectorised job.
	fitting := 1 << bits.Len(uint(blockValues/2/(len(r.layout.columns)+len(job.Columns))))
	p.blockRows = min(job.MaxRows, fitting)
	p.turnPassed.L = &p.state
	workers := runtime.GOMAXPROCS(0)
	if p.ordered {
		workers += (workers + 1) / 2 // these run while others wait for their turn
	}
	var group sync.WaitGroup
	for range workers - 1 {
		group.Go(func() { p.work(ctx) })
	}
	p.work(ctx)
	group.Wait()
	if p.failure != nil {
		return 0, p.failure
	}
	rows := max(r.rows, p.rowsDone)
	return rows, p.sink.finish(rows)
}

// mapThroughSpool serves a .npy stream, whose header needs the count of rows before any of them.
func (r *Reader) mapThroughSpool(ctx context.Context, w io.Writer, job Job) (int64, error) {
	file, err := newSpool()
	if err != nil {
		return 0, err
	}
	defer file.discard()
	rows, err := r.Map(ctx, Output{Format: NPY, At: file}, job)
	if err == nil {
		_, err = io.Copy(w, file)
	}
	return rows, err
}

// pipeline is the state that workers share. Each claims a block, with a ticket
// that gives its place, computes it, and writes it when its turn comes.
type pipeline struct {
	*Reader
	job       Job
	sink      sink
	ordered   bool // false if a block knows its place in the output from the start
	blockRows int

	input   sync.Mutex // guards the source and these two
	tickets int
	drained bool

	state      sync.Mutex // guards these
	turnPassed sync.Cond
	turn       int
	failure    error
	failedAt   int // a ticket

	rowsDone int64 // this and marks belong to whoever has the turn
	marks    decimalMarks
}

func (p *pipeline) work(ctx context.Context) {
	var b block
	var results []float64
	var scratch []byte
	compute := p.job.NewWorker()
	for !p.failed() {
		ticket, err := p.claim(ctx, &b)
		if errors.Is(err, io.EOF) {
			return
		}
		var encoded []byte
		if err == nil {
			err = p.decode(&b)
			results = resize(results, b.rows*len(p.job.Columns))
			compute(b.values, results)
			encoded = p.sink.encode(results, &scratch)
		}
		if p.ordered {
			p.deliverInTurn(ticket, &b, encoded, err)
		} else {
			p.deliver(ticket, &b, encoded, err)
		}
	}
}

func (p *pipeline) claim(ctx context.Context, b *block) (ticket int, err error) {
	p.input.Lock()
	defer p.input.Unlock()
	if p.drained {
		return 0, io.EOF
	}
	b.rows, b.marks = 0, decimalMarks{}
	if err = ctx.Err(); err == nil {
		err = p.source.claim(b, p.blockRows)
	}
	p.drained = err != nil
	p.tickets++
	return p.tickets - 1, err
}

// decode leaves in b the rows before the first that is malformed or not admitted.
func (p *pipeline) decode(b *block) error {
	malformed := p.source.decode(b)
	bad, err := p.job.Admit(b.values)
	if err == nil {
		return malformed
	}
	columns := p.layout.columns
	b.rows = bad / len(columns)
	b.values = b.values[:b.rows*len(columns)]
	return &rowError{b.rows, columns[bad%len(columns)], err}
}

func (p *pipeline) deliverInTurn(ticket int, b *block, encoded []byte, fault error) {
	p.state.Lock()
	for p.turn != ticket {
		p.turnPassed.Wait()
	}
	p.state.Unlock()
	if !p.failed() {
		b.firstRow = p.rowsDone
		p.rowsDone += int64(b.rows)
		if err := p.marks.merge(b.marks, p.layout.separator); err != nil {
			encoded, fault = nil, err
		}
		p.deliver(ticket, b, encoded, fault)
	}
	p.state.Lock()
	p.turn++
	p.state.Unlock()
	p.turnPassed.Broadcast()
}

// deliver writes the good rows of a block, and then records its fault if it has one.
func (p *pipeline) deliver(ticket int, b *block, encoded []byte, fault error) {
	var err error
	if len(encoded) > 0 {
		err = p.sink.write(b.firstRow, encoded)
	}
	if err == nil && fault != nil {
		err = p.explain(fault, b)
	}
	if err == nil {
		return
	}
	p.state.Lock()
	if p.failure == nil || ticket < p.failedAt {
		p.failure, p.failedAt = err, ticket
	}
	p.state.Unlock()
	p.stop()
}

func (p *pipeline) failed() bool {
	p.state.Lock()
	defer p.state.Unlock()
	return p.failure != nil
}
