#!/usr/bin/env bash
# Submits a pivotcomp job to a Slurm cluster, with one process for each GPU.
set -euo pipefail

usage() {
  cat <<'TEXT'
usage: launch/slurm.sh [--dry-run] train|decode [OPTION...]

The options go to python -m pivotcomp.train or pivotcomp.decode. --dry-run prints the command, and
submits nothing. The log is pivotcomp-JOB.log. From the environment:
  NODES, GPUS   nodes, and GPUs on each (default: 1, 8)
  TIME          the limit (default: 12:00:00). SIGTERM comes two minutes before it
  PYTHON        one with pivotcomp and JAX's CUDA build (default: python)
sbatch itself reads SBATCH_PARTITION, SBATCH_ACCOUNT and the like.
TEXT
}

dry_run=
if [ "${1:-}" = --dry-run ]; then
  dry_run=1
  shift
fi
case "${1:-}" in
  -h | --help) usage && exit ;;
  train | decode) ;;
  *) echo "slurm.sh: no action '${1:-}' (see launch/slurm.sh --help)" >&2 && exit 2 ;;
esac

# sbatch hands --wrap to sh, which knows only single quotes.
job="exec srun"
# Decoding hosts compile different shapes, so none may wait for the others to tune one.
[ "$1" = train ] || job="XLA_FLAGS=\"\$XLA_FLAGS --xla_gpu_shard_autotuning=false\" $job"
for word in "${PYTHON:-python}" -m "pivotcomp.$1" --distributed "${@:2}"; do
  job+=" '${word//\'/\'\\\'\'}'"
done
command=(
  sbatch --job-name="pivotcomp-$1" --output=pivotcomp-%j.log --open-mode=append --requeue
  --nodes="${NODES:-1}" --ntasks-per-node="${GPUS:-8}" --gpus-per-node="${GPUS:-8}"
  --cpus-per-task=4 --time="${TIME:-12:00:00}" --signal=TERM@120 --wrap="$job"
)
if [ -n "$dry_run" ]; then
  printf '%q ' "${command[@]}"
  echo
else
  "${command[@]}"
fi
