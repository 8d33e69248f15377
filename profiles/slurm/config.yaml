# Each rule declares its own threads, memory and time. See docs/running.md.
executor: slurm
jobs: 100
local-cores: 1
# A node's files can take a while to show on a network file system.
latency-wait: 60
