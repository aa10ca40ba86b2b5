package kernel

//go:generate go -C gen run . -out ../run_amd64.s -stubs ../run_amd64.go -pkg kernel
//go:generate go -C gen run ./neon -out ../run_arm64.s -stubs ../run_arm64.go

// A kernel interprets a tape over blocks of one size.
type kernel[T Float] struct {
	name   string
	points int // in a block
	// run takes a tape.Mode. The layout of a gate's bits is the kernel's own.
	run func(code []uint32, constants, slots []T, gates []uint64, mode int)
	// transpose, if not nil, loads a full block of points with two inputs or more.
	transpose func(to []T, from []float64, rows, columns int)
}

// gateWords is the size of one gate, for blocks of so many points.
func gateWords(points int) int { return (points + 63) / 64 }

// kernelPair is a kernel for batches and one for a few points.
type kernelPair[T Float] struct{ wide, narrow *kernel[T] }

// instructionSet holds all the kernels that one kind of processor runs.
type instructionSet struct {
	doubles kernelPair[float64]
	singles kernelPair[float32]
	dense   denseKernels
	// anyOutside takes an x whose length is a positive multiple of boxStep.
	anyOutside func(x, lo, hi []float64) bool
}

// available lists the sets for this processor, the fastest first.
var available = append(assembly(), instructionSet{
	doubles:    kernelPair[float64]{portable[float64](32), portable[float64](1)},
	singles:    kernelPair[float32]{portable[float32](32), portable[float32](1)},
	dense:      portableDense,
	anyOutside: anyOutsidePortable,
})

func pairOf[T Float](set *instructionSet) *kernelPair[T] {
	pair, ok := any(&set.doubles).(*kernelPair[T])
	if !ok {
		pair, _ = any(&set.singles).(*kernelPair[T])
	}
	return pair
}
