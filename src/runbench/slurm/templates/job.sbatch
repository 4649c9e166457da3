#!/bin/bash -l
{% for directive in directives %}
#SBATCH {{ directive }}
{% endfor %}

{% if preamble %}
{{ preamble }}

{% endif %}
{% if cache %}
export RUNBENCH_CACHE={{ cache|quote }}
{% endif %}
{% if node_class %}
# exec, so that SLURM's warning signal reaches runbench and not this shell.
exec {{ python|quote }} -P -m runbench slurm-task {{ folder|quote }} {{ node_class }} "$SLURM_ARRAY_TASK_ID"
{% else %}
exec {{ python|quote }} -P -m runbench slurm-merge {{ folder|quote }}
{% endif %}
