#!/bin/bash
set -e
: "${SFTP_USER:?Set SFTP_USER}" "${SFTP_PASSWORD:?Set SFTP_PASSWORD}"

# With NiFi's uid, the user can write to a volume that the two share.
id -- "$SFTP_USER" &> /dev/null || useradd --uid 1000 --create-home -- "$SFTP_USER"
chpasswd <<< "$SFTP_USER:$SFTP_PASSWORD"
[ -e /etc/ssh/host_key ] || ssh-keygen -q -t ecdsa -N '' -f /etc/ssh/host_key

exec /usr/sbin/sshd -D -e
