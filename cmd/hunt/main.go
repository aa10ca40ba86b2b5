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
	"strings"
	"sync"
	"time"

	"github.com/sobolev/sobolev/internal/hunt"
	"github.com/sobolev/sobolev/internal/parallel"
)

type tally struct {
	sync.Mutex
	verdicts [hunt.Unsound + 1]int
	logs     float64 // of the tightness of the cases with an error
	erring   int
}

func main() {
	first := flag.Uint64("seed", 0, "the first case")
	cases := flag.Int("cases", 1000, "how many cases to try")
	runs := flag.Int("runs", 400, "about how many points to try on each network")
	patience := flag.Duration("patience", 30*time.Second, "count a build as refused after this long")
	flag.Parse()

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
	v := t.verdicts
	fmt.Printf("%d sound, %d unsound, %d ill-posed, %d refused (%.2f%% of the well-posed); bounds are %.2f× the largest error found, in the geometric mean\n",
		v[hunt.Sound], v[hunt.Unsound], v[hunt.IllPosed], v[hunt.Refused],
		100*float64(v[hunt.Refused])/float64(v[hunt.Sound]+v[hunt.Unsound]+v[hunt.Refused]), math.Exp(-t.logs/float64(t.erring)))
	if err != nil || v[hunt.Unsound] > 0 {
		os.Exit(1)
	}
}

// roundingOnly is a tightness that only a network without gadgets has.
const roundingOnly = 1e-9

func (t *tally) add(seed uint64, c hunt.Case, outcome hunt.Outcome) {
	t.Lock()
	defer t.Unlock()
	t.verdicts[outcome.Verdict]++
	if outcome.Tightness > roundingOnly {
		t.logs, t.erring = t.logs+math.Log(outcome.Tightness), t.erring+1
	}
	if label := map[hunt.Verdict]string{hunt.Refused: "refused", hunt.Unsound: "UNSOUND"}[outcome.Verdict]; label != "" {
		reason, _, _ := strings.Cut(outcome.Reason.Error(), "\n")
		fmt.Printf("%s %d: %v\n    %s\n", label, seed, c, reason)
	}
}
