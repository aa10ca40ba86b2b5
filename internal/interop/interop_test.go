//go:build interop

// Package interop_test uses each export in the tool that it is for.
// It needs bash, gcc, and a python with highspy,
// onnxruntime, safetensors and torch on the PATH. .ci/run installs that Python.
package interop_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/sobolev/sobolev/internal/cli"
	"github.com/sobolev/sobolev/internal/format/relufile"
	"github.com/sobolev/sobolev/internal/model"
	"github.com/sobolev/sobolev/internal/model/modeltest"
	"github.com/sobolev/sobolev/relu"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"sobolev": func() { os.Exit(cli.Main()) }})
}

func TestTools(t *testing.T) {
	checks, err := filepath.Abs("testdata")
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir:  "testdata",
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"random": writeRandom, "ladder": writeLadder},
		Setup: func(env *testscript.Env) error {
			env.Vars = append(env.Vars, "PYTHONPATH="+checks, "PYTHONDONTWRITEBYTECODE=1", "OMP_NUM_THREADS=1")
			return nil
		},
	})
}

// random COUNT writes so many irregular networks, as random0.relu and so on.
func writeRandom(ts *testscript.TestScript, _ bool, args []string) {
	count, err := strconv.Atoi(args[0])
	ts.Check(err)
	random := rand.New(rand.NewPCG(1, 2))
	for i := range count {
		store(ts, fmt.Sprintf("random%d.relu", i), modeltest.Random(random, 12))
	}
}

// ladder FILE writes a network that reads a long chain of values back in reverse, and so must hold them all.
func writeLadder(ts *testscript.TestScript, _ bool, args []string) {
	const rungs = 9000
	builder, top := relu.NewBuilder(1), 0
	for range rungs {
		top = builder.Hidden([]relu.Term{{Source: top, Weight: 1}}, -0.5/rungs)
	}
	for rung := rungs - 1; rung > 0; rung-- {
		top = builder.Hidden([]relu.Term{{Source: top, Weight: 1}, {Source: rung, Weight: 1.0 / rungs}}, 0)
	}
	builder.Output([]relu.Term{{Source: top, Weight: 1}}, 0)
	network, _ := builder.Finish()
	store(ts, args[0], modeltest.On(network, [2]float64{0, 1}))
}

func store(ts *testscript.TestScript, name string, m *model.Model) {
	var file bytes.Buffer
	ts.Check(relufile.Write(&file, m))
	ts.Check(os.WriteFile(ts.MkAbs(name), file.Bytes(), 0o644))
}
