#!/bin/sh
# in_old_kernel.sh CACHE PROGRAM ARGUMENT...
# Runs a static program as root in Debian 12's kernel, Linux 6.1, under QEMU. Its root is ext4 and holds busybox.
set -eu
cache=$1 program=$2
shift 2
PATH=$PATH:/usr/sbin:/sbin
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

if [ ! -e "$cache/vmlinuz" ]; then
  apt-get download -qq "$(apt-cache depends linux-image-cloud-amd64 | grep -om1 'linux-image-6\.1\..*')"
  dpkg-deb --fsys-tarfile ./*.deb | tar -x --wildcards --transform 's,.*/,,' '*/vmlinuz*' '*/virtio*.ko' '*/overlay.ko'
  mkdir -p "$cache"
  mv ./*.ko "$cache"
  cp vmlinuz-* "$cache/vmlinuz.part"
  mv "$cache/vmlinuz.part" "$cache/vmlinuz"
fi

mkdir -p first/bin first/dev first/root root/bin root/dev root/proc root/sys root/etc root/run
mkdir root/var
mkdir -m 1777 root/tmp root/var/tmp
cp /bin/busybox "$cache"/*.ko first/bin
cp /bin/busybox root/bin
cp "$program" root/program
for name in $(/bin/busybox --list); do [ -e "root/bin/$name" ] || ln -s busybox "root/bin/$name"; done
for argument in "$@"; do printf '%s\0' "$argument"; done >root/arguments

# No namespace can change its root while that is the initramfs.
cat >first/init <<'END'
#!/bin/busybox sh
export PATH=/bin
/bin/busybox --install -s /bin
# Which of the first two needs the other has changed within 6.1.
for module in virtio virtio_ring virtio virtio_pci_legacy_dev virtio_pci_modern_dev virtio_pci virtio_blk overlay; do
  insmod /bin/$module.ko 2>/dev/null
done
mount -t devtmpfs dev /dev
mount -t ext4 -o nobarrier /dev/vda /root
exec switch_root /root /init
END
cat >root/init <<'END'
#!/bin/sh
export PATH=/bin HOME=/tmp
chmod 755 /
mount -t proc proc /proc
mount -t sysfs sys /sys
mount -t devtmpfs dev /dev
mkdir /dev/pts /dev/shm
mount -t devpts pts /dev/pts
mount -t tmpfs shm /dev/shm
ln -s /proc/self/fd /dev/fd
ln -s /proc/self/fd/0 /dev/stdin
ln -s /proc/self/fd/1 /dev/stdout
echo "Linux $(uname -r)"
xargs -0 /program </arguments
echo "Exit status $?"
reboot -fn
END
chmod +x first/init root/init
(cd first && find . | cpio --quiet -o -H newc -R 0:0) >first.cpio
mke2fs -q -t ext4 -O ^has_journal -d root root.img 512M >/dev/null

timeout 900 qemu-system-x86_64 -accel tcg -M pc -cpu qemu64 -m 1024 -nodefaults -no-user-config -nic none \
  -display none -no-reboot -serial stdio -drive file=root.img,format=raw,if=virtio,cache=unsafe \
  -kernel "$cache/vmlinuz" -initrd first.cpio \
  -append "console=ttyS0 quiet loglevel=1 panic=-1 no_timer_check cryptomgr.notests" </dev/null
