package milp

import (
	"regexp"
	"strconv"
	"strings"
)

const (
	longestName = 48
	// The names of the objective's row, and of MPS's two vectors.
	objectiveName, rhsName, boundsName = "objective", "rhs_set", "bound_set"
)

// reserved matches the names that some reader takes for something else, in any letter case.
var reserved = regexp.MustCompile(`(?i)^(` + strings.Join([]string{
	`[0-9_].*|inf.*|nan.*|e|e[0-9e].*`, // numbers and their exponents
	`(min|max)(imi[sz]e|imum)?|st|subject|such|to|that|bounds?|free|end`,
	`bin|binary|binaries|gen|generals?|int|integers?|semis?|sos|lazy|user`,
	`name|objsense|objname|rows|columns|rhs|ranges|endata|marker|sets|indicators`,
	`[qc]section|qc?matrix|quadobj|delayedrows|(model|user)cuts|(lazy|gen)cons|pwl(obj|nam|con)`,
	`n[0-9]+_.*`, objectiveName, rhsName, boundsName, // ours
}, "|") + `)$`)

// greek spells the letters from α to ω.
var greek = strings.Fields(`alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi
	omicron pi rho sigma sigma tau upsilon phi chi psi omega`)

// safeNames returns distinct names that every reader takes for variables. A name that is safe is kept.
func safeNames(names []string) []string {
	safe, taken := make([]string, len(names)), make(map[string]bool, len(names))
	for i, name := range names {
		if safeName(name) == name && !taken[name] {
			safe[i], taken[name] = name, true
		}
	}
	copies := make(map[string]int)
	for i, name := range names {
		if safe[i] != "" {
			continue
		}
		stem := safeName(name)
		for name = stem; taken[name]; {
			copies[stem]++
			name = unreserved(stem + "_" + strconv.Itoa(copies[stem]+1))
		}
		safe[i], taken[name] = name, true
	}
	return safe
}

func safeName(name string) string {
	var spelt strings.Builder
	for _, r := range name {
		switch {
		case 'a' <= r && r <= 'z', 'A' <= r && r <= 'Z', '0' <= r && r <= '9':
			spelt.WriteRune(r)
		case 'α' <= r && r <= 'ω':
			spelt.WriteString(greek[r-'α'])
		case 'Α' <= r && r <= 'Ω':
			spelt.WriteString(strings.ToUpper(greek[r-'Α'][:1]) + greek[r-'Α'][1:])
		default:
			spelt.WriteByte('_')
		}
	}
	return unreserved(spelt.String()[:min(spelt.Len(), longestName)])
}

func unreserved(name string) string {
	if reserved.MatchString(name) {
		return "v_" + name
	}
	return name
}
