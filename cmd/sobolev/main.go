// Command sobolev compiles formulas into ReLU networks with proved error bounds, and runs them.
package main

import (
	"os"

	"github.com/sobolev/sobolev/internal/cli"
)

func main() { os.Exit(cli.Main()) }
