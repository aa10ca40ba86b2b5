// Command hunt builds seeded random problems and searches each network for a point that
// breaks its proved bound. It prints the command for every case that is refused or unsound.
package main

import (
	"context"
	"flag"
	"fmt"
	"math"
	"os"
	"os/signal"
	"runtime/debug"
	"strings"
	"sync"
	"time"

	"github.com/sobolev/sobolev/internal/hunt"
	"github.com/sobolev/sobolev/internal/parallel"
)

type tally struct {
	sync.Mutex
	verdicts [hunt.Unsound + 1]struct{ all, single int }
	logs     float64 // of the tightness of the cases with an error
	erring   int
}

func main() {
	first := flag.Uint64("seed", 0, "the first case")
	cases := flag.Int("cases", 1000, "how many cases to try")
	runs := flag.Int("runs", 160, "about how many points to try on each network")
	patience := flag.Duration("patience", 8*time.Second, "give up on a build after this long")
	flag.Parse()
	debug.SetGCPercent(800) // little stays alive between cases

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	var t tally
	err := parallel.Each(ctx, *cases, func(index int) error {
		seed := *first + uint64(index)
		c := hunt.NewCase(seed)
		limited, cancel := context.WithTimeout(context.Background(), *patience)
		defer cancel()
		t.add(seed, c, hunt.Run(limited, c, seed, *runs))
		return nil
	})
	stop()
	t.print()
	if err != nil || t.verdicts[hunt.Unsound].all > 0 {
		os.Exit(1)
	}
}

// roundingOnly is a tightness that only a network without gadgets has.
const roundingOnly = 1e-9

func (t *tally) add(seed uint64, c hunt.Case, outcome hunt.Outcome) {
	t.Lock()
	defer t.Unlock()
	count := &t.verdicts[outcome.Verdict]
	if count.all++; c.Options.Setting.Single {
		count.single++
	}
	if outcome.Tightness > roundingOnly {
		t.logs, t.erring = t.logs+math.Log(outcome.Tightness), t.erring+1
	}
	if outcome.Verdict >= hunt.Refused {
		reason, _, _ := strings.Cut(outcome.Reason.Error(), "\n")
		fmt.Printf("%v %d: %v\n    %s\n", outcome.Verdict, seed, c, reason)
	}
}

func (t *tally) print() {
	for verdict, count := range t.verdicts {
		fmt.Printf("%-10v %7d, of which %d in float32\n", hunt.Verdict(verdict), count.all, count.single)
	}
	fmt.Printf("Bounds are %.2f× the largest error found, in the geometric mean of %d networks.\n", math.Exp(-t.logs/float64(t.erring)), t.erring)
}
