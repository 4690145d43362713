#!/bin/bash
# Stands in for the tool that it is named after. It notes each case that it is given, has the fault
# that the case is named after, and otherwise has the real tool do the work.
here=$(dirname "$0")
for arg; do
  [[ $arg == ./cases/* ]] || continue
  echo "$arg" >>"$here/log"
  case ${arg#./cases/} in
  abort*) kill -ABRT $$ ;;
  flaky*) mkdir "$here/failed-once" 2>/dev/null && kill -ABRT $$ ;;
  flood*) exec yes ;;
  full*) echo "LLVM ERROR: IO failure on output stream: No space left on device" && exit 1 ;;
  hang*) echo thinking && sleep 1000 ;;
  killed*) kill -KILL $$ ;;
  reject*) echo "error: $arg is refused" && exit 1 ;;
  segv*) echo "last words" && kill -SEGV $$ ;;
  silent*) exit 0 ;;
  warn*) echo "warning: this belongs to no other case" ;;
  esac
done
exec "/usr/lib/llvm-22/bin/$(basename "$0")" "$@"
