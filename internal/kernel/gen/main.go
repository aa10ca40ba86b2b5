// Command gen writes the assembly kernels. Run it with go generate in the parent package.
package main

import "github.com/mmcloughlin/avo/build"

func main() {
	build.ConstraintExpr("!noasm")
	for _, numbers := range []arithmetic{doubles, singles} {
		half := newAVX2(numbers)
		for _, k := range []interpreter{
			{name: "runAVX512", vectors: avx512{numbers}, width: 8, tileWidth: 4, sumRegister: 24},
			{name: "runAVX2", vectors: half, width: 8, tileWidth: 2},
			{name: "runAVX2Narrow", vectors: half, width: 1, tileWidth: 1, sumRegister: 15},
		} {
			k.name += numbers.suffix
			k.generate()
		}
	}
	build.Generate()
}
