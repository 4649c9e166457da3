#!/bin/bash
# Submits the arrays, then the job that merges and plots however they end.
set -euo pipefail
cd {{ folder|quote }}

submit() {
    local reply
    reply=$(sbatch --parsable "$@") || return
    echo "${reply%%;*}" | tee -a job-ids
}

{% for name in node_classes %}
{{ name }}=$(submit {{ name }}.sbatch)
{% endfor %}
merge=$(submit --dependency="afterany{% for name in node_classes %}:${{ name }}{% endfor %}" merge.sbatch)
echo "Submitted {% for name in node_classes %}{{ name }} array ${{ name }}, {% endfor %}merge job $merge."
