#!/bin/bash -l
{% for directive in directives %}
#SBATCH {{ directive }}
{% endfor %}

{% if "--mem=0" in directives %}
# For the whole node's memory SLURM sets neither, so any that is set belongs to the job that submitted this one.
unset SLURM_MEM_PER_NODE SLURM_MEM_PER_CPU

{% endif %}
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
