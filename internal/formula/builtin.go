package formula

import "strings"

// builtin is a name that a formula may call.
type builtin struct {
	names    []string
	arity    int
	variadic bool // it also takes more arguments
	build    builder
}

type builder func(p *parser, name token, args []ID) ID

var constants = map[string]Constant{"pi": pi, "π": pi, "e": euler}

// prefixes may precede a function or a constant. Longer ones come first.
var prefixes = []string{"torch.nn.functional.", "torch.special.", "scipy.special.", "torch.", "numpy.", "np.", "math."}

// builtins holds the functions that are rewritten into other operations, then
// those of the function table.
func builtins() []builtin {
	all := []builtin{
		{[]string{"abs", "fabs", "absolute"}, 1, false, func(p *parser, _ token, a []ID) ID { return p.g.abs(a[0]) }},
		{[]string{"max", "maximum", "fmax"}, 2, true, func(p *parser, _ token, a []ID) ID { return balanced(a, p.g.Max) }},
		{[]string{"min", "minimum", "fmin"}, 2, true, func(p *parser, _ token, a []ID) ID { return balanced(a, p.g.min) }},
		{[]string{"relu"}, 1, false, func(p *parser, _ token, a []ID) ID { return p.g.Max(a[0], p.g.constant(Constant{})) }},
		{[]string{"clip", "clamp"}, 3, false, func(p *parser, _ token, a []ID) ID { return p.g.min(p.g.Max(a[0], a[1]), a[2]) }},
		{[]string{"hypot"}, 2, true, func(p *parser, _ token, a []ID) ID { return p.g.hypot(a...) }},
		{[]string{"square"}, 1, false, func(p *parser, _ token, a []ID) ID { return p.g.mul(a[0], a[0]) }},
		{[]string{"pow", "power"}, 2, false, func(p *parser, name token, a []ID) ID { return p.raise(name, a[0], a[1]) }},
		{[]string{"log2"}, 1, false, logarithm(2)},
		{[]string{"log10"}, 1, false, logarithm(10)},
		{[]string{"atan2", "arctan2"}, 2, false, buildAtan2},
	}
	for _, f := range functions {
		all = append(all, builtin{append([]string{f.Name}, f.aliases...), 1, false, f.build})
	}
	return all
}

var builtinByName = func() map[string]builtin {
	byName := map[string]builtin{}
	for _, b := range builtins() {
		for _, name := range b.names {
			byName[name] = b
		}
	}
	return byName
}()

func withoutPrefix(name string) string {
	for _, prefix := range prefixes {
		if rest, ok := strings.CutPrefix(name, prefix); ok {
			return rest
		}
	}
	return name
}

func lookUpBuiltin(name string) (builtin, bool) {
	plain := withoutPrefix(name)
	b, ok := builtinByName[plain]
	if plain == "sinc" && plain != name { // NumPy, SciPy and PyTorch mean sin(πx)/(πx)
		b.build = func(p *parser, _ token, a []ID) ID { return p.g.Call("sinc", p.g.scale(pi, a[0])) }
	}
	return b, ok && name != "math.sinc"
}

func (f *Function) build(p *parser, name token, args []ID) ID {
	p.require(guard{domain: f.domain, arg: args[0]}, name)
	return p.g.Call(f.Name, args[0])
}

func logarithm(base int) builder {
	return func(p *parser, name token, args []ID) ID {
		p.require(guard{domain: positiveArgument, arg: args[0]}, name)
		return p.g.div(p.g.Call("log", args[0]), p.g.Call("log", p.g.constant(Integer(base))))
	}
}

func buildAtan2(p *parser, name token, args []ID) ID {
	angle, margin := p.g.atan2(args[0], args[1])
	p.require(guard{domain: offCut, arg: margin}, name)
	return angle
}

// balanced joins the arguments in a tree of least depth.
func balanced(args []ID, join func(a, b ID) ID) ID {
	if len(args) == 1 {
		return args[0]
	}
	middle := len(args) / 2
	return join(balanced(args[:middle], join), balanced(args[middle:], join))
}
