#!/usr/bin/env bash
IFS= read -r payload
if [[ $payload == *'reset --hard'* ]]; then
  echo 'Not allowed' >&2
  exit 2
fi
