//go:build !amd64 || noasm

package kernel

func assembly() []kernelPair { return nil }
