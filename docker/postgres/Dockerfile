FROM nifi-testkit/debian:bookworm

ENV LANG=C.UTF-8 PGDATA=/var/lib/postgresql/data \
    PATH=/usr/lib/postgresql/15/bin:/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin

COPY packages /packages
# The database is initialized here, which keeps that second out of every test. Only the server's socket is trusted.
RUN mkdir -p /etc/postgresql-common/createcluster.d \
    && echo 'create_main_cluster = false' > /etc/postgresql-common/createcluster.d/none.conf \
    && DEBIAN_FRONTEND=noninteractive apt-get install --yes -o Dpkg::Options::=--force-unsafe-io /packages/*.deb \
    && rm -r /packages /etc/ssl/private/* \
    && runuser -u postgres -- initdb --no-sync --auth-local=trust --auth-host=scram-sha-256

COPY start.sh /usr/local/bin/
USER postgres
EXPOSE 5432
STOPSIGNAL SIGINT
ENTRYPOINT ["start.sh"]
CMD ["postgres"]
