#!/usr/bin/env bash
# Runs a GPU bundle: run [STEP[=FILTER]]...
# The steps are test, validate, memcheck, racecheck and bench; by default, all of them.
# Logs and bench.json go to the folder that RESULTS names, by default ./results.
set -u
shopt -s nullglob
here=$(cd "$(dirname "$0")" && pwd)
results=${RESULTS:-$PWD/results}
mkdir -p "$results"
export TEST_BINARIES=$here/bin BENCH_JSON=$results/bench.json
BENCH_COMMIT=$(cat "$here/commit") && export BENCH_COMMIT
[ -d "$here/data" ] && export VALIDATION_DATA=$here/data
[ -d "$here/peers" ] && export BENCH_PEERS=$here/peers

# Runs a command, and prints its last lines: the summary if it passed, the evidence if not.
check() {
  local title=$1 start=$SECONDS output status
  shift
  output=$("$@" 2>&1)
  status=$?
  printf '== %s\n%s\n' "$title" "$output" >>"$results/log.txt"
  if [ $status -eq 0 ]; then
    echo "ok     $title ($((SECONDS - start)) s): $(grep -E '^test result|SUMMARY' <<<"$output" | cut -c1-70 | tr '\n' ' ')"
  else
    printf 'FAILED %s, status %s\n%s\n' "$title" $status  "$(grep -v '\.\.\. ok$' <<<"$output" | tail -n 40)"
  fi
  return $status
}

# Runs a check on every executable in a folder at once. `{}` stands for the executable.
check_each() {
  local step=$1 folder=$2 program jobs=() status=0
  shift 2
  for program in "$here/$folder"/*; do
    check "$step ${program##*/}" "${@//'{}'/$program}" &
    jobs+=($!)
  done
  for job in "${jobs[@]}"; do wait "$job" || status=1; done
  return $status
}

[ $# -gt 0 ] || set -- test validate memcheck racecheck bench
failed=0
for argument in "$@"; do
  step=${argument%%=*}
  filter=${argument#"$step"}
  filter=${filter#=}
  case $step in
    test | validate) check_each "$step" "$step" {} --include-ignored "$filter" || failed=1 ;;
    memcheck | racecheck)
      # Tests named `large` are too slow here, and those named `fault` break the device on purpose.
      # Refused driver calls are how tests provoke errors, and gpu-core checks every one.
      check_each "$step" test compute-sanitizer --tool "$step" --error-exitcode 1 \
        --report-api-errors no --target-processes application-only \
        {} --ignored "${filter:-cuda}" --skip large --skip _fault_ || failed=1
      ;;
    bench)
      for program in "$here"/bench/*; do
        "$program" --bench "$filter" 2>&1 | tee -a "$results/log.txt" | grep -E '^\||panicked|rror'
        [ "${PIPESTATUS[0]}" -eq 0 ] || failed=1
      done
      ;;
    *) echo "unknown step: $step" >&2 && exit 2 ;;
  esac
done
exit $failed
