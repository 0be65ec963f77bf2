#!/bin/bash
# A soak as a Slurm job array. Each task runs one shard, on the cores that it was given.
#
#   sbatch --array=1-20 soak.sbatch game.yaml --seeds 1-50000 --logs /shared/monday --label monday
#
# The arguments are those of `troupe soak`. The scenario and the folder must be where every node
# sees them. TROUPE names the program if it is not on the path. Submit the same line again to finish
# what a time limit or a lost node left undone.
#
#SBATCH --job-name=troupe-soak
#SBATCH --array=1-8
#SBATCH --cpus-per-task=1
#SBATCH --time=4:00:00
#SBATCH --requeue
#SBATCH --open-mode=append
#SBATCH --output=soak-%A-%a.out
set -euo pipefail

: "${SLURM_ARRAY_TASK_ID:?submit this with sbatch, as a job array}"
shards=$SLURM_ARRAY_TASK_COUNT
if ((SLURM_ARRAY_TASK_MAX - SLURM_ARRAY_TASK_MIN + 1 != shards)); then
    echo "--array must be one unbroken range, such as 1-20" >&2
    exit 2
fi
if [[ " $*" != *" --logs"* ]]; then
    echo "give --logs a folder that every node sees, or the shards keep nothing" >&2
    exit 2
fi

exec "${TROUPE:-troupe}" soak --jobs "${SLURM_CPUS_PER_TASK:-1}" \
    --shard "$((SLURM_ARRAY_TASK_ID - SLURM_ARRAY_TASK_MIN + 1))/$shards" "$@"
