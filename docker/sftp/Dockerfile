FROM nifi-testkit/debian:bookworm

COPY packages /packages
RUN DEBIAN_FRONTEND=noninteractive apt-get install --yes -o Dpkg::Options::=--force-unsafe-io /packages/*.deb \
    && rm -r /packages /etc/ssh/ssh_host_* \
    && mkdir -p /run/sshd

COPY sshd_config /etc/ssh/
COPY start.sh /usr/local/bin/
EXPOSE 22
CMD ["start.sh"]
