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
# count, such as `--plan colour/1`. Of those, the merge gets `--unique` and `--no-host`.
#
# Your --job-name names every job, and your --dependency holds back the first of them.
set -euo pipefail

fail() {
    echo "slurm.sh: $*" >&2
    exit 2
}

# The batch jobs are this same script, spooled by Slurm. A cluster may not confine a task to its
# CPUs, so each is told how many it has.
threads=${SLURM_CPUS_PER_TASK:-${SLURM_CPUS_ON_NODE:-1}}
case "${1:-}" in
--as-shard)
    n=$2 shards=$3 queens=$4
    read -ra flags <<<"$5"
    # Array indices stop at 1000 by default, so each array numbers its own tasks from 0.
    shard=$(($6 + SLURM_ARRAY_TASK_ID))
    [[ $5 =~ (^| )(-j|--threads) ]] || flags+=(--threads "$threads")
    # With exec, Slurm's signals reach the count. It exits 3 when stopped, which holds the merge back.
    exec "$queens" count "$n" --shard "$shard/$shards" --checkpoint "shard-$shard-of-$shards.journal" "${flags[@]}"
    ;;
--as-merge)
    "$2" merge shard-*.journal --output all.journal --threads "$threads" "${@:3}" >total.new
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
merge_flags=()
for flag in ${flags[@]+"${flags[@]}"}; do
    [[ $flag != --unique && $flag != --no-host ]] || merge_flags+=("$flag")
done

# What the options for sbatch ask for, with the last of each winning as it does there.
per_cpu=${SBATCH_MEM_PER_CPU:-} per_node=${SBATCH_MEM_PER_NODE:-} cpus=1
options=("$@")
for ((at = 0; at < $#; at++)); do
    option=${options[at]} value=${options[at + 1]:-}
    [[ $option != --*=* ]] || value=${option#*=}
    case ${option%%=*} in
    --mem-per-cpu) per_cpu=$value ;;
    --mem) per_node=$value ;;
    --cpus-per-task | -c) cpus=$value ;;
    -c[0-9]*) cpus=${option#-c} ;;
    --array | -a* | --chdir | -D* | --wrap) fail "leave out $option: this script decides that" ;;
    esac
done

mkdir -p -- "$dir"
cd -P -- "$dir"

# Jobs are found by their folder and script, since their names are the user's to choose.
queued=$(
    unset "${!SQUEUE_@}"
    squeue --all --noheader --format '%F %Z %o'
)
waiting=$(grep -F -- " $PWD $script" <<<"$queued" | cut -d' ' -f1 | sort -u | xargs || true)
[[ -z $waiting ]] || fail "jobs for $dir are still queued or running: wait, or run scancel $waiting"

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
        --time-limit 0s ${flags[@]+"${flags[@]}"} 2>&1) || status=$?
    case $status in
    0) ;;
    3) arrays[shard / 1000]+=,$((shard % 1000)) ;;
    *) fail "$message" ;;
    esac
done

# Slurm's sizes are in mebibytes unless they have a unit.
mebibytes() {
    [[ ${1^^} =~ ^([0-9]+)([KMGT]?)B?$ ]] || fail "cannot read '$1' as an amount of memory"
    echo $(($(numfmt --from iec "${BASH_REMATCH[1]}${BASH_REMATCH[2]:-M}") >> 20))
}
needed=$("$queens" status "shard-1-of-$shards.journal" --format json | sed 's/.*"memory_bytes_per_thread":\([0-9]*\).*/\1/')
needed=$((needed >> 20))
# Zero asks for all of a node's memory.
for asked in ${per_cpu:+"$per_cpu 1"} ${per_node:+"$per_node $cpus"}; do
    total=$(mebibytes "${asked% *}")
    ((total == 0 || total >= needed * ${asked#* })) ||
        fail "each thread of this count may need $needed MiB: give --mem-per-cpu ${needed}M or more"
done

# The user's options come after the script's defaults, and before what the script depends on.
submit() {
    sbatch --parsable --job-name "queens-$n" --requeue --open-mode append "$@" | cut -d';' -f1
}

jobs=
for thousands in ${arrays[@]+"${!arrays[@]}"}; do
    job=$(submit --signal B:TERM@10 --output 'shard-%A-%a.log' "$@" --array "${arrays[thousands]#,}" \
        "$script" --as-shard "$n" "$shards" "$queens" "${flags[*]:-}" $((1000 * thousands)))
    echo "shards: job $job"
    jobs+=:$job
done
# Without --kill-on-invalid-dep, a failed shard would leave the merge pending for ever.
job=$(submit --output merge.log "$@" ${jobs:+--dependency "afterok$jobs" --kill-on-invalid-dep yes} \
    "$script" --as-merge "$queens" ${merge_flags[@]+"${merge_flags[@]}"})
echo "merge: job $job, which writes $dir/total"
