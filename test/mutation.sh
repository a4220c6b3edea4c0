#!/bin/sh
# Checks that the tests cover every statement of the decision core, and runs
# gremlins on it. It fails if a mutant lives. docs/safety.md explains those that
# gremlins lists as not covered.
set -eu
cd "$(dirname "$0")/.."
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
GOBIN=$work go install github.com/go-gremlins/gremlins/cmd/gremlins@v0.6.0

# check PACKAGE FILES TESTS judges the files that match one pattern by the tests that match another.
check() {
	go test -run "$3" -coverprofile "$work/cover" "$1" >"$work/log" || { cat "$work/log"; exit 1; }
	if grep -E "/($2)\.go:.* 0$" "$work/cover"; then
		echo "the statements above are not covered" >&2
		exit 1
	fi
	echo "$1: every statement of $2 is covered"
	others=$(ls "$1" | grep -Ev "^($2)\.go$" | paste -sd '|')
	# Gremlins' time-out for an endless mutant is a multiple of its first run, which must not compile.
	flags="-run=$3 -count=1 -vet=off -ldflags=-s"
	GOFLAGS=$flags go test -cover -coverprofile "$work/cover" "$1/..." >/dev/null
	GOFLAGS=$flags "$work/gremlins" unleash --exclude-files "^($others)$" "$1" \
		--invert-assignments --invert-logical --invert-loopctrl --remove-self-assignments \
		--timeout-coefficient 30 --output-statuses lct | tee "$work/log"
	grep -q '^Killed: [1-9][0-9]*, Lived: 0,' "$work/log"
}

check ./internal/robot/mux/ladder 'ladder|backlog|config|governor|heartbeat|stamps|twist' .
check ./ood 'monitor|health|screen|sight|frozen|recovery' '^Test(Monitor|NewMonitor|Screen|Severe|Restore|Rate|AReadingThat|Lookahead)'
