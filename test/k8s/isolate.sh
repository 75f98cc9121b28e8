# shellcheck shell=bash
# Makes the new namespaces look like a machine of their own, in which a kubelet can change nothing of the host's.
[[ $$ = 1 ]] || { echo "Start this with run.sh." >&2; exit 2; }

hostname node
for dir in /run /var/log /var/lib; do mount -t tmpfs tmpfs "$dir"; done

mkdir /run/cgroup && mount -t tmpfs tmpfs /run/cgroup
for cgroup in $CGROUPS; do
	hierarchy=$(cut -d/ -f5 <<<"$cgroup")
	mkdir "/run/cgroup/$hierarchy" && mount --bind "$cgroup" "/run/cgroup/$hierarchy"
done
umount --recursive /sys
mount -t sysfs sysfs /sys && mount -o remount,bind,ro /sys
mount --move /run/cgroup /sys/fs/cgroup

# Only the network's settings belong to a namespace. The kubelet insists on three others, and is shown plain files.
mount --bind /proc/sys /proc/sys
mount --bind /proc/sys/net /proc/sys/net
mount -o remount,bind,ro /proc/sys
for setting in vm/overcommit_memory=1 kernel/panic=10 kernel/panic_on_oops=1; do
	file=$(mktemp -p /run)
	echo "${setting#*=}" >"$file"
	mount --bind "$file" "/proc/sys/${setting%=*}"
done
[[ ! -w /proc/sys/vm/panic_on_oom ]] || { echo "/proc/sys is still writable." >&2; exit 1; }
mount --make-rshared /

# Both ends of the pair stay here: there is no way out.
ip link set lo up
ip link add node0 type veth peer name node1
ip address add "$NODE/24" dev node0
ip link set node0 up && ip link set node1 up
ip route add "$SERVICES" dev node0
echo 1 >/proc/sys/net/ipv4/ip_forward
