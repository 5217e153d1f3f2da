# The user, folder and entry point are those of chrislusf/seaweedfs, for its command "server".
FROM nifi-testkit/debian:bookworm

RUN useradd --uid 1000 --user-group seaweed && install -d -o seaweed /data

COPY weed /usr/bin/
COPY entrypoint.sh /

USER seaweed
WORKDIR /data
EXPOSE 8333
ENTRYPOINT ["/entrypoint.sh"]
