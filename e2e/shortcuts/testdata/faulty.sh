#!/bin/bash
# Stands in for the tool that it is named after. It notes the cases that it is given, has the faults
# that they are named after, and otherwise has the real tool do the work.
here=${0%/*}
real=/usr/lib/llvm-22/bin/${0##*/}
cases=()
for arg; do
  [[ $arg == ./cases/* ]] && cases+=("${arg#./cases/}")
done
echo "${cases[*]}" >>"$here/log"
for name in "${cases[@]}"; do
  case $name in
  company*) ((${#cases[@]} > 1)) && kill -ABRT $$ ;;
  flaky*) mkdir "$here/failed-once" 2>/dev/null && kill -ABRT $$ ;;
  flood*) exec yes ;;
  full*) echo "LLVM ERROR: IO failure on output stream: No space left on device" && exit 1 ;;
  hang*) echo thinking && sleep 1000 ;;
  killed*) kill -KILL $$ ;;
  late*) "$real" "$@" && kill -ABRT $$ ;;
  reject*) echo "error: $name is refused" && exit 1 ;;
  segv*) echo "last words" && kill -SEGV $$ ;;
  silent*) exit 0 ;;
  warn*) echo "warning: this belongs to no other case" ;;
  esac
done
exec "$real" "$@"
