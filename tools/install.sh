# shellcheck shell=bash
# What the launchers share: a cache directory, and installs into it.

cache=${STRESSGATE_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/stressgate}
[[ $cache == /* ]] || cache=$PWD/$cache

# Where tools/setup puts these, and at which version.
# shellcheck disable=SC2034
golangci=$cache/golangci-lint-v2.16.0 typescript=$cache/typescript-7.1.2

die() {
  echo "stressgate: $*" >&2
  exit 2
}

# once DIR COMMAND... runs a command that fills DIR, unless it has already run to its end. A second
# caller waits for the first, and what an interrupted one left is thrown away.
once() {
  local dir=$1
  shift
  [[ ! -e $dir/.ready ]] || return 0
  mkdir -p "${dir%/*}"
  (
    if type -P flock >/dev/null; then
      flock 9
    fi
    if [[ ! -e $dir/.ready ]]; then
      echo "stressgate: setting up $dir" >&2
      rm -rf "$dir"
      "$@" >&2 9>&-
      touch "$dir/.ready"
    fi
  ) 9>"$dir.lock"
}

# conda_install NAME PACKAGE... installs packages from conda-forge into $cache/NAME.
conda_install() {
  local dir=$cache/$1
  shift
  [[ -e $dir/.ready ]] || type -P micromamba >/dev/null || die "installing $* needs micromamba; install it and run this again"
  once "$dir" micromamba create --yes --quiet --prefix "$dir" --override-channels --channel conda-forge "$@"
}

# apt_download DIR PACKAGE... puts Debian's packages in DIR. Nothing is installed, so it needs no root.
apt_download() {
  local dir=$1
  shift
  local apt=(apt-get -qq -o "Dir::State::Lists=$dir/lists" -o "Dir::Cache=$dir" -o "APT::Sandbox::User=$(id -un)")
  mkdir -p "$dir/lists/partial"
  "${apt[@]}" update
  (cd "$dir" && "${apt[@]}" download "$@")
}
