#!/usr/bin/env bash
# Count on a Slurm cluster: a job array of shards, then a merge.
#
#     slurm.sh N SHARDS DIR [--again | --audit SAMPLE] [--throttle TASKS] [SBATCH OPTION...]
#     slurm.sh 25 64 q25 --cpus-per-task 32 --mem-per-cpu 600M --time 2:00:00 --partition main
#
# DIR must be on a file system that all nodes share. The total ends up in DIR/total, and every record
# in DIR/all.journal. If a task fails or runs out of time, run the command again, with any SHARDS: it
# submits only what is unfinished.
#
# Once the count is done, --again submits the second pass, and --audit an audit of so many chunks.
# --throttle lets only so many tasks run at once.
#
# QUEENS names the program, if it is not `queens` on the PATH. QUEENS_FLAGS adds flags to each count,
# such as `--plan colour/1`. Of those, the merge gets `--unique` and `--no-host`.
#
# Your --job-name names every job, and your --dependency holds back the first of them.
set -euo pipefail

fail() {
    echo "slurm.sh: $*" >&2
    exit 2
}

# The batch jobs are this same script, spooled by Slurm. A cluster may not confine a task to its
# CPUs and its memory, so each task looks at what it has been given.
threads=${SLURM_CPUS_ON_NODE:-1}
case "${1:-}" in
--as-shard)
    shard=$(($2 + SLURM_ARRAY_TASK_ID))/$3 needed=$4
    shift 4
    if [[ " $* " =~ \ (-j|--threads)[\ =]?([0-9]+) ]]; then
        threads=${BASH_REMATCH[2]}
    else
        set -- "$@" --threads "$threads"
    fi
    # Slurm gives these in mebibytes, and zero for all of a node's memory.
    given=${SLURM_MEM_PER_NODE:-$((${SLURM_MEM_PER_CPU:-0} * ${SLURM_CPUS_ON_NODE:-1}))}
    ((given == 0 || given >= needed * threads)) ||
        fail "this task has $given MiB, and each of its threads may need $needed: give --mem-per-cpu ${needed}M or more"
    # With exec, Slurm's signals reach the count. It exits 3 when stopped, which holds the merge back.
    exec "$@" --shard "$shard" --checkpoint ./
    ;;
--as-merge)
    "${@:2}" --output all.journal --threads "$threads" >total.new
    exec mv total.new total
    ;;
esac

[[ $# -ge 3 ]] || fail "usage: slurm.sh N SHARDS DIR [--again | --audit SAMPLE] [--throttle TASKS] [SBATCH OPTION...]"
n=$1 shards=$2 dir=$3 pass=count sample='' throttle='' options=()
shift 3
while (($#)); do
    case $1 in
    --again) pass=again ;;
    --audit=* | --throttle=*) set -- "$1" "${1%%=*}" "${1#*=}" "${@:2}" ;;
    --audit) pass=audit sample=${2:-} && shift ;;
    --throttle) throttle=%${2:-} && shift ;;
    *) options+=("$1") ;;
    esac
    shift || break
done
[[ $shards =~ ^[1-9][0-9]{0,4}$ ]] || fail "SHARDS must be a whole number from 1 to 99999, not '$shards'"
[[ $pass != audit || $sample =~ ^([1-9][0-9]*|all)$ ]] || fail "--audit takes a number of chunks, or all"
[[ $throttle =~ ^(%[1-9][0-9]*)?$ ]] || fail "--throttle takes a number of tasks"
command -v sbatch >/dev/null || fail "cannot find sbatch: run this on the cluster"
queens=$(command -v "${QUEENS:-queens}") || fail "cannot find ${QUEENS:-queens}: set QUEENS to its path"
queens=$(realpath "$queens")
script=$(realpath "$0")
read -ra flags <<<"${QUEENS_FLAGS:-}"
mkdir -p -- "$dir"
cd -P -- "$dir"

# Inside an allocation these describe that one, and the jobs would inherit them.
unset SLURM_CPUS_PER_TASK SLURM_CPUS_ON_NODE "${!SLURM_MEM_PER_@}" "${!SQUEUE_@}"

# Jobs are found by their folder and script, since their names are the user's to choose.
our_jobs() {
    squeue --all --noheader --format '%F %Z %o' "$@" | { grep -F -- " $PWD $script" || true; } | cut -d' ' -f1 | sort -nu
}
waiting=$(our_jobs | xargs)
[[ -z $waiting ]] || fail "jobs for $dir are still queued or running: wait, or run scancel $waiting"

# With no time allowed, this checks the flags, and settles the plan of a new folder. It exits 3 if work is left.
message=$("$queens" count "$n" --checkpoint ./ --time-limit 0s ${flags[@]+"${flags[@]}"} 2>&1) || [[ $? == 3 ]] || fail "$message"
status=$("$queens" status ./ --shards "$shards" --format json | grep "^{\"n\":$n,")
[[ $status != *$'\n'* ]] || fail "$dir has several counts of n = $n: give each a folder of its own"
field() { sed -n "s/.*\"$1\":\"\{0,1\}\([0-9,-]*[0-9]\).*/\1/p" <<<"$status"; }
[[ $pass == count || -z $(field shards_unfinished) ]] || fail "finish the count before --$pass"

merge=("$queens" merge ./ --size "$n") audit=("$queens" audit ./ --size "$n" --sample "$sample")
[[ " ${flags[*]:-} " != *" --unique "* ]] || merge+=(--unique)
[[ " ${flags[*]:-} " != *" --no-host "* ]] || merge+=(--no-host) audit+=(--no-host)
case $pass in
count) lacking=$(field shards_unfinished) task=("$queens" count "$n" ${flags[@]+"${flags[@]}"}) ;;
again) lacking=$(field shards_unconfirmed) task=("$queens" count "$n" --again ${flags[@]+"${flags[@]}"}) ;;
audit) lacking=1-$shards task=("${audit[@]}") ;;
esac

# An array's indices must stay below the site's limits, so each array numbers its tasks from 0.
size=$(scontrol show config | grep -oiE '(MaxArraySize *= *|max_array_tasks=)[0-9]+' | grep -oE '[0-9]+' | sort -n | head -n 1) || size=1001
((size > 0)) || fail "this cluster allows no job arrays"
arrays=()
for range in ${lacking//,/ }; do
    for ((shard = ${range%-*}; shard <= ${range#*-}; shard++)); do
        arrays[shard / size]+=,$((shard % size))
    done
done

# The user's options come after the script's defaults, and before what the script depends on.
submit() { # LOG OPTION... SCRIPT ARGUMENT...
    local job
    job=$(sbatch --parsable --job-name "queens-$n" --requeue --open-mode append --signal B:TERM@10 --output "$1" \
        ${options[@]+"${options[@]}"} --chdir "$PWD" "${@:2}") || return
    # Under --quiet, sbatch does not say which job it has made.
    if [[ -n $job ]]; then echo "${job%%;*}"; else our_jobs --states all | tail -n 1; fi
}
refused() {
    fail "sbatch refused $1. Submitted: ${submitted:-nothing}. Not submitted: $2. Run this again once any jobs" \
        "have ended. If the site limits submitted jobs, use fewer SHARDS, which loses nothing"
}

rm -f total
jobs='' submitted='' needed=$(($(field memory_bytes_per_thread) >> 20))
for array in ${arrays[@]+"${!arrays[@]}"}; do
    first=$((array * size)) indices=${arrays[array]#,}
    span="$((first + ${indices%%,*})) to $((first + ${indices##*,}))"
    # A throttle holds within one array, so under one the arrays take turns.
    job=$(submit 'shard-%A-%a.log' --array "$indices$throttle" ${throttle:+${jobs:+--dependency "afterany:${jobs##*:}"}} \
        "$script" --as-shard "$first" "$shards" "$needed" "${task[@]}") ||
        refused "an array" "the unfinished shards from ${span%% *} on, and the merge"
    echo "shards: job $job"
    jobs+=:$job submitted+="${submitted:+, }the unfinished shards from $span as job $job"
done
# Without --kill-on-invalid-dep, a failed shard would leave the merge pending for ever.
job=$(submit merge.log ${jobs:+--dependency "afterok$jobs" --kill-on-invalid-dep yes} "$script" --as-merge "${merge[@]}") ||
    refused "the merge" "the merge"
echo "merge: job $job, which writes $dir/total"
