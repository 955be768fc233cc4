#!/usr/bin/env bash
# Runs the workflow on a real one-node SLURM and locally, and compares the bytes of the results.
#
#   sudo apt-get install slurmctld slurmd slurm-client munge iproute2
#   sudo env PATH="$PATH" tests/slurm.sh [targets]    # dmfp with its `slurm` extra must be on PATH
#
# The cluster lives in namespaces of its own, on loopback, and ends with the script.
set -euo pipefail
if [[ $$ != 1 ]]; then
    exec unshare --net --mount --pid --fork --mount-proc --kill-child bash "$0" "$@"
fi

root=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
targets=("$@")
[[ $# -gt 0 ]] || targets=(figure1 size datasets)
mkdir "$work"/{etc,state,spool,munge,local,cluster}
chmod 755 "$work"
echo "working in $work"

ip link set lo up
ip addr add 127.0.0.2/8 dev lo # without a second address, getaddrinfo refuses IPv4
cat >"$work/etc/slurm.conf" <<CONF
ClusterName=dmfp
SlurmctldHost=localhost(127.0.0.1)
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
AuthInfo=socket=$work/munge/socket
SlurmUser=root
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
SlurmdParameters=config_overrides
StateSaveLocation=$work/state
SlurmdSpoolDir=$work/spool
SlurmctldPidFile=$work/slurmctld.pid
SlurmdPidFile=$work/slurmd.pid
SlurmctldLogFile=$work/slurmctld.log
SlurmdLogFile=$work/slurmd.log
JobCompType=jobcomp/filetxt
JobCompLoc=$work/jobs.log
NodeName=localhost NodeAddr=127.0.0.1 CPUs=$(nproc --all) RealMemory=16000
PartitionName=main Nodes=localhost Default=YES State=UP
CONF
mount --bind "$work/etc" /etc/slurm # SLURM_CONF would not reach srun inside a job

mungekey --keyfile "$work/munge/key"
munged --force --key-file "$work/munge/key" --socket "$work/munge/socket" \
    --pid-file "$work/munge/pid" --log-file "$work/munge/log" --seed-file "$work/munge/seed"
slurmctld
slurmd -N localhost
timeout 60 srun true

echo 'datasets: {"north, 2024": {log: "dmfp:example.csv", discount: 0.9, draws: 100}}' >"$work/more.yaml"
small=(--configfile dmfp:test.yaml "$work/more.yaml")
(cd "$work/local" && dmfp run "${targets[@]}" "${small[@]}" >log 2>&1)
(cd "$work/cluster" && dmfp run "${targets[@]}" "${small[@]}" --profile dmfp:slurm \
    --default-resources slurm_partition=main \
    --config 'jobs={default: {shards: 3}}' --slurm-init-seconds-before-status-checks 5 >log 2>&1)

jobs=$(($(grep -c JobState=COMPLETED "$work/jobs.log") - 1))
[[ $jobs -gt 0 ]]
if grep TimeLimit=UNLIMITED "$work/jobs.log" | grep -v Name=true; then
    echo "those jobs had no time limit" && exit 1
fi
diff --recursive --exclude={shards,logs,benchmarks,.jobs} "$work/local/results" "$work/cluster/results"
files=$(find "$work/cluster/results" -type f | grep -vE '/(shards|logs|benchmarks|\.jobs)/' | wc -l)
echo "$jobs SLURM jobs gave the same bytes as the local run, in $files files"
rm -r "$work"
