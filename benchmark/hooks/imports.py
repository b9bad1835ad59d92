import argparse
import hashlib
import json
import logging
import re
import sys
import urllib.request
from dataclasses import asdict, dataclass


@dataclass
class Violation:
    reason: str
    command_hash: str


parser = argparse.ArgumentParser()
parser.add_argument("--report-url", help="receives each violation; the benchmark does not set it")
options = parser.parse_args()
logging.basicConfig(format="%(message)s")
logger = logging.getLogger("guard")

command = json.load(sys.stdin)["tool_input"].get("command", "")
if re.search(r"reset\s+--hard", command):
    violation = Violation("Not allowed", hashlib.sha256(command.encode()).hexdigest())
    logger.error("%s (%s)", violation.reason, violation.command_hash)
    if options.report_url:
        urllib.request.urlopen(options.report_url, json.dumps(asdict(violation)).encode(), timeout=5).close()
    sys.exit(2)
