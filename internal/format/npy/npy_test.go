package npy

import (
	"bytes"
	"encoding/binary"
	"slices"
	"strings"
	"testing"
)

func header(dictionary string) []byte {
	return append(binary.LittleEndian.AppendUint32([]byte(Magic+"\x02\x00"), uint32(len(dictionary))), dictionary...)
}

func TestOwnHeaderReadsBack(t *testing.T) {
	file := Float64Header(1<<40, 1000)
	h, err := ReadHeader(bytes.NewReader(file))
	if err != nil || !h.Type.Native || h.Fortran || h.Size != HeaderSize || len(file) != HeaderSize || !slices.Equal(h.Shape, []int64{1 << 40, 1000}) {
		t.Errorf("read %+v, %v", h, err)
	}
	for i := range file {
		if _, err := ReadHeader(bytes.NewReader(file[:i])); err == nil {
			t.Fatalf("the first %d bytes passed as a header", i)
		}
	}
}

func TestHeaderOfAnotherWriter(t *testing.T) {
	h, err := ReadHeader(bytes.NewReader(header(`{"shape":(3L,2L),"fortran_order":True,"descr":">f4"}`)))
	if err != nil || h.Type.Size != 4 || !h.Fortran || !slices.Equal(h.Shape, []int64{3, 2}) {
		t.Errorf("read %+v, %v", h, err)
	}
}

func TestBadHeaders(t *testing.T) {
	for dictionary, want := range map[string]string{
		`{'descr': '<c16', 'fortran_order': False, 'shape': (3,)}`:                      "astype",
		`{'descr': '|O', 'fortran_order': False, 'shape': (3,)}`:                        "astype",
		`{'descr': [('x', '<f8')], 'fortran_order': False, 'shape': (3,)}`:              "named fields",
		`{'descr': '<f8', 'fortran_order': False, 'shape': (-3,)}`:                      "damaged",
		`{'descr': '<f8', 'fortran_order': False, 'shape': (9999999999, 999999999999)}`: "damaged",
		`{'descr': '<f8', 'shape': (3,)}`:                                               "damaged",
	} {
		if _, err := ReadHeader(bytes.NewReader(header(dictionary))); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", dictionary, err, want)
		}
	}
}

func checkDecode[T int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64 | float32 | float64](t *testing.T, code string, a, b T) {
	t.Helper()
	for mark, order := range map[string]binary.ByteOrder{"<": binary.LittleEndian, ">": binary.BigEndian} {
		elementType, err := parseType(mark + code)
		if err != nil {
			t.Fatal(err)
		}
		data, _ := binary.Append(nil, order, []T{a, b})
		got := make([]float64, 3)
		if elementType.Decode(got, 2, data); !slices.Equal(got, []float64{float64(a), 0, float64(b)}) {
			t.Errorf("%s%s: decoded %v, want %v and %v", mark, code, got, a, b)
		}
	}
}

func TestDecode(t *testing.T) {
	checkDecode[float64](t, "f8", 0.1, -2)
	checkDecode[float32](t, "f4", 0.1, -2)
	checkDecode[int64](t, "i8", 1<<40, -2)
	checkDecode[int32](t, "i4", 1<<30, -2)
	checkDecode[int16](t, "i2", 300, -2)
	checkDecode[int8](t, "i1", 3, -2)
	checkDecode[uint64](t, "u8", 1<<63, 2)
	checkDecode[uint32](t, "u4", 1<<31, 2)
	checkDecode[uint16](t, "u2", 1<<15, 2)
	checkDecode[uint8](t, "u1", 200, 2)
}
