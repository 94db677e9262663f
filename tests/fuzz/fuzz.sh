#!/bin/sh
# Builds the parsers with clang, under AddressSanitizer and UBSan, and fuzzes one of them.
# usage: tests/fuzz/fuzz.sh efg|nfg|csv|profile|names|rule|range|spot [SECONDS [LIBFUZZER_OPTION...]]
# The corpus grows in build-fuzz/corpus, and an input that fails is saved in build-fuzz.
set -eu
target=${1:?usage: fuzz.sh efg|nfg|csv|profile|names|rule|range|spot [SECONDS]}
seconds=${2:-600}
shift $(($# < 2 ? $# : 2))
here=$(cd "$(dirname "$0")" && pwd)
build=$here/../../build-fuzz

cmake -S "$here/../.." -B "$build" -G Ninja -DNEARNASH_FUZZ=ON -DCMAKE_BUILD_TYPE=Fuzz \
  -DCMAKE_C_COMPILER=clang -DCMAKE_CXX_COMPILER=clang++ >/dev/null
cmake --build "$build" --target "fuzz_$target"

corpus=$build/corpus/$target
mkdir -p "$corpus"
for seed in "$here/seeds/$target"/* "$here/../data/cases"/*."$target" \
  "$here/../../rules"/*."$target"; do
  if [ -f "$seed" ]; then cp "$seed" "$corpus"; fi
done
exec "$build/fuzz_$target" -max_total_time="$seconds" -max_len=2048 -timeout=10 \
  -artifact_prefix="$build/$target-" -print_final_stats=1 "$@" "$corpus"
