#!/bin/sh
if [ "$1" = server ]; then
  shift
  set -- server -dir=/data "$@"
fi
exec weed -logtostderr=true "$@"
