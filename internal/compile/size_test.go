package compile_test

import (
	"testing"

	"github.com/sobolev/sobolev/internal/compile"
)

// sizes pins the weights at a relative tolerance of 1e-4, for each mechanism and for formulas from several fields.
var sizes = []struct {
	name, box, formulas, norm string
	weights                   int
}{
	{"square", "x=0:1", "x^2", "W1,inf", 65},
	{"product", "x=-1:1 y=-1:1", "x*y", "W1,inf", 147},
	{"many periods", "x=0:1", "sin(200*x)", "W1,inf", 331},
	{"far from zero", "x=1e6:1e6+3", "sin(x)", "W1,inf", 247},
	{"narrow spike", "x=0:1", "exp(-1e6*(x - 0.3141)^2)", "W1,inf", 520},
	{"singular end", "x=0:1", "sqrt(x)", "Linf", 97},
	{"twenty decades", "x=1e-10:1e10", "log(x)", "Linf", 306},
	{"softmax", "x=-30:30 y=-30:30 z=-30:30", "exp(x)/(exp(x) + exp(y) + exp(z))", "W1,inf", 768},
	{"weir", "h=0:1 w=1:2", "w*h*sqrt(h) + sqrt(h^3)", "W1,inf", 458},
	{"squared penalty", "u=-3:3 v=-3:3", "max(0, u*v - 1)^2", "W1,inf", 230},
	{"Planck's law", "l=3e-7:3e-6 T=1000:6000", "1.191e-16/l^5/(exp(0.014388/(l*T)) - 1)", "W1,inf", 2301},
	{"Lennard-Jones", "x=0.6:2 y=0.6:2", "4*((x^2 + y^2)^-6 - (x^2 + y^2)^-3)", "W1,inf", 449},
	{"gravity", "x=1:2 y=-1:1 z=-1:1", "x/(x^2 + y^2 + z^2)^1.5;y/(x^2 + y^2 + z^2)^1.5", "W1,inf", 920},
	{"van der Waals", "V=0.1:2 T=250:500", "0.08314*T/(V - 0.0427) - 3.64/V^2", "W1,inf", 788},
	{"pipe friction", "Re=4000:1e8 r=1e-6:0.05", "(-1.8*log10((r/3.7)^1.11 + 6.9/Re))^-2", "W1,inf", 1807},
	{"diode", "V=0:0.7 T=270:350", "1e-12*(exp(V/(8.617e-5*T)) - 1)", "W1,inf", 579},
	{"tyre force", "s=-1:1 F=1000:8000", "F*sin(1.9*atan(10*s - 0.97*(10*s - atan(10*s))))", "W1,inf", 576},
	{"annuity", "r=0.001:0.02 n=12:360", "r/(1 - (1 + r)^-n)", "W1,inf", 1488},
	{"Cobb-Douglas", "K=1:100 L=1:100 E=1:10", "K^0.3*L^0.6*E^0.1", "W1,inf", 1123},
	{"constant elasticity", "K=1:10 L=1:10", "(0.4*K^-0.5 + 0.6*L^-0.5)^-2", "W1,inf", 932},
	{"heat exchanger", "a=30:80 b=5:25", "(a - b)/log(a/b)", "W1,inf", 1371},
	{"power flow", "u=0.9:1.1 v=0.9:1.1 a=-0.5:0.5 b=-0.5:0.5", "2*u^2 - u*v*(2*cos(a - b) - 9*sin(a - b))", "W1,inf", 622},
	{"robot arm", "a=-3.2:3.2 b=-3.2:3.2", "cos(a) + 0.7*cos(a + b);sin(a) + 0.7*sin(a + b)", "W1,inf", 1210},
	{"great circle", "p=0.2:0.8 q=-0.9:-0.1 l=0:2", "2*asin(sqrt(sin((p - q)/2)^2 + cos(p)*cos(q)*sin(l/2)^2))", "W1,inf", 1706},
	{"Hill kinetics", "s=0:10 k=1:3", "s^4/(k^4 + s^4)", "W1,inf", 1662},
	{"resonance", "w=0:3 z=0.05:1", "1/sqrt((1 - w^2)^2 + (2*z*w)^2)", "W1,inf", 990},
	{"thermistor", "R=300:300000", "1/(1.129e-3 + 2.341e-4*log(R) + 8.775e-8*log(R)^3) - 273.15", "W1,inf", 298},
	{"entropy", "p=0.001:0.999", "-p*log2(p) - (1 - p)*log2(1 - p)", "W1,inf", 280},
	{"damped wave", "t=0:20 g=0.05:0.5", "exp(-g*t)*cos(sqrt(4 - g^2)*t)", "W1,inf", 1195},
	{"overtones", "x=0:1", "sin(40*x) + sin(80*x)/2 + sin(120*x)/3 + sin(200*x + 1)/4 + sin(270*x)/5 + cos(330*x)/6", "W1,inf", 1997},
	{"squared product", "x=-1:2 y=0:3 z=1:2", "log(1 + (x*y*z)^2)", "W1,inf", 730},
	{"bearing", "x=0.1:1 y=-1:1", "atan2(y, x)", "W1,inf", 1213},
}

func sizeOptions(t testing.TB, norm string) compile.Options {
	t.Helper()
	options := within(t, 1e-4, norm)
	options.Relative = true
	return options
}

// The slack allows for platforms that round the planner's samples differently.
func TestSizes(t *testing.T) {
	for _, c := range sizes {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			if got := build(t, c.box, c.formulas, sizeOptions(t, c.norm)).Network.Weights(); got > c.weights*110/100 || got < c.weights*90/100 {
				t.Errorf("%d weights, pinned at %d", got, c.weights)
			}
		})
	}
}

func BenchmarkCompile(b *testing.B) {
	for _, c := range sizes {
		b.Run(c.name, func(b *testing.B) {
			problem, options := parse(b, c.box, c.formulas), sizeOptions(b, c.norm)
			for b.Loop() {
				if _, err := compile.Compile(b.Context(), problem, options); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
