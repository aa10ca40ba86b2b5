package table

import (
	"bytes"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"golang.org/x/text/encoding/unicode"

	"github.com/sobolev/sobolev/internal/fuzztest"
)

func TestFilesAsPeopleSaveThem(t *testing.T) {
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("x\ty\r\n0.5\t-1\r\n2\t0.25\r\n")
	for _, content := range []string{
		"x,y\n0.5,-1\n2,0.25\n",
		"y,x\n-1,0.5\n0.25,2",
		"0.5,-1\n2,0.25\n",
		"  5e-1   -1.\n\t+2 \t.25 \n",
		"0.5\t-1\n2\t0.25\n",
		"x|y\n0.5|-1\n2|0.25\n",
		"\ufeffY , X\r\n-1 , 0.5\r\n0.25 , 2\r\n",
		"x,y\r0.5,-1\r2,0.25\r\x1a",
		utf16,
		"sep=;\nx;y\n0,5;-1\n2;0,250\n",
		"0,5;-1\n2;0,25\n",
		"0,5 -1\n2 0,25\n",
		"\"x\",\"y\"\n\"0,5\",\"-1\"\n\"2\",\"0,25\"\n",
		"Samples of x and y,,\nRun,5,\n,,\ny,x,\n-1,0.5,\n,,\n\n0.25,2,\n",
		"sep=,\nSample points,\n0.5,-1\n2,0.25\n",
		"My sample points\n\n0.5,-1\n2,0.25\n",
		"# it's \"quoted\nx,y\n0.5,-1 # first\n  # 3,4\n2,0.25\n",
		"# y x\n-1 0.5\n0.25 2\n",
		"# columns: y, x\n# by hand\n-1,0.5\n0.25,2\n",
		"# values of y and x\n0.5 -1\n2 0.25\n",
		",x,y\n0,0.5,-1\n1,2,0.25\n",
		",0,1\n0,0.5,-1\n1,2,0.25\n",
		"\"x\" \"y\"\n\"1\" 0.5 -1\n\"2\" 2 0.25\n",
		"note,x,y\n\"two\nlines, \"\"quoted\"\"\",0.5,-1\n5\" pipe # 2,2,0.25\n",
		"y (m, input), x [s], caf\xe9\n-1,0.5,\n0.25,2,\n",
		"y (m)  x (s)\n-1 0.5\n0.25 2\n",
		"X,x,y\n7,0.5,-1\n7,2,0.25\n",
		"x,y\n5.0D-01,−1\n2\u00a0,0.25\n",
	} {
		expectRows(t, content, xy, "0.5,-1\n2,0.25\n")
	}
	expectRows(t, "x,y\n", xy, "")
	expectRows(t, "x\n0,5\n\n1,125\n", Selection{Names: []string{"x"}}, "0.5\n1.125\n")
	expectRows(t, "Angle of attack\n3\n", Selection{Names: []string{"angle_of_attack"}}, "3\n")
}

func TestChosenColumns(t *testing.T) {
	choose := func(columns ...string) Selection { return Selection{Names: xy.Names, Columns: columns} }
	expectRows(t, "a,b,c\n1,2,3\n", choose("c", "A"), "3,1\n")
	expectRows(t, "a,b,c\n1,2,3\n", choose("c", "2"), "3,2\n")
	expectRows(t, "a,b,c\nMonday,2,3\nTuesday,4,5\n", choose("3", "2"), "3,2\n5,4\n")
	expectRows(t, ",0,1\n0,2,3\n", choose("3", "2"), "3,2\n")
	expectError(t, "1,2\n", choose("1", "3"), "no column 3")
	expectError(t, "1,2\n", choose("0", "1"), "no column 0")
	expectError(t, "1,2\n", choose("a", "b"), "no header to find a, b in")
	expectError(t, "1,2\n", choose("1"), "one column for each of x, y")
	expectError(t, "1,?\n1,2\n", choose("1", "2"), "row 1, column 2")
}

func TestBadAndAmbiguousText(t *testing.T) {
	for content, want := range map[string]string{
		"":                         "t: there are no rows",
		"# nothing\n\n":            "t: there are no rows",
		"x,y\n1,2\n\n3,abc\n":      `t, row 2 (line 4), column y: "abc" is not a number`,
		"x,y\nabc,2\n3,4\n":        "row 1 (line 2), column x",
		"x,y\nNA,NA\n":             "row 1 (line 2), column x",
		"1,abc\n3,4\n":             "t, row 1, column 2",
		"1,abc\n":                  "t, row 1, column 2",
		"y,x\n1,2\n99,4\n5,?\n":    "row 2 (line 3), column y: refused",
		"x,y\n1,2\n#N/A,4\n":       `"#N/A" is not a number`,
		"x,y\n1,\n":                "the cell is empty",
		"x,y,z\n1,2\n":             "has 2 cells where the table has 3",
		"x,y\n0,5,0,25\n":          "semicolons",
		"0,5,0,25\n":               "decimal commas",
		"1,2,3\n":                  "a row has 3 columns without names, where 2 are needed (x, y); choose",
		"y,z\n1,2\n":               `line 1, "y,z", has no column x`,
		"Title\nid,a,b\np,1,2\n":   `line 2, "id,a,b", has no column x, y`,
		"missing\n1,2\n":           "has no column x, y",
		"x,y,x\n1,2,3\n":           "columns 1 and 3 could both be x",
		"x\ty\n1,234\t2\n":         "may mark decimals or thousands",
		"x;y\n0,5;1\n1.234;2\n":    `row 2 (line 3), column x: "1.234" and "0,5" disagree`,
		"x,y\n0.5,\"1,234\"\n":     "disagree on the decimal mark",
		"x;y\n1.234,5;2\n":         "without thousands separators",
		"x,y,note\n1,2,\n3,4,\"\n": "line 3 opens a quote",
		"PK\x03\x04\x14\x00\x00":   "not a text table",
	} {
		expectError(t, content, xy, want)
	}
	expectError(t, "x\n1\n\"\"\n", Selection{Names: []string{"x"}}, "the cell is empty")
	expectError(t, "x,y\n1,2\n", Selection{Names: []string{"x", "X"}}, "column 1 could be x or X")
	expectError(t, strings.Repeat("1 ", maxRecordSize), xy, "past the limit of 4 MiB")
}

func TestPointBetweenSemicolons(t *testing.T) {
	expectError(t, "x;y\n980;2\n-1.250;3\n12.500;4\n", xy, `line 3: between semicolons the point in "-1.250" may group thousands, and no other number tells; write -1250 if it does, and -1.2500 if`)
	expectError(t, "day;x;y\n1.5.2020;1.250;3\n", xy, "may group thousands")
	expectError(t, "1.250;3\n0,5;1\n", xy, "disagree on the decimal mark")
	for _, sure := range []string{"0.125", "1.25", "1234.567", "1.2e3"} {
		rows := strings.Repeat("1.250;3\n", 50)
		v, _ := parseNumber([]byte(sure))
		expectRows(t, rows+"4;"+sure, xy, strings.Repeat("1.25,3\n", 50)+fmt.Sprintf("4,%v\n", v))
	}
	expectRows(t, "1.250,3\n", xy, "1.25,3\n")
}

func TestFirstLineThatCountsFromZero(t *testing.T) {
	x := Selection{Names: []string{"x"}}
	for _, content := range []string{"0,1\n0.5,2.0\n1.5,3e-05\n", "0\t1\n2\t3\n", "# saved\n0;1\n2;0,5\n3;1,0\n"} {
		expectError(t, content, xy, `"0,1", may be a row or the header that pandas writes`)
	}
	expectError(t, "0\n0.5\n1.0\n", x, `line 1, "0", may be a row`)
	for content, rows := range map[string]string{
		"0,1\n":              "0,1\n",
		"0,1\n0.5,1\n1,1\n":  "0,1\n0.5,1\n1,1\n",
		"+0,1\n0.5,2.0\n":    "0,1\n0.5,2\n",
		"0 1\n0.5 2.0\n":     "0,1\n0.5,2\n",
		"x,y\n0,1\n0.5,2.0":  "0,1\n0.5,2\n",
		"#0,1\n0.5,2.0\n":    "0.5,2\n",
		",0,1\n0,0,1\n1,2,3": "0,1\n2,3\n",
	} {
		expectRows(t, content, xy, rows)
	}
	expectRows(t, "0\n1\n2\n", x, "0\n1\n2\n")
	expectRows(t, "0\n0.5\n1\n", x, "0\n0.5\n1\n")
}

func TestRowsThatSumUpOthers(t *testing.T) {
	for _, label := range []string{"Total", "AVERAGE:", "Grand Total", "mean (n=2)", "Summe", "Max", "Total 2020"} {
		expectError(t, "run,x,y\n1,1,2\n"+label+",1,2\n2,3,4\n", xy, fmt.Sprintf("row 2 (line 3), column run: %q marks a summary", label))
	}
	expectError(t, "x,y,\n1,2\n1,2,total\n", xy, "marks a summary")
	expectError(t, "Total,1,2\na,1,2\n", Selection{Names: xy.Names, Columns: []string{"2", "3"}}, "row 1, column 1")
	expectRows(t, "rating,x,y\nidle,1,2\nmax,3,4\ntotal loss of lift,5,6\n", xy, "1,2\n3,4\n5,6\n")
}

func FuzzTable(f *testing.F) {
	for _, seed := range []string{
		"Title\nx;\"y (m)\"\r\n0,5;1 # c\n\n2;3\n", "# y x\n1 2\n", ",0,1\n0,2,3\n", "0,1\n0.5,2\n1,3\n", "n|x|y\n-|m|s\nTotal|1|2\n",
		"\"x\" \"y\"\n\"1\" 1.5D-1 2\n", "sep=;\nx;y\n1.250;2\n0.5;1\x1a", "\xff\xfe1\x00\t\x002\x00", "n,x,y\n\"a\n\"\"\",1,2\r",
	} {
		f.Add(seed)
	}
	f.Fuzz(checkAnyTable)
}

// checkAnyTable checks that a table means the same however it arrives, and that what was read survives being written.
func checkAnyTable(t *testing.T, content string) {
	for _, want := range []Selection{xy, {Names: xy.Names, Columns: []string{"3", "1"}}} {
		var whole, trickled, again bytes.Buffer
		var err error
		fuzztest.Frugal(t, 4*fuzztest.Allowance(len(content)), func() {
			err = convert(t.Context(), strings.NewReader(content), want, Output{Format: CSV, Writer: &whole})
		})
		if err != nil {
			continue
		}
		written := whole.String()
		err = convert(t.Context(), iotest.OneByteReader(strings.NewReader(content)), want, Output{Format: CSV, Writer: &trickled})
		// The number that settles a comma counts only once it has come.
		if early := err != nil && strings.Contains(err.Error(), "the comma in"); !early && (err != nil || trickled.String() != written) {
			t.Errorf("%q becomes %q, %v, a byte at a time", written, &trickled, err)
		}
		if err := convert(t.Context(), &whole, xy, Output{Format: CSV, Writer: &again}); err != nil || again.String() != written {
			t.Errorf("%q reads back as %q, %v", written, &again, err)
		}
	}
}

func BenchmarkText(b *testing.B) {
	content := "x,y\n" + strings.Repeat("0.6369616873214543,0.2697867137638703\n", 100_000)
	job := copyJob(xy.Names)
	job.MaxRows = blockValues
	b.SetBytes(int64(len(content)))
	for b.Loop() {
		r, err := Open(b.Context(), strings.NewReader(content), "t", xy)
		if err == nil {
			_, err = r.Map(b.Context(), Output{Format: CSV, Writer: io.Discard}, job)
		}
		if err != nil {
			b.Fatal(err)
		}
		r.Close()
	}
}
