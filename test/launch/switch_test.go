package launch

import (
	"strings"
	"testing"
)

// Each word is a tenth of a second: a state that is heard, - for silence, or a state and ! for a reset's repeats.
const playLatch = `
import sys
from ood_switch import Latch
latch, said = Latch(0), ''
for tick, word in enumerate(' '.join(sys.argv[1:]).split()):
    if word.endswith('!'):
        latch.hear_reset(tick / 10)
    if word.rstrip('!') != '-':
        latch.hear_state(word.rstrip('!'), tick / 10)
    said += 'F' if latch.update(tick / 10) else 'p'
print(said)`

func TestTheFallbackControllerHoldsUntilAReset(t *testing.T) {
	repeat := func(word string, times int) string { return strings.Repeat(word+" ", times) }
	for heard, want := range map[string]string{
		"- - starting normal inhibited normal":                 "pppppp",
		"normal caution normal normal normal!":                 "pFFFp",
		"normal fault normal normal!":                          "pFFp",
		"normal alarm alarm! recovering! recovering normal":    "pFFppp",
		"normal alarm recovering! caution! normal! normal":     "pFpFFF",
		"normal recovering normal":                             "pFF",
		"normal - - - - - - normal normal!":                    "ppppppFFp",
		"alarm " + repeat("recovering!", 8) + "alarm! normal!": "FppppppppFF",
		repeat("-", 52):        strings.Repeat("p", 50) + "FF",
		repeat("starting", 52): strings.Repeat("p", 50) + "FF",
	} {
		if got := mustPython(t, playLatch, heard); got != want {
			t.Errorf("%s: got %s, want %s", heard, got, want)
		}
	}
}

func TestTheSwitchDisplacesWhatCommandsTheSameJointsAndRestoresIt(t *testing.T) {
	got := mustPython(t, `
from ood_switch import Controller, Planner
needs = {'hold': ['knee/position'], 'inner': ['knee/effort'], 'walk': ['inner/knee/position'],
	'head': ['neck/position']}
def listed(*active):
    return [Controller(name, 'active' if name in active else 'inactive', needs[name]) for name in needs]
planner = Planner('hold')
for active, tripped in [('inner walk head', False), ('inner walk head', True), ('inner walk head', True),
                        ('hold head', True), ('hold head', False), ('inner walk head', False), ('hold', False)]:
    switch = planner.plan(listed(*active.split()), tripped)
    print(switch and f'+{",".join(switch.activate)}-{",".join(switch.deactivate)}', end=' ')
try:
    Planner('other').plan(listed(), False)
except LookupError as error:
    print(error)`)
	want := "None +hold-inner,walk +hold-inner,walk None +inner,walk-hold None None other is not loaded"
	if !strings.HasPrefix(got, want) {
		t.Errorf("got %s, want %s", got, want)
	}
}
