// Command gen writes the assembly kernels. Run it with go generate in the parent package.
package main

import "github.com/mmcloughlin/avo/build"

func main() {
	build.ConstraintExpr("!noasm")
	four := newAVX2()
	for _, k := range []interpreter{
		{name: "runAVX512", vectors: avx512{}, width: 8, tileWidth: 4, sumRegister: 24},
		{name: "runAVX2", vectors: four, width: 8, tileWidth: 2},
		{name: "runAVX2Narrow", vectors: four, width: 1, tileWidth: 1, sumRegister: 15},
	} {
		k.generate()
	}
	build.Generate()
}
