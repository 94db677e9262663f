#!/bin/bash
# usage: cluster.sh COMMAND [ARGUMENT...]
#
# Runs the command beside a real one-node Slurm cluster, and exits with its status. The cluster has
# its own network, host name and process namespaces, so it can reach nothing outside, and all of it
# ends with the command. Needs root and Debian's slurm-wlm, munge and iproute2.
set -euo pipefail
PATH=$PATH:/usr/sbin:/sbin

if [[ $$ != 1 || -z ${CLUSTER_FOLDER-} ]]; then
  CLUSTER_FOLDER=$(mktemp -d /tmp/nearnash-slurm.XXXXXX)
  export CLUSTER_FOLDER
  trap 'rm -rf "$CLUSTER_FOLDER"' EXIT
  unshare --net --uts --pid --mount-proc --fork --kill-child bash "$0" "$@"
  exit
fi

folder=$CLUSTER_FOLDER
chmod 755 "$folder"
mkdir "$folder/state" "$folder/spool"
hostname localhost
ip link set lo up
# The resolver ignores IPv4 while 127.0.0.1 is the only address.
ip address add 127.0.0.2/8 dev lo

unset "${!SLURM_@}" "${!SBATCH_@}"
export SLURM_CONF=$folder/slurm.conf
cat >"$SLURM_CONF" <<CONF
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=root
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
# A requeued job waits until its old credential has expired.
AuthInfo=socket=$folder/munge.socket,cred_expire=5
StateSaveLocation=$folder/state
SlurmdSpoolDir=$folder/spool
SlurmctldPidFile=$folder/slurmctld.pid
SlurmdPidFile=$folder/slurmd.pid
MailProg=/bin/true
MpiDefault=none
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=sched_interval=1,batch_sched_delay=0
PreemptType=preempt/partition_prio
PreemptMode=REQUEUE
# Four CPUs, whatever the machine has.
SlurmdParameters=config_overrides
NodeName=localhost NodeAddr=127.0.0.1 CPUs=4
PartitionName=batch Nodes=localhost Default=YES PriorityTier=1
PartitionName=urgent Nodes=localhost PriorityTier=2 PreemptMode=OFF
CONF

await() {
  for _ in {1..150}; do
    "$@" && return
    sleep 0.2
  done
  echo "the cluster did not start" >&2
  tail -n 20 "$folder"/*.log >&2
  return 1
}
node_is_idle() { [[ $(sinfo --noheader --partition=batch --format=%T 2>/dev/null) == idle ]]; }

mungekey --create --keyfile="$folder/munge.key"
munged --foreground --key-file="$folder/munge.key" --socket="$folder/munge.socket" \
  --pid-file="$folder/munged.pid" --seed-file="$folder/munged.seed" &>"$folder/munged.log" &
await test -S "$folder/munge.socket"
slurmctld -D &>"$folder/slurmctld.log" &
slurmd -D &>"$folder/slurmd.log" &
await node_is_idle

status=0
"$@" || status=$?
((status == 0)) || tail -n 20 "$folder"/slurm*.log >&2
exit "$status"
