//go:build !(amd64 || arm64) || noasm

package kernel

func assembly() []instructionSet { return nil }
