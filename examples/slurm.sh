#!/usr/bin/env bash
# Counts on a Slurm cluster. It submits identical jobs that share one folder, and then a merge.
#
#     slurm.sh N JOBS DIR [--again | --audit SAMPLE] [--throttle TASKS] [SBATCH OPTION...]
#     slurm.sh 25 64 q25 --cpus-per-task 32 --mem-per-cpu 600M --time 2:00:00 --partition main
#
# DIR must be on a file system that all nodes share. The total ends up in DIR/total, and every record
# in DIR/all.journal. Run the command again at any time to add jobs, or if they all ran out of time.
#
# Once the count is done, --again submits jobs that confirm it, and --audit submits jobs that audit
# SAMPLE chunks. --throttle lets at most TASKS jobs run at once.
#
# QUEENS names the program, if it is not `queens` on the PATH. QUEENS_FLAGS adds flags to each count,
# such as `--gpu`. If it has `--unique` or `--no-host`, the merge gets those flags too.
set -euo pipefail

fail() {
    echo "slurm.sh: $*" >&2
    exit 2
}

# The batch jobs are this same script, spooled by Slurm. A cluster may not confine a job to its
# CPUs and its memory, so each job reads its allocation and keeps within it.
threads=${SLURM_CPUS_ON_NODE:-1}
case "${1:-}" in
--as-job)
    # Slurm gives these in mebibytes, and zero for all of a node's memory.
    given=${SLURM_MEM_PER_NODE:-$((${SLURM_MEM_PER_CPU:-0} * threads))}
    ((given == 0)) || export QUEENS_MEMORY_MIB=$given
    [[ " $* " =~ \ (-j|--threads)[\ =]?[0-9] ]] || set -- "$@" --threads "$threads"
    # With exec, Slurm's signals reach the count.
    exec "${@:2}"
    ;;
--as-merge)
    "${@:2}" --output all.journal --threads "$threads" >"total.$$" || { rm "total.$$" && exit 3; }
    exec mv "total.$$" total
    ;;
esac

[[ $# -ge 3 ]] || fail "usage: slurm.sh N JOBS DIR [--again | --audit SAMPLE] [--throttle TASKS] [SBATCH OPTION...]"
n=$1 jobs=$2 dir=$3
pass=count
sample=''
throttle=''
clusters=${SLURM_CLUSTERS:-${SBATCH_CLUSTERS:-}}
options=()
shift 3
while (($#)); do
    case $1 in
    # An option that is joined to its value is split in two, and handled on the next iteration.
    --audit=* | --throttle=* | --clusters=*) set -- "$1" "${1%%=*}" "${1#*=}" "${@:2}" ;;
    -M?*) set -- "$1" -M "${1#-M}" "${@:2}" ;;
    --again) pass=again ;;
    --audit) pass=audit sample=${2:-} && shift ;;
    --throttle) throttle=%${2:-} && shift ;;
    --clusters | -M) clusters=${2:-} && shift ;;
    # These are ignored, since they would stop sbatch from printing the job's number.
    --quiet | -Q) ;;
    *) options+=("$1") ;;
    esac
    shift || break
done
[[ $jobs =~ ^[1-9][0-9]{0,4}$ ]] || fail "JOBS must be a whole number from 1 to 99999, not '$jobs'"
[[ $pass != audit || $sample =~ ^([1-9][0-9]*|all)$ ]] || fail "--audit takes a number of chunks, or all"
[[ $throttle =~ ^(%[1-9][0-9]*)?$ ]] || fail "--throttle takes a number of jobs"
command -v sbatch >/dev/null || fail "cannot find sbatch: run this on the cluster"
queens=$(command -v "${QUEENS:-queens}") || fail "cannot find ${QUEENS:-queens}: set QUEENS to its path"
queens=$(realpath "$queens")
script=$(realpath "$0")
read -ra flags <<<"${QUEENS_FLAGS:-}"
mkdir -p -- "$dir"
cd -P -- "$dir"

# If this script runs inside an allocation, the new jobs must not inherit its CPUs and memory.
unset SLURM_CPUS_PER_TASK SLURM_CPUS_ON_NODE "${!SLURM_MEM_PER_@}"

count=("$queens" count "$n" --checkpoint ./ ${flags[@]+"${flags[@]}"})
# With no time allowed, this only checks the flags. Only exit status 2 means that they are bad.
message=$("${count[@]}" --time-limit 0s 2>&1) || [[ $? != 2 ]] || fail "$message"
merge=("$queens" merge ./ --size "$n")
audit=("$queens" audit ./ --size "$n" --sample "$sample")
[[ " ${flags[*]:-} " != *" --unique "* ]] || merge+=(--unique)
[[ " ${flags[*]:-} " != *" --no-host "* ]] || merge+=(--no-host) audit+=(--no-host)
case $pass in
count) task=("${count[@]}") ;;
again) task=("${count[@]}" --again) ;;
audit) task=("${audit[@]}") ;;
esac

# An array must stay within the limits of each cluster that may take it.
limits() {
    [[ -n $clusters ]] || scontrol show config
    for cluster in ${clusters//,/ }; do scontrol --clusters "$cluster" show config; done
}
size=$(limits | grep -oiE '(MaxArraySize *= *|max_array_tasks=)[0-9]+' | grep -oE '[0-9]+' | sort -n | head -n 1) || size=1001
((size > 0)) || fail "this cluster allows no job arrays"

# The user's options override the script's defaults, but not the options that the script relies on. A
# job can wait only for jobs on its own cluster, so every job goes to the cluster that took the first.
submitted=''
submit() { # LOG OPTION... SCRIPT ARGUMENT...
    job=$(sbatch --parsable --job-name "queens-$n" --requeue --open-mode append --output "$1" \
        ${options[@]+"${options[@]}"} ${clusters:+--clusters "$clusters"} --chdir "$PWD" "${@:2}") ||
        fail "sbatch refused a job (already submitted: ${submitted:-none}). Submitted jobs still run, and repeating this command adds more"
    [[ -z $clusters || $job != *";"* ]] || clusters=${job#*;}
    job=${job%%;*}
    submitted+=${submitted:+:}$job
}

rm -f total
for ((left = jobs; left > 0; left -= size)); do
    # Slurm throttles each array separately, so with --throttle each array waits for the one before.
    submit 'job-%A-%a.log' --array "0-$(((left < size ? left : size) - 1))$throttle" \
        ${throttle:+${submitted:+--dependency "afterany:${submitted##*:}"}} "$script" --as-job "${task[@]}"
    echo "$pass: job $job"
done
submit merge.log --dependency "afterany:$submitted" "$script" --as-merge "${merge[@]}"
echo "merge: job $job, which writes $dir/total"
