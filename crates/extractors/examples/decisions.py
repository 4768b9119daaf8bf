#!/usr/bin/env python3
"""An extractor for `dream run --extractor`: keeps each line of a person that starts with "Decision:"."""

import json
import sys

MARK = "Decision:"


def main() -> None:
    for line in sys.stdin.buffer:
        session = json.loads(line)
        for event in session["events"]:
            if event["type"] != "person":
                continue
            for said in event["text"].splitlines():
                if said.startswith(MARK):
                    citation = {"session": session["id"], "event": event["index"]}
                    print(json.dumps({"kind": "fact", "text": said.removeprefix(MARK), "evidence": [citation]}))


if __name__ == "__main__":
    main()
