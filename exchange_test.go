package sobolev_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/sobolev/sobolev"
)

func ExampleImport() {
	ctx := context.Background()
	model, err := sobolev.Import(ctx, "testdata/hat.nnet", sobolev.ImportOptions{})
	if err != nil {
		log.Fatal(err)
	}
	if model, err = model.WithBox(ctx, "t=0:1"); err != nil {
		log.Fatal(err)
	}
	report := model.Report()
	fmt.Println(report.Status, report.Inputs[0].Name, *report.Inputs[0].Range, report.Hidden)
	// Output: none t [0 1] 2
}

func ExampleModel_Export() {
	model, err := sobolev.Load("testdata/format1.relu")
	if err != nil {
		log.Fatal(err)
	}
	folder, err := os.MkdirTemp("", "export")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(folder) //nolint:errcheck // a temporary folder
	files, err := model.Export(context.Background(), sobolev.ExportOptions{Batch: 1}, filepath.Join(folder, "net.onnx"))
	for _, file := range files {
		fmt.Println(filepath.Base(file.Path))
	}
	fmt.Println(err)
	// Output:
	// net.onnx
	// net.onnx.bounds.json
	// <nil>
}
