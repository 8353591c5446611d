#!/bin/sh
# slurm_cluster.sh FOLDER COMMAND...: runs the command beside a real Slurm cluster of one node, `localhost`.
# FOLDER has the exported slurm.conf and gres.conf, and takes all state. The cluster gets a network with
# nothing but loopback, and a process tree that ends with the command. Exits 77 where that is not allowed.
set -eu
if [ $$ != 1 ]; then
  isolate="unshare --net --pid --fork --kill-child --mount-proc"
  [ "$(id -u)" = 0 ] || isolate="$isolate --map-current-user --keep-caps"
  PATH=$PATH:/usr/sbin
  $isolate ip link set lo up || exit 77
  exec $isolate sh "$0" "$@"
fi
cd "$1"
shift
ip link set lo up
# With only 127.0.0.1, the resolver tells Slurm that the machine has no IPv4.
ip address add 127.0.0.2/8 dev lo

mkdir state spool
cat > cluster.conf << END
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=$(id -un)
SlurmdUser=$(id -un)
AuthInfo=socket=$PWD/munge.socket
StateSaveLocation=$PWD/state
SlurmdSpoolDir=$PWD/spool
SlurmctldPidFile=$PWD/slurmctld.pid
SlurmdPidFile=$PWD/slurmd.pid
ProctrackType=proctrack/pgid
MailProg=/bin/true
SchedulerParameters=batch_sched_delay=0
SlurmdParameters=config_overrides
NodeName=DEFAULT CPUs=16 RealMemory=64000 MemSpecLimit=2000
Include $PWD/slurm.conf
PartitionName=all Nodes=ALL Default=YES
END
export SLURM_CONF="$PWD/cluster.conf"

mungekey --create --keyfile="$PWD/munge.key"
munged --force --socket="$PWD/munge.socket" --key-file="$PWD/munge.key" --log-file="$PWD/munged.log" \
  --pid-file="$PWD/munged.pid" --seed-file="$PWD/munged.seed"
slurmctld -D >&2 &
controller=$!
slurmd -D -N localhost >&2 &
node=$!
tries=0
until sinfo --noheader --format=%t | grep -qx idle; do
  kill -0 "$controller"
  kill -0 "$node"
  [ $((tries += 1)) -lt 300 ]
  sleep 0.2
done
timeout 120 "$@"
