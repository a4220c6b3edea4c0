package modelfile

import (
	"fmt"
	"slices"

	"github.com/ood-monitor/ood_monitor/ood"
)

// livelyRepeats is the share of repeated readings below which a feature cannot have stood still for long.
const livelyRepeats = 0.002

// stillnessNames is indexed by an ood.Stillness.
func stillnessNames() []string {
	return []string{ood.StillAnywhere: "anywhere", ood.StillAtZero: "at_zero", ood.StillNowhere: "nowhere"}
}

func stillnessWords(list []ood.Stillness) []string {
	var words []string
	for _, stillness := range list {
		words = append(words, stillnessNames()[min(stillness, ood.StillNowhere)])
	}
	return words
}

func parseStillness(words []string) ([]ood.Stillness, error) {
	var list []ood.Stillness
	for _, word := range words {
		i := slices.Index(stillnessNames(), word)
		if i < 0 {
			return nil, fmt.Errorf("model.stillness has %q, which is not one of %q", word, stillnessNames())
		}
		list = append(list, ood.Stillness(i))
	}
	return list, nil
}

// stillnessByRepeats migrates format 2, which says only how often each feature repeated itself
// while driving. One that hardly did may still read zero at rest.
func stillnessByRepeats(model *ood.Dynamics) []ood.Stillness {
	list := slices.Repeat([]ood.Stillness{ood.StillAtZero}, len(model.Features))
	for _, normal := range model.Normals() {
		for i := range list {
			if i >= len(normal.Slow.Repeats) || normal.Slow.Repeats[i] > livelyRepeats {
				list[i] = ood.StillAnywhere
			}
		}
	}
	return list
}
