package norm

import "testing"

func FuzzParse(f *testing.F) {
	for _, seed := range []string{"Linf", "L2", "H¹", "W^{0.5,2}", `W_{1,\infty}`, "W1,inf"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		n, err := Parse(text)
		if err != nil {
			return
		}
		if again, err := Parse(n.String()); err != nil || again != n {
			t.Errorf("%q is %v, which reads back as %v, %v", text, n, again, err)
		}
	})
}
