# The user, folders and command are those of apache/kafka, so that what works here works there.
FROM nifi-testkit/debian:bookworm

ENV PATH=/usr/lib/jvm/jdk/bin:/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin LANG=C.UTF-8

RUN useradd --uid 1000 --user-group --create-home appuser \
    && install -d -o appuser /opt/kafka/config /mnt/shared/config /var/lib/kafka/data

COPY jdk /usr/lib/jvm/jdk
COPY libs /opt/kafka/libs
COPY docker /etc/kafka/docker

USER appuser
EXPOSE 9092
CMD ["/etc/kafka/docker/run"]
