#!/usr/bin/env -S uv run --script
# /// script
# requires-python = ">=3.8"
# dependencies = []
# ///
import json
import re
import sys
from pathlib import Path

tool_input = json.load(sys.stdin)["tool_input"]
if re.search(r"reset\s+--hard", tool_input.get("command", "")) or Path(tool_input.get("file_path", "")).name == ".env":
    print("Not allowed", file=sys.stderr)
    sys.exit(2)
