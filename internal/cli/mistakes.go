package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

const minusHint = "a formula that starts with a minus goes last, after --, as in: sobolev build --var x=0:1 --eps 1e-3 -- '-x^2'"

// otherNames holds what other tools call a flag.
var otherNames = map[string][]string{
	"eps": {"tol", "tolerance", "error"}, "var": {"range", "domain", "box", "bounds"}, "grad": {"jacobian", "derivatives"},
	"precision": {"dtype"}, "max-layers": {"depth", "layers"}, "steps": {"epochs", "iterations"}, "target": {"formula", "function"},
}

// examples holds a value for each kind of flag whose own errors are those of a Go parser.
var examples = map[string]string{
	"bool": "no value", "int": "a whole number", "uint16": "a whole number up to 65535", "uint64": "a whole number that is not negative",
	"intSlice": "whole numbers with commas between them", "float64": "a number", "duration": "a time with its unit, such as 60s or 5m",
}

// explainFlagError says what was probably meant.
func explainFlagError(cmd *cobra.Command, err error) error {
	if invalid, ok := errors.AsType[*pflag.InvalidValueError](err); ok {
		if flag := invalid.GetFlag(); examples[flag.Value.Type()] != "" {
			return fmt.Errorf("--%s takes %s, not %q", flag.Name, examples[flag.Value.Type()], invalid.GetValue())
		}
		return fmt.Errorf("--%s %s: %w", invalid.GetFlag().Name, invalid.GetValue(), invalid.Unwrap())
	}
	unknown, ok := errors.AsType[*pflag.NotExistError](err)
	if !ok {
		return err
	}
	short := unknown.GetSpecifiedShortnames()
	name, _, _ := strings.Cut(short, "=")
	switch {
	case short == "":
		return fmt.Errorf("%s has no flag --%s%s", cmd.Name(), unknown.GetSpecifiedName(), suggestFlags(cmd, unknown.GetSpecifiedName()))
	case cmd.Flags().Lookup(name) != nil:
		return fmt.Errorf("-%s needs two dashes: --%[1]s", name)
	case strings.HasPrefix(cmd.Use, cmd.Name()+" FORMULA"):
		return fmt.Errorf("-%s is not a flag; %s", short, minusHint)
	}
	return fmt.Errorf("%s has no flag -%s", cmd.Name(), short)
}

// suggestFlags passes the flags off as commands, since cobra finds near spellings only among those.
func suggestFlags(cmd *cobra.Command, typed string) string {
	names := &cobra.Command{SuggestionsMinimumDistance: min(2, len(typed)-1)}
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		standIn := &cobra.Command{Use: flag.Name, SuggestFor: otherNames[flag.Name], Run: func(*cobra.Command, []string) {}}
		if len(flag.Name) > 2 && strings.HasPrefix(typed, flag.Name) {
			standIn.SuggestFor = []string{typed}
		}
		standIn.Hidden = flag.Name == "help"
		names.AddCommand(standIn)
	})
	near := slices.Compact(names.SuggestionsFor(typed))
	if len(near) == 0 {
		return ""
	}
	return "; did you mean --" + strings.Join(near, " or --") + "?"
}

var (
	rangeShape    = regexp.MustCompile(`^[\pL_][\pL\pN_]*=[^:#]+:[^:#]+$`)
	operatorShape = regexp.MustCompile(`^[-+*/^=]$`)
)

// checkFormulas finds arguments that were not meant as formulas, or that the shell has cut up.
func checkFormulas(cmd *cobra.Command, formulas []string) error {
	for i, formula := range formulas {
		switch name, _, _ := strings.Cut(formula, "="); {
		case operatorShape.MatchString(formula) && len(formulas) > 1:
			return fmt.Errorf("%s stands alone; put quotes around a formula or a range that has spaces", formula)
		case rangeShape.MatchString(formula):
			return fmt.Errorf("%s is a range, not a formula; put --var before each range", formula)
		case name == "-o" && i < len(formulas)-1 || strings.HasPrefix(name, "--") && cmd.Flags().Lookup(name[2:]) != nil:
			return fmt.Errorf("%s comes after --, where it is read as a formula; put every flag before --", name)
		case !isFile(formula):
		case cmd.Name() == "train":
			return fmt.Errorf("%s is a file, not a formula; put --table, --network or --file before it", formula)
		default:
			return fmt.Errorf("%s is a file, not a formula; put --file before a problem file, or give a table to sobolev fit", formula)
		}
	}
	return nil
}

// isFile is false for a file that happens to be named like an input.
func isFile(argument string) bool {
	info, err := os.Stat(argument)
	return err == nil && info.Mode().IsRegular() && filepath.Ext(argument) != ""
}

func isMissing(path string) bool {
	_, err := os.Stat(path)
	return err != nil
}

var extensionShape = regexp.MustCompile(`\.\pL\w*$`)

func looksLikeFormula(argument string) bool {
	return strings.ContainsAny(argument, "(*^+") && !extensionShape.MatchString(argument) && isMissing(argument)
}

func looksLikePoint(argument string) bool {
	first, _, _ := strings.Cut(argument, ",")
	_, err := strconv.ParseFloat(first, 64)
	return (err == nil || strings.Contains(first, "=")) && !extensionShape.MatchString(argument) && isMissing(argument)
}
