#!/bin/busybox sh
# shellcheck shell=dash
# Process 1 of every guest. It mounts what a system has, and becomes a shell that reads reprobox's commands from a port.
set -e
export PATH=/bin

if [ $# = 0 ]; then
  # No namespace can change its root while that is the initramfs itself, but it can with a second mount of it.
  /bin/busybox mount -o bind / /root
  cd /root
  /bin/busybox mount -o move . /
  exec /bin/busybox chroot . /init moved
fi

/bin/busybox mount -t proc proc /proc
mount -t sysfs sys /sys
mount -t devtmpfs dev /dev
mkdir /dev/pts
mount -t devpts pts /dev/pts
mount -t cgroup2 cgroup /sys/fs/cgroup
echo +memory +pids >/sys/fs/cgroup/cgroup.subtree_control
for module in /modules/*; do
  [ ! -e "$module" ] || insmod "$module"
done
rm -r /modules
mount -t ext4 -o nosuid,nodev,noinit_itable,nobarrier /dev/vdb /scratch
ip link set lo up

# The kernel's own limits depend on its version and on the memory, and would pass for the cause.
ulimit -l unlimited
ulimit -u unlimited
ulimit -i unlimited
ulimit -Hn 1048576
echo -1000 >/proc/self/oom_score_adj

# The ports appear a moment after their driver. A read would see the end of the file until the host is known to be there,
# but a write waits for that.
until [ -e /dev/hvc0 ]; do usleep 10000; done
exec 4<>"$(echo /dev/vport*p1)" 5>"$(echo /dev/vport*p2)" 6>"$(echo /dev/vport*p3)" 3<>"$(echo /dev/vport*p4)"
echo >&3
echo >&4
exec sh <&4 >&5 2>&6 4<&- 5>&- 6>&-
