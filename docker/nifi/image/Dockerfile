# The user, folders, volumes and entry point are those of apache/nifi, so that what works here works there.
FROM nifi-testkit/debian:bookworm

ENV JAVA_HOME=/usr/lib/jvm/jdk \
    PATH=/usr/lib/jvm/jdk/bin:/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin \
    LANG=C.UTF-8 \
    NIFI_BASE_DIR=/opt/nifi \
    NIFI_HOME=/opt/nifi/nifi-current \
    NIFI_LOG_DIR=/opt/nifi/nifi-current/logs

RUN useradd --uid 1000 --user-group --create-home --shell /bin/bash nifi \
    && mkdir -p $NIFI_HOME \
    && cd $NIFI_HOME \
    && mkdir conf logs state nar_extensions python_extensions \
      content_repository database_repository flowfile_repository provenance_repository \
    && chown -R nifi:nifi $NIFI_BASE_DIR

COPY packages /packages
RUN DEBIAN_FRONTEND=noninteractive apt-get install --yes -o Dpkg::Options::=--force-unsafe-io /packages/*.deb \
    && rm -r /packages

COPY jdk $JAVA_HOME
COPY --chown=nifi:nifi lib $NIFI_HOME/lib
COPY --chown=nifi:nifi python $NIFI_HOME/python
COPY --chown=nifi:nifi conf $NIFI_HOME/conf
COPY --chown=nifi:nifi scripts $NIFI_BASE_DIR/scripts

VOLUME $NIFI_HOME/conf $NIFI_HOME/logs $NIFI_HOME/state $NIFI_HOME/nar_extensions $NIFI_HOME/python_extensions \
    $NIFI_HOME/content_repository $NIFI_HOME/database_repository $NIFI_HOME/flowfile_repository \
    $NIFI_HOME/provenance_repository

USER nifi
WORKDIR $NIFI_HOME
ENTRYPOINT ["../scripts/start.sh"]
