#!/usr/bin/env python3
"""Sends `troupe serve` some commands or queries, and prints what comes until the session ends.

    examples/client.py 127.0.0.1:7878 '{"route": "ann", "to": [3, 4]}'
    examples/client.py 127.0.0.1:7878 '{"query": "path", "from": "ann", "to": [3, 4]}'
"""
import json
import os
import socket
import sys


def main(address: str = "127.0.0.1:7878", *commands: str) -> None:
    host, _, port = address.rpartition(":")
    token = os.environ.get("TROUPE_TOKEN")
    requests = [{"token": token}] if token else []
    requests += [{"subscribe": "cues"}, *map(json.loads, commands)]
    acks = set()
    # A live server sends a heartbeat four times a second, so silence means trouble.
    with socket.create_connection((host.strip("[]"), int(port)), timeout=10) as server:
        server.sendall("".join(json.dumps(request) + "\n" for request in requests).encode())
        for message in map(json.loads, server.makefile("rb")):
            if "error" in message:
                sys.exit(f"refused: {message['error']!r}")
            if "ack" in message:
                acks.add(message["ack"])
            # An outcome names its command by the number in the acknowledgement.
            if "reason" in message and message.get("command") in acks:
                print(f"{message['outcome']}: {message['reason']!r}", file=sys.stderr)
            if message.get("cue") == "end":
                return
            if message.get("cue") != "clock":
                print(json.dumps(message), flush=True)
    sys.exit("the server closed the connection")


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except (OSError, ValueError) as error:
        sys.exit(f"client.py: {error}")
