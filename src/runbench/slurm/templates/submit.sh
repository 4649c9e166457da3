#!/bin/bash
# Submits the arrays, then the job that merges and plots however they end.
set -euo pipefail
cd {{ folder|quote }}

# The environment beats a script's #SBATCH lines, and what a surrounding job has set would pass for the new job's own.
if [[ -n ${SLURM_JOB_ID:-} ]]; then
    unset CUDA_VISIBLE_DEVICES GPU_DEVICE_ORDINAL ROCR_VISIBLE_DEVICES
fi
for name in $(compgen -e); do
    case $name in
        SLURM_CONF | SLURM_CONF_SERVER | SLURM_JWT) ;;  # how to reach SLURM
        SLURM_MPI_TYPE) [[ $SLURM_MPI_TYPE != none ]] || unset "$name" ;;  # none is for an interactive shell
        SBATCH_* | SALLOC_* | SRUN_* | SLURM_* | SLURMD_* | PMI_* | PMIX_*) unset "$name" ;;
    esac
done

# Sets job and cluster. A site's sbatch may print a banner around its reply, or ignore --parsable.
submit() {
    local reply line
    local pattern='^(Submitted batch job )?([0-9]+)((;| on cluster )([^[:space:]]+))?[[:space:]]*$'
    reply=$(sbatch --parsable "$@")
    job= cluster=
    while IFS= read -r line; do
        if [[ $line =~ $pattern ]]; then
            job=${BASH_REMATCH[2]} cluster=${BASH_REMATCH[5]}
        fi
    done <<<"$reply"
    echo "${job:-unknown}" >>job-ids
    if [[ -z $job ]]; then
        echo "its reply has no job id: $reply" >&2
        exit 1
    fi
    if [[ -n $cluster ]]; then
        echo "$cluster" >>clusters
    fi
}

{% for batch in batches %}
{% set same_cluster = ' ${cluster:+"--clusters=$cluster"}' if batch.names_cluster else '' %}
{% for name in batch.arrays %}
submit{{ same_cluster if not loop.first else '' }} {{ name }}.sbatch
{{ name }}=$job
{% endfor %}
submit{{ same_cluster }} --dependency="afterany{% for name in batch.arrays %}:${{ name }}{% endfor %}" {{ batch.merge }}.sbatch
echo "Submitted {% for name in batch.arrays %}{{ name }} array ${{ name }}, {% endfor %}merge job $job${cluster:+ on cluster $cluster}."
{% endfor %}
