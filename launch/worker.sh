#!/usr/bin/env bash
# Sets up one TPU worker, in its home folder: worker.sh BUCKET. `tpu.sh install` runs it.
set -euo pipefail
bucket=$1

# The workers' own Python is too old, so uv fetches one.
python3 -m pip install --quiet --user uv
python3 -m uv venv --quiet --allow-existing --python 3.12 venv
python3 -m uv pip install --quiet --python venv --reinstall-package pivotcomp ./pivotcomp "jax[tpu]"

# Training needs a folder that every worker sees.
if ! command -v gcsfuse >/dev/null; then
  echo "worker.sh: no gcsfuse, so nothing is mounted; decoding works, training needs it" >&2
elif ! mountpoint -q /mnt/bucket; then
  sudo install -d -o "$(id -un)" /mnt/bucket
  gcsfuse --implicit-dirs --metadata-cache-ttl-secs=0 --rename-dir-limit=100000 \
    "$bucket" /mnt/bucket
fi
