#!/usr/bin/env bash
# Stands in for the programs that the manual's commands call, and shortens each command so that it ends quickly.
# The first argument is the program's name, and $PROGRAM is the path of the installed slipstream.
set -euo pipefail
name=$1
shift

case $name in
  paraview) ls "${1#--script=}" ;;
  mpirun | srun)
    while [[ $1 != slipstream ]]; do shift; done
    exec "$@"
    ;;
  slipstream)
    words=()
    for word in "$@"; do
      [[ ! $word =~ ^parameters.N=[0-9][0-9] ]] || word=parameters.N=10
      [[ $word != grid.spacing=0.005 ]] || word=grid.spacing=0.04
      words+=("$word")
    done
    case $1 in
      run | sweep)
        [[ $* == *--resume* ]] || words+=(--overwrite)
        words+=(--set time.steps=2)
        ;;
      scale) words+=(--steps 2 --repeats 1 --overwrite) ;;
      bench) words=(bench box256 "${words[@]:1}" --shrink 8) ;;
    esac
    exec "$PROGRAM" "${words[@]}"
    ;;
esac
