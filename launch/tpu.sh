#!/usr/bin/env bash
# Runs pivotcomp on every worker of a Cloud TPU slice. BUILD.md walks through it.
set -euo pipefail

usage() {
  cat <<'TEXT'
usage: launch/tpu.sh [--dry-run] ACTION [OPTION...]

  create            make the slice
  install           put this clone's HEAD on every worker, and mount the bucket at /mnt/bucket
  train OPTION...   start python -m pivotcomp.train on every worker
  decode OPTION...  start python -m pivotcomp.decode on every worker
  logs [WORKER]     follow a worker's log (default: all)
  stop              send SIGTERM: training saves a checkpoint, decoding keeps its finished shards
  delete            delete the slice; the bucket stays

--dry-run prints the commands, and runs none. From the environment:
  TPU_NAME, ZONE, PROJECT   always
  BUCKET                    for install: its name, without gs://
  ACCELERATOR, RUNTIME      for create (default: v5litepod-16, v2-alpha-tpuv5-lite)
  SPOT=1                    for create: cheaper workers that may be pre-empted
TEXT
}

fail() {
  echo "tpu.sh: $1" >&2
  exit 2
}

need() {
  for name in "$@"; do
    [ -n "${!name:-}" ] || fail "set $name (see launch/tpu.sh --help)"
  done
}

run() {
  if [ -n "$dry_run" ]; then
    printf '%q ' "$@"
    echo
  else
    "$@"
  fi
}

tpu() {
  run gcloud compute tpus tpu-vm "$@" --zone="$ZONE" --project="$PROJECT"
}

on_workers() {
  tpu ssh "$TPU_NAME" --worker="${2:-all}" --command="$1"
}

install() {
  need BUCKET
  archive=$(mktemp -d)/pivotcomp.tar.gz
  trap 'rm -r "$(dirname "$archive")"' EXIT
  run git -C "$(dirname "$0")/.." archive --output="$archive" HEAD
  tpu scp "$archive" "$TPU_NAME:" --worker=all
  on_workers "rm -rf pivotcomp && mkdir pivotcomp && tar -xf pivotcomp.tar.gz -C pivotcomp &&
    bash pivotcomp/launch/worker.sh $(printf '%q' "${BUCKET#gs://}")"
}

# The job outlives the connection. The lock keeps a second one off the same chips.
start() {
  local job
  job=$(printf '%q ' venv/bin/python -m "pivotcomp.$1" --distributed "${@:2}")
  on_workers "if flock -n job.lock true; then
    setsid nohup flock -n job.lock $job >>job.log 2>&1 </dev/null &
    else echo 'a job is running already' >&2; exit 1; fi"
}

dry_run=
if [ "${1:-}" = --dry-run ]; then
  dry_run=1
  shift
fi
case "${1:-}" in
  -h | --help) usage && exit ;;
  create | install | train | decode | logs | stop | delete) need TPU_NAME ZONE PROJECT ;;
  *) fail "no action '${1:-}' (see launch/tpu.sh --help)" ;;
esac

case "$1" in
  create)
    spot=()
    [ "${SPOT:-0}" = 0 ] || spot=(--spot)
    tpu create "$TPU_NAME" --accelerator-type="${ACCELERATOR:-v5litepod-16}" \
      --version="${RUNTIME:-v2-alpha-tpuv5-lite}" ${spot[@]+"${spot[@]}"}
    ;;
  install) install ;;
  train | decode) start "$@" ;;
  logs) on_workers "tail -n 50 -F job.log" "${2:-all}" ;;
  stop) on_workers "pkill -TERM -f '^venv/bin/python -m pivotcomp' || true" ;;
  delete) tpu delete "$TPU_NAME" ;;
esac
