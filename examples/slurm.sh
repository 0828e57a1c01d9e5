#!/usr/bin/env bash
# Count on a Slurm cluster: a job array of shards, then a merge.
#
#     slurm.sh N SHARDS DIR [SBATCH OPTION...]
#     slurm.sh 25 64 q25 --cpus-per-task 32 --mem-per-cpu 600M --time 2:00:00 --partition main
#
# DIR must be on a file system that all nodes share. The total ends up in DIR/total, and every
# record in DIR/all.journal. A task that is requeued or pre-empted resumes from its journal. If any
# runs out of time or fails, run the same command again: it submits only the unfinished shards.
#
# QUEENS names the program, if it is not `queens` on the PATH. QUEENS_FLAGS adds flags to each
# count, such as `--plan colour/1`.
set -euo pipefail

fail() {
    echo "slurm.sh: $*" >&2
    exit 2
}

# The batch jobs are this same script, spooled by Slurm.
case "${1:-}" in
--as-shard)
    n=$2 shards=$3 queens=$4
    read -ra flags <<<"$5"
    # Array indices stop at 1000 by default, so each array numbers its own tasks from 0.
    shard=$(($6 + SLURM_ARRAY_TASK_ID))
    # With exec, Slurm's signals reach the count. It exits 3 when stopped, which holds the merge back.
    exec "$queens" count "$n" --shard "$shard/$shards" --checkpoint "shard-$shard-of-$shards.journal" \
        ${SLURM_CPUS_PER_TASK:+--threads "$SLURM_CPUS_PER_TASK"} ${flags[@]+"${flags[@]}"}
    ;;
--as-merge)
    "$2" merge shard-*.journal --output all.journal >total.new
    exec mv total.new total
    ;;
esac

[[ $# -ge 3 ]] || fail "usage: slurm.sh N SHARDS DIR [SBATCH OPTION...]"
n=$1 shards=$2 dir=$3
shift 3
[[ $shards =~ ^[1-9][0-9]{0,4}$ ]] || fail "SHARDS must be a whole number from 1 to 99999, not '$shards'"
command -v sbatch >/dev/null || fail "cannot find sbatch: run this on the cluster"
queens=$(command -v "${QUEENS:-queens}") || fail "cannot find ${QUEENS:-queens}: set QUEENS to its path"
queens=$(realpath "$queens")
script=$(realpath "$0")
read -ra flags <<<"${QUEENS_FLAGS:-}"
mkdir -p -- "$dir"
cd -- "$dir"

name=queens-$n-$(pwd -P | cksum | cut -d' ' -f1)
waiting=$(squeue --noheader --user "$(id -un)" --name "$name")
[[ -z $waiting ]] || fail "jobs for $dir are still queued or running: wait, or run scancel --name $name"

# A count keeps to the plan of its journals, even if a newer queens would start another.
shopt -s nullglob
journals=(shard-*.journal all.journa[l])
plans=$(awk 'FNR == 1 && match($0, / plan=[^ ]+/) { print substr($0, RSTART + 6, RLENGTH - 6) }' \
    ${journals[@]+"${journals[@]}"} </dev/null | sort -u)
[[ $plans != *$'\n'* ]] || fail "$("$queens" merge "${journals[@]}" 2>&1)"
[[ -z $plans || ${QUEENS_FLAGS:-} == *--plan* ]] || flags+=(--plan "$plans")

# With no time allowed, a count only opens its journal: 0 means that the shard is complete, and 3
# that it has work left. Anything else, such as a bad size or another count's journal, ends here.
arrays=()
for ((shard = 1; shard <= shards; shard++)); do
    status=0
    message=$("$queens" count "$n" --shard "$shard/$shards" --checkpoint "shard-$shard-of-$shards.journal" \
        --threads 1 --time-limit 0s ${flags[@]+"${flags[@]}"} 2>&1) || status=$?
    case $status in
    0) ;;
    3) arrays[shard / 1000]+=,$((shard % 1000)) ;;
    *) fail "$message" ;;
    esac
done

submit() {
    sbatch --parsable --job-name "$name" --requeue --open-mode append "$@" | cut -d';' -f1
}

jobs=
for thousands in ${arrays[@]+"${!arrays[@]}"}; do
    job=$(submit --array "${arrays[thousands]#,}" --signal B:TERM@10 --output 'shard-%A-%a.log' "$@" \
        "$script" --as-shard "$n" "$shards" "$queens" "${flags[*]:-}" $((1000 * thousands)))
    echo "shards: job $job"
    jobs+=:$job
done
# Without --kill-on-invalid-dep, a failed shard would leave the merge pending for ever.
job=$(submit ${jobs:+--dependency "afterok$jobs" --kill-on-invalid-dep yes} --output merge.log "$@" \
    "$script" --as-merge "$queens")
echo "merge: job $job, which writes $dir/total"
