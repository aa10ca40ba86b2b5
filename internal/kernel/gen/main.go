// Command gen writes the assembly kernels. Run it with go generate in the parent package.
package main

import "github.com/mmcloughlin/avo/build"

func main() {
	build.ConstraintExpr("!noasm")
	doubles, singles := newDoubles(), newSingles()
	eight := newAVX2(singles)
	for _, half := range []*avx2{newAVX2(doubles), eight} {
		numbers := half.arithmetic
		for _, k := range []interpreter{
			{name: "runAVX512", vectors: avx512{numbers}, width: 8, tileWidth: 4, sumRegister: 24},
			{name: "runAVX2", vectors: half, width: 8, tileWidth: 3},
			{name: "runAVX2Narrow", vectors: half, width: 1, tileWidth: 1, sumRegister: 15},
		} {
			k.name += numbers.suffix
			k.generate()
		}
	}
	for _, k := range []product{
		{name: "multiplyAVX512", vectors: avx512{singles}, width: 4},
		{name: "multiplyAVX512Narrow", vectors: avx512{singles}, width: 2},
		{name: "multiplyAVX2", vectors: eight, width: 2},
	} {
		k.generate()
	}
	generateEntrywise()
	generateBox()
	generateTranspose()
	build.Generate()
}
