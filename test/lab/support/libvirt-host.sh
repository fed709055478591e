#!/bin/bash
# One KVM host for a test: the first process of its own mount and process namespaces. It takes
# commands on standard input. When that closes, the kernel ends the daemons and guests, and drops
# their files, even if the test was killed.
set -eu
folder=$1
PATH=/usr/sbin:/usr/bin:/sbin:/bin

for path in /run /var/lib /var/cache /var/log; do mount -t tmpfs -o mode=755 none "$path"; done
mount -t tmpfs -o mode=755 none /etc/libvirt
mkdir /run/sshd
# The daemons need accounts that only their service packages create.
printf '%s\n' 'root:*:0:0::/run:/bin/sh' 'sshd:*:100:65534::/run/sshd:/bin/false' \
  'libvirt-qemu:*:64055:64055::/:/bin/false' 'nobody:*:65534:65534::/:/bin/false' >/run/passwd
printf '%s\n' 'root:*:0:' 'libvirt-qemu:*:64055:' 'nogroup:*:65534:' >/run/group
echo 'root:*:1::::::' >/run/shadow
for file in passwd group shadow; do mount --bind "/run/$file" "/etc/$file"; done

# The folder admits its owner alone, so the sockets need not.
cat >/etc/libvirt/libvirtd.conf <<END
unix_sock_dir = "$folder"
unix_sock_rw_perms = "0777"
auth_unix_rw = "none"
auth_unix_ro = "none"
END
cat >/etc/libvirt/qemu.conf <<END
user = "nobody"
group = "nogroup"
security_driver = "none"
stdio_handler = "file"
cgroup_controllers = []
namespaces = []
remember_owner = 0
END

# Guests are emulated, so that the results are the same with and without KVM.
if [ -e /dev/kvm ]; then
  install -m 000 /dev/null /run/no-kvm
  mount --bind /run/no-kvm /dev/kvm
fi
for part in node cpu; do mount --bind "$folder/$part" "/sys/devices/system/$part"; done

while read -r command argument; do
  case $command in
    start) libvirtd -p /run/libvirtd.pid </dev/null & daemon=$! ;;
    signal) kill "-$argument" "$daemon" ;;
    kill) kill -KILL "$daemon"; wait "$daemon" || true ;;
    sshd) "$argument" -D -e -f "$folder/sshd_config" </dev/null & ;;
  esac
  echo "done $command"
done
