package kernel

// shortestRun is the fewest terms for which holding a sum in registers pays.
const shortestRun = 6

// A run is a stretch of the terms of a one-row group that are added to its sum
// as their sources are made. No two runs overlap in time.
type run struct{ from, to int32 }

// use is one term of one group.
type use struct{ group, term int32 }

// longestReaders finds each neuron's term in the longest single row that reads
// it exactly once. The group is −1 where there is none that could have a run.
func (t *timeline) longestReaders() []use {
	readers := make([]use, t.neurons)
	for i := range readers {
		readers[i].group = -1
	}
	for _, index := range t.order {
		terms := t.groups[index].terms
		if t.groups[index].rows > 1 || len(terms) < shortestRun {
			continue
		}
		for k, term := range terms {
			repeated := k > 0 && terms[k-1].source == term.source || k+1 < len(terms) && terms[k+1].source == term.source
			if best := &readers[term.source]; !repeated && (best.group < 0 || len(terms) > len(t.groups[best.group].terms)) {
				*best = use{index, int32(k)}
			}
		}
	}
	return readers
}

// findRuns returns the runs of the groups that have any.
func (t *timeline) findRuns() map[int32][]run {
	readers, runs := t.longestReaders(), map[int32][]run{}
	owner, current := int32(-1), run{}
	end := func() {
		if current.to-current.from >= shortestRun {
			runs[owner] = append(runs[owner], current)
		}
	}
	for _, index := range t.order {
		of := t.groups[index]
		next := readers[of.first]
		for r := range of.rows {
			// A tile feeds with all its rows or with none, and gains only if it need not store them too.
			if readers[of.first+r].group != next.group || of.rows > 1 && t.readers[of.first+r] > 1 {
				next.group = -1
			}
		}
		if next.group < 0 {
			continue
		}
		if next.group != owner || next.term != current.to {
			end()
			owner, current.from = next.group, next.term
		}
		current.to = next.term + of.rows
	}
	end()
	return runs
}
