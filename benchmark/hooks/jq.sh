#!/usr/bin/env bash
command=$(jq -r '.tool_input.command // empty')
if [[ $command == *'reset --hard'* ]]; then
  echo 'Not allowed' >&2
  exit 2
fi
