#!/usr/bin/env bash
# Switches off one part of the detector at a time, by overlaying a line of its source,
# and prints what the tests on the public recordings then measure.
set -euo pipefail
cd "$(dirname "$0")/.."
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

tests=(TestFourRealRobots TestWarehouseRobot TestShortClipsOfATurtleBot TestOrdinaryBasesAreNeitherJumpyNorBlind TestAFilterOnTheWarthogIsANotice)

# row NAME FILE SED-EXPRESSION
row() {
  local file="internal/core/$2" line="| $1 |" test
  sed -E "$3" "$file" >"$scratch/changed.go"
  if [ -n "$3" ] && cmp -s "$file" "$scratch/changed.go"; then
    echo "$file no longer has the line behind \"$1\"" >&2
    exit 1
  fi
  echo "{\"Replace\": {\"$PWD/$file\": \"$scratch/changed.go\"}}" >"$scratch/overlay.json"
  go test -c -vet=off -overlay "$scratch/overlay.json" -o "$scratch/oodctl.test" ./oodctl
  for test in "${tests[@]}"; do
    # Most of these tests fail without the part, which is the point.
    line+=" $(cd oodctl && OOD_REQUIRE_DATA=1 "$scratch/oodctl.test" -test.v -test.run "^$test\$" | sed -n 's/.*figure: //p' || true) |"
  done
  echo "$line"
}

echo "| without | real robots: caught, false alarms | warehouse | short clips: caught, false alarms | ordinary bases | filter: latches |"
echo "| --- | --- | --- | --- | --- | --- |"
row "nothing" evidence/slow.go ''
row "the regression" predict/fit.go 's/ridgePenalty, penaltySeconds = [0-9.]+/ridgePenalty, penaltySeconds = 1e9/'
row "the gain curve" predict/fit.go 's/axis.Curve = fitCurve.*//'
row "the braking limit" predict/fit_response.go 's/range \[\]bool\{false, true\}/range []bool{}/'
row "the coverage" predict/predictor.go 's/if len\(p.point\) > 0 \{/if false {/'
row "the fast tests" evidence/cusum.go 's/c.sums\[k\]\+c.weight\*ratio/0*ratio/'
row "their allowances" evidence/fit.go 's/^\th.fitAllowances.*//'
row "the slow test" evidence/slow.go 's/return t.distance \/ t.model.Limit/return 0/'
row "its gain scores" evidence/fit_slow.go 's/setSigma\(gainScore.*//'
row "its vibration scores" evidence/fit_slow.go 's/setSigma\(vibrationScore.*//'
row "its allowance for other days" evidence/fit_slow.go 's/dayShare = [0-9.]+/dayShare = 0.01/'
row "forgiving a short log" evidence/fit.go 's/return widestTolerance \* lacking/return 0 * lacking/'
row "watching the sensors" evidence/sensor.go 's/sensorLimit, sensorCap = [0-9.]+/sensorLimit, sensorCap = 99.0/'
