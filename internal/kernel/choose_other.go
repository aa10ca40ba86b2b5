//go:build !amd64 || noasm

package kernel

func assembly() []instructionSet { return nil }
