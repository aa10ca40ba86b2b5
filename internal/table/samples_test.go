package table

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/sobolev/sobolev/internal/format/npy"
	"github.com/sobolev/sobolev/internal/fuzztest"
)

// load reads files of the given contents, and spells the samples or the error.
func load(t *testing.T, source Source, contents ...string) string {
	t.Helper()
	for _, content := range contents {
		source.Paths = append(source.Paths, tempFile(t, content).Name())
	}
	s, err := Load(t.Context(), source)
	if err == nil {
		err = s.Check()
	}
	if err != nil {
		return err.Error()
	}
	return fmt.Sprint(s.Inputs, s.Outputs, s.X, s.Y, s.Slopes)
}

func expectLoad(t *testing.T, want string, source Source, contents ...string) {
	t.Helper()
	if got := load(t, source, contents...); !strings.Contains(got, want) {
		t.Errorf("%.200q: got %s, want %s", contents, got, want)
	}
}

func roles(inputs, outputs string) Source {
	return Source{Inputs: strings.Fields(inputs), Outputs: strings.Fields(outputs)}
}

func TestWholeTables(t *testing.T) {
	const want = "[x] [y] [[0.5 2]] [[-1 0.25]]"
	for _, content := range []string{
		"x,y\n0.5,-1\n2,0.25\n",
		"\ufeffRun;5;\r\n\r\nx (m);y [s]\r\n0,5;-1\r\n;\r\n2;0,25\r\n",
		"# made by hand\n# x,y\n# first\n0.5,-1\n# second\n2,0.25\n",
		"# x y\n0,5 -1\n2 0,25\n",
		",x,y\n0,0.5,-1\n1,2,0.25\n",
		"\"x\" \"y\"\n\"1\" 0.5 -1\n\"2\" 2 0.25\n",
		"part,x,y,note\nA,0.5,-1,fine\nB,2,0.25,good\n",
		"y (N, output), x (m, input)\n-1,0.5\n0.25,2\n",
		"x,y\n1/s,kg/m3\n0.5,-1\n2,0.25\n",
		"x y\n[furlong] [-]\n0.5 -1\n2 0.25\n",
		"Set,,Measured\npart,x,y\nA,0.5,-1\nB,2,0.25\n",
		book(sheetXML),
	} {
		expectLoad(t, want, Source{}, content)
		expectLoad(t, want, roles("x", "y"), content)
	}
	expectLoad(t, want, roles("x=2", "y=1"), "-1 0.5\n0.25 2\n")
	expectLoad(t, want, roles("x=1", "y"), array("<f8", false, "(2,)", []float64{0.5, 2}), "z,Y\n7,-1\n7,0.25\n")
	expectLoad(t, want, roles("x", "y"), "x,y,2020\n0.5,-1,7\n2,0.25,7\n")
	expectLoad(t, "[x] [f] [[0.5 2]] [[-1 0.25]]", Source{}, ",0,1\n0,0.5,-1\n1,2,0.25\n")
	expectLoad(t, "[x] [L_D] [[2 5]] [[1 4]]", Source{UsualInputs: []string{"x"}, UsualOutputs: []string{"L_D"}}, "L/D,X (m),z\n1,2,3\n4,5,6\n")
	expectLoad(t, want, Source{UsualInputs: []string{"a"}, UsualOutputs: []string{"b"}}, "x,y\n0.5,-1\n2,0.25\n")
	expectLoad(t, "[[0 0.5 1]] [[1 2 3]]", Source{}, "0,1\n0.5,2\n1,3\n")
	expectLoad(t, "[x1 x2] [f] [[1 4] [2 5]] [[3 6]]", Source{}, "1 2 3\n4 5 6\n")
	expectLoad(t, "[Mach_number] [_2nd L_D]", roles("1", ""), "Mach number (-),2nd,L/D\n1,2,3\n4,5,6\n")
}

func TestDerivativeColumns(t *testing.T) {
	const content = "a,b,y,dy/db\n1,2,3,4\n5,6,7,8\n"
	expectLoad(t, "[[3 7]] [[[] [4 8]]]", Source{}, content)
	expectLoad(t, "[[3 7]] [[[] []]]", Source{Derivatives: []string{"none"}}, content)
	given := roles("a", "y")
	given.Derivatives = []string{"b"}
	expectLoad(t, "[[3 7]] [[[2 6]]]", given, content)
	given.Inputs = []string{"a", "b"}
	expectLoad(t, "where 2 are needed", given, content)
}

func TestBadWholeTables(t *testing.T) {
	for content, want := range map[string]string{
		"":                                       "no rows",
		"x,y\n":                                  "no rows",
		"x,y\n1,2\n":                             "1 row, which is too few",
		"x,y\n1,a\n2,3\n4,5\n":                   `row 1 (line 2), column y: "a" is not a number`,
		"x,y\nN/A,N/A\n2,3\n4,5\n":               "row 1 (line 2), column x",
		"x,y\n1 m,2 s\n2,3\n4,5\n":               "row 1 (line 2), column x",
		"0,1\n0.5,2.0\n1.5,3.0\n":                "the header that pandas writes",
		"1,2\n1,2,3\n4,5,6\n":                    "row 1 has 2 cells",
		"x,y,z\n1,2,NA\n2,3,NA\n3,4,5\n":         `column z: "NA" is not a number`,
		"x,y,z\n1,2,5%\n2,3,6%\n":                `column z: "5%" is not a number`,
		"n,x,y\na,1,2\nb,2,3\nc,3,3\n,6,8\n":     "row 4, the last, is the sum",
		"n,x,y\na,1,2\nb,2,3\nAverage,1.5,2.5\n": `row 3 (line 4), column n: "Average" marks a summary`,
		"x;y\n980;2\n1.250;3\n":                  `line 3: between semicolons the point in "1.250"`,
		"x,y\n1,2\n2,3\n4\n":                     "row 3 (line 4): the row has 1 cell",
		"x,y\n1,2\n2,nan\n":                      "row 2 (line 3), column y: NaN is not a finite",
		"x,y\n1,2\n1,3\n":                        "column x is constant",
		"x,y\n1,2\n2,1e200\n":                    "past the limit",
		"x\n1\n2\n":                              "leaves none",
		"x (m),x (s)\n1,2\n3,4\n":                "two columns would be called x",
		"\x00\x01\x02":                           "not a text table",
		book(sheetXML)[:200]:                     "nor a whole .xlsx workbook",
		book(sheetXML[:200]):                     "the workbook is damaged",
	} {
		expectLoad(t, want, Source{}, content)
	}
	const good = "x,y\n1,2\n3,4\n"
	expectLoad(t, `no column "z"; the header has x, y`, roles("x", "z"), good)
	expectLoad(t, "no column 3", roles("x", "3"), good)
	expectLoad(t, "chosen twice", roles("x", "1"), good)
	expectLoad(t, "need the same rows", Source{}, good, "1\n2\n3\n")
	expectLoad(t, "none of its columns is chosen", roles("x", "y"), good, "1\n2\n")
	expectLoad(t, `no sheet "3"; the workbook has Data`, Source{Sheet: "3"}, book(sheetXML))
}

func TestSamplesMadeInGoAreChecked(t *testing.T) {
	for want, spoil := range map[string]func(*Samples){
		"a name for each":   func(s *Samples) { s.Inputs = nil },
		"try a_b":           func(s *Samples) { s.Inputs[0] = "a\nb" },
		"y has 1 row":       func(s *Samples) { s.Y[0] = s.Y[0][:1] },
		"row 2, column dy/": func(s *Samples) { s.Slopes = [][][]float64{{{0, math.Inf(1)}}} },
		"a place for each":  func(s *Samples) { s.Slopes = [][][]float64{{nil, nil}} },
	} {
		s := &Samples{Inputs: []string{"x"}, Outputs: []string{"y"}, X: [][]float64{{1, 2}}, Y: [][]float64{{3, 4}}}
		spoil(s)
		if err := s.Check(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestMatrices(t *testing.T) {
	const want = "[[20 20 20 10 10 10] [1 2 3 1 2 3]] [[4 5 6 7 8 9]"
	bare := Source{Matrix: Bare, Ranges: map[string][2]float64{"x1": {20, 10}}}
	expectLoad(t, want, bare, "V1,V2,V3\n4,5,6\n\n7,8,9\n")
	expectLoad(t, want+" [0 0 0 1 1 1]]", bare, array("<i2", true, "(2, 3)", []int16{4, 7, 5, 8, 6, 9}), "0 0 0\n1 1 1\n")
	for _, top := range []string{"Map\n;1;2;3", "a/b;1;2;3", "0;1;2;3", "1;2;3"} {
		expectLoad(t, want, Source{Matrix: Bordered}, top+"\n20;4;5;6,0\n10;7;8;9\n")
	}
	for _, axes := range []string{"1 2 3\n20 10\n# wind\n11.4", "20 10\n1 2 3"} {
		expectLoad(t, want+" [0 0 0 1 1 1]]", Source{Matrix: Listed}, axes+"\n4 5 6\n7 8 9\n# next\n0 0 0\n1 1 1\n")
	}
	expectLoad(t, "line 2 has 2 numbers where the matrix has 3", bare, "1,2,3\n4,5\n")
	expectLoad(t, "line 2, column 2: the cell is empty", bare, "1,2,3\n4,,6\n")
	expectLoad(t, "the header that pandas writes", bare, "0,1,2\n4,5,6\n7,8,9\n")
	expectLoad(t, `the point in "1.250"`, bare, "4;1.250\n7;8\n")
	expectLoad(t, "[[4 1.25 0.5 8]]", bare, "4;1.250\n0.5;8\n")
	expectLoad(t, `line 1, "4,NA,NA", is as wide as line 2`, bare, "4,NA,NA\n4,5,6\n7,8,9\n")
	for _, top := range []string{"a/b,1\u00a0000,2\u00a0000", ",low,high", "a/b,1,2 m"} {
		expectLoad(t, "is as wide as line 2", Source{Matrix: Bordered}, top+"\n1,2,3\n4,5,6\n7,8,9\n")
	}
	expectLoad(t, "different axes", bare, "1,2\n3,4\n", "1,2,3\n4,5,6\n")
	expectLoad(t, "each matrix needs 2", Source{Matrix: Listed}, "1 2 3\n1 2\n4 5 6\n")
	expectLoad(t, "one for each matrix", Source{Matrix: Bare, Outputs: []string{"a", "b"}}, "1,2\n3,4\n")
}

// sheetXML starts at B2, and has shared text in runs, text in place, a formula and an empty cell.
const sheetXML = `<worksheet><sheetData>
<row r="2"><c r="B2" t="s"><v>0</v></c><c r="C2" t="inlineStr"><is><t>y</t></is></c></row>
<row r="3"><c r="A3" s="1"/><c r="B3"><f>1/2</f><v>0.5</v></c><c r="C3"><v>-1</v></c></row>
<row r="5"><c r="B5"><v>2</v></c><c r="C5"><v>2.5E-1</v></c></row>
</sheetData></worksheet>`

const sharedXML = `<sst xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"><si><r><t>x</t></r><r><t> (m)</t></r></si></sst>`

func book(sheet string) string { return bookWith(sheet, sharedXML) }

func bookWith(sheet, shared string) string {
	const schemas = "http://schemas.openxmlformats.org/"
	const links = schemas + "officeDocument/2006/relationships"
	link := func(kind, target string) string {
		return fmt.Sprintf(`<Relationships xmlns="%spackage/2006/relationships"><Relationship Id="rId1" Type="%s/%s" Target=%q/></Relationships>`, schemas, links, kind, target)
	}
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	for name, content := range map[string]string{
		"xl/workbook.xml":            `<workbook xmlns="` + schemas + `spreadsheetml/2006/main" xmlns:r="` + links + `"><sheets><sheet name="Data" sheetId="9" r:id="rId1"/></sheets></workbook>`,
		"xl/_rels/workbook.xml.rels": link("worksheet", "worksheets/a.xml"),
		"_rels/.rels":                link("officeDocument", "xl/workbook.xml"),
		"xl/sharedStrings.xml":       shared,
		"xl/worksheets/a.xml":        sheet,
	} {
		part, _ := archive.CreateHeader(&zip.FileHeader{Name: name})
		_, _ = io.WriteString(part, content)
	}
	_ = archive.Close()
	return file.String()
}

func TestWorkbooksStream(t *testing.T) {
	expectRows(t, book(sheetXML), xy, "0.5,-1\n2,0.25\n")
	expectError(t, book(strings.Replace(sheetXML, "2.5E-1", "#N/A", 1)), xy, "row 2 (line 5), column y")
}

func TestWorkbooksLoseNoRowAndMoveNoCell(t *testing.T) {
	withRow := func(row string) string { return book(strings.Replace(sheetXML, `<row r="5">`, row+`<row r="5">`, 1)) }
	for row, want := range map[string]string{
		`<row r="4"><c r="B4"><f>1/2</f><v/></c><c r="C4"><f>B4</f></c></row>`: "row 4 has formulas that were never computed",
		`<row r="4"><c r="C4"><v>1</v></c><c r="B4"><v>2</v></c></row>`:        "the cell B4 is out of order",
		`<row r="6"><c r="B6"><v>1</v></c><c r="C6"><v>2</v></c></row>`:        "row 5 comes after row 6",
	} {
		expectError(t, withRow(row), xy, want)
	}
	expectRows(t, withRow(`<row r="4"><c r="B4" t="str"><f>""</f><v></v></c></row>`), xy, "0.5,-1\n2,0.25\n")
	shared := strings.Replace(sharedXML, "<si>", "<si><t>"+strings.Repeat("m", 1<<20)+"</t></si><si>", 1)
	wide := `<worksheet><sheetData><row>` + strings.Repeat(`<c t="s"><v>0</v></c>`, 1100) + `</row></sheetData></worksheet>`
	expectError(t, bookWith(wide, shared), xy, "past the limit")
}

func FuzzLoad(f *testing.F) {
	for _, seed := range []string{
		"Title\nx;\"y (m)\"\r\n0,5;1 # c\n\n2;3\n", "1 2 3\n1 2\n4 5 6\n7 8 9\n", "a (input),y,dy/da\nm,s,-\n1,2,3\n4,5,6\n",
		",0,1\n0,0.5,-1\n1,2,0.25\n", "# x: a b\n1 2\n3 4\n", "a/b;1;2\n3;4;1.250\n5;6;0.5\n", array("<f4", true, "(2, 2)", []float32{1, 2, 3, 4}),
	} {
		f.Add(seed)
	}
	path := filepath.Join(f.TempDir(), "table")
	f.Fuzz(func(t *testing.T, content string) {
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		for _, kind := range []string{"", Bare, Bordered, Listed} {
			fuzztest.Frugal(t, 4*fuzztest.Allowance(len(content)), func() {
				if s, err := Load(t.Context(), Source{Paths: []string{path}, Matrix: kind}); err == nil {
					checkLoaded(t, s)
				}
			})
		}
	})
}

func checkLoaded(t *testing.T, s *Samples) {
	if len(s.X) != len(s.Inputs) || len(s.Y) != len(s.Outputs) || s.checkNames() != nil {
		t.Fatalf("the names do not fit the columns: %v", s)
	}
	for _, column := range slices.Concat(s.X, s.Y) {
		if _, err := admitFinite(column); err != nil || len(column) != len(s.X[0]) {
			t.Fatalf("a column is short or not finite: %v", s)
		}
	}
}

// FuzzWorkbook mutates the parts inside the archive, as its checksums would stop a mutation of the file.
func FuzzWorkbook(f *testing.F) {
	f.Add(sheetXML, sharedXML)
	f.Add(`<worksheet><sheetData><row><c t="b"><v>1</v></c><c t="e"><v>#N/A</v></c><c t="str"><v>2</v></c><c t="d"><v>2020-01-01</v></c></row></sheetData></worksheet>`, "")
	f.Fuzz(func(t *testing.T, sheet, shared string) {
		fuzztest.Frugal(t, 1<<30, func() { // a sheet may have a million empty rows
			text, err := sheetText([]byte(bookWith(sheet, shared)), "")
			if err != nil {
				return
			}
			first, _, _ := bytes.Cut(text, []byte{'\n'})
			for line := range bytes.Lines(text) {
				if bytes.Count(line, []byte{'\t'}) != bytes.Count(first, []byte{'\t'}) {
					t.Fatalf("the rows %q and %q differ in width", first, line)
				}
			}
		})
	})
}

func FuzzArray(f *testing.F) {
	six := []float32{1, 2, 3, 4, 5, 6}
	for _, seed := range []string{array("<f4", true, "(2, 3)", six), array(">i2", false, "(6, 2)", six), array("<f8", false, "(3,)", six), array("|u1", true, "(12L, 2L)", six)} {
		header, data, _ := strings.Cut(seed[len(npy.Magic)+4:], "\n")
		f.Add(header, data)
	}
	f.Fuzz(func(t *testing.T, header, data string) {
		checkAnyTable(t, string(binary.LittleEndian.AppendUint16([]byte(npy.Magic+"\x01\x00"), uint16(len(header))))+header+data)
	})
}
