#!/bin/bash
# NiFi over plain HTTP has no login, so it answers only inside the container until NIFI_WEB_HTTP_HOST says otherwise.
set -e
sed -i "s|^nifi.web.http.host=.*|nifi.web.http.host=${NIFI_WEB_HTTP_HOST:-127.0.0.1}|" conf/nifi.properties
exec java -Xmx512m -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -cp 'conf:lib/*' \
  -Dnifi.properties.file.path=conf/nifi.properties \
  -Dsun.net.http.allowRestrictedHeaders=true \
  -Djava.protocol.handler.pkgs=sun.net.www.protocol \
  -Djava.awt.headless=true \
  org.apache.nifi.NiFi
