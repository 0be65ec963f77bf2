"""The example clients, and the console on a terminal, against a live `troupe serve`.

Usage: clients_test.py [TEST...]; TROUPE names the program, if it is not build/troupe.
"""
import json
import math
import os
import pty
import re
import subprocess
import sys
import tempfile
import time
import unittest
from itertools import groupby
from pathlib import Path
from typing import Any

SOURCE = Path(__file__).resolve().parents[2]
TROUPE = os.path.abspath(os.environ.get("TROUPE", SOURCE / "build/troupe"))
GODOT_PROJECT = SOURCE / "examples/godot"
PATIENCE_S = 60
TICK_RATE = 30


class Live(unittest.TestCase):
    """Gives each test a folder, and ends whatever the test has started."""

    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.environment = {**os.environ, "HOME": folder.name, "LANG": "en_US.UTF-8",
                            "TROUPE_TOKEN": "open sesame"}

    def start(self, name: str, *command: str | Path, stdin: int = subprocess.DEVNULL,
              **variables: str) -> "subprocess.Popen[bytes]":
        """Its output and its errors go to the file `name`."""
        with open(self.folder / name, "wb") as output:
            process = subprocess.Popen(command, cwd=self.folder, stdin=stdin, stdout=output,
                                       stderr=output, env={**self.environment, **variables})
        self.addCleanup(process.wait)
        self.addCleanup(process.kill)
        return process

    def output(self, name: str) -> str:
        return (self.folder / name).read_text(encoding="utf-8", errors="replace")

    def await_output(self, name: str, text: str) -> str:
        deadline = time.monotonic() + PATIENCE_S
        while text not in (output := self.output(name)):
            # Godot goes on after an error in a script.
            self.assertNotIn("SCRIPT ERROR", output)
            self.assertLess(time.monotonic(), deadline, f"no {text!r} in {output[-2000:]!r}")
            time.sleep(0.02)
        return output

    def run_troupe(self, *arguments: str) -> bytes:
        done = subprocess.run([TROUPE, *arguments], cwd=self.folder, env=self.environment,
                              capture_output=True, timeout=PATIENCE_S, check=False)
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stdout

    def ctl(self, address: str, *requests: str) -> None:
        self.run_troupe("ctl", address, "--timeout", str(PATIENCE_S), *requests)

    def troupe(self, *arguments: str) -> Any:
        return json.loads(self.run_troupe(*arguments, "--json"))

    def serve(self, *options: str) -> str:
        """Serves the yard, and returns the address."""
        self.server = self.start("server", TROUPE, "serve", GODOT_PROJECT / "yard.yaml",
                                 "--listen", "127.0.0.1:0", *options)
        self.await_output("server", "listening on ")
        return self.await_output("server", "\n").split("listening on ")[1].split()[0]

    def await_server(self) -> None:
        self.assertEqual(self.server.wait(PATIENCE_S), 0, self.output("server"))


def at_corner(name: str, at: list[float], corners: list[Any]) -> bool:
    """There, rounding decides which leg of its route a walker faces along."""
    return any(corner["actor"] == name and math.dist((corner["x"], corner["z"]), at[::2]) < 0.01
               for corner in corners)


class Godot(Live):
    def join(self, name: str, address: str, keys: list[tuple[int, str, bool]]) -> None:
        self.start(name, "stdbuf", "-oL", "godot3-server", "--path", GODOT_PROJECT, "--script",
                   SOURCE / "tests/clients/driver.gd", TROUPE_ADDRESS=address,
                   TROUPE_KEYS=json.dumps(keys))
        self.await_output(name, "joined")

    def samples(self, name: str) -> list[Any]:
        output = self.await_output(name, "ended")
        # Before its banner, Godot complains of a home folder that is new.
        played = output.split("Godot Engine")[1].split("ended")[0]
        self.assertEqual(re.findall(r"(?:ERROR|troupe):.*\n.*", played)[:3], [])
        return [json.loads(line) for line in output.splitlines() if line.startswith("{")]

    def compare(self, sample: Any, corners: list[Any]) -> None:
        tick = sample["at_ms"] * TICK_RATE // 1000 - 1
        shown = self.troupe("state", "last", "--rendered", "--tick", str(tick))
        when = f"at {sample['at_ms']} ms"
        self.assertEqual(sample["entities"].keys(), shown["entities"].keys(), when)
        self.assertEqual(sample["open"], {k: v["open"] for k, v in shown["doors"].items()}, when)
        for name, entity in shown["entities"].items():
            figure = sample["entities"][name]
            both = f"{name} {when}: Godot has {figure}, troupe {entity}"
            self.assertLess(math.dist(figure["at"], entity["at"]), 0.01, both)
            self.assertEqual(sorted(figure["clips"]), sorted(entity["clips"]), both)
            if not entity["parent"] and not at_corner(name, entity["at"], corners):
                turn = (figure["facing"] - entity["facing"] + 180) % 360 - 180
                self.assertLess(abs(turn), 2, both)

    def test_shows_what_troupe_rendered_whenever_it_joins(self) -> None:
        address = self.serve("--paused", "--duration", "9")
        self.join("early", address, [(0, "ui_left", True), (2000, "ui_left", False),
                                     (2000, "ui_down", True), (4000, "ui_down", False)])
        # The session waits for each key, however slow Godot is.
        self.await_output("early", "keyed at 0 ms")
        self.ctl(address, "demolish: [2.5, 5.5]", "spawn: fence, like: fence, to: [1.5, 4]",
                 "step", "60")
        self.await_output("early", "keyed at 2000 ms")
        # By then the porter is on the way back with a parcel.
        self.ctl(address, "step", "30")
        self.join("late", address, [])
        self.ctl(address, "place: parcel, to: [2.5, 3.5], face: 45",
                 "place: fence, to: [1.5, 4], face: 90", "step", "30")
        self.await_output("early", "keyed at 4000 ms")
        self.ctl(address, "remove: fence", "resume")
        early, late = self.samples("early"), self.samples("late")
        self.await_server()

        self.assertGreaterEqual(len(early), 88)
        self.assertGreaterEqual(len(late), 58)
        self.assertTrue(any(entity["clips"] for s in early for entity in s["entities"].values()))
        self.assertEqual({len(sample["entities"]) for sample in early}, {5, 6, 7})
        # The fence is 1.5 by 1.2 by 0.1 m, and reaches from its point along its own X.
        shapes = [[1.5, 0, 3.95, 3, 1.2, 4.05], [1.45, 0, 2.5, 1.55, 1.2, 4], []]
        for samples, expected in ((early, shapes), (late, shapes[1:])):
            fence = (s["entities"].get("fence", {}).get("bounds", []) for s in samples)
            boxes = [box for box, _ in groupby([round(x, 2) for x in box] for box in fence)]
            self.assertEqual(boxes[-len(expected):], expected)
        self.assertEqual({sample["open"]["door_1"] for sample in early}, {False, True})
        self.assertEqual([early[-1]["gaps"], late[0]["gaps"]], [[[2.5, 5.5]]] * 2)
        corners = self.troupe(
            "sql", "SELECT actor, value ->> 0 AS x, value ->> 2 AS z FROM routes, json_each(points)"
            " WHERE key BETWEEN 1 AND json_array_length(points) - 2")
        for sample in early + late:
            # What is under way plays on after the last tick, where there is no state to ask for.
            if sample["at_ms"] <= 9000:
                self.compare(sample, corners)

        # Left for about 2 s at 3 m/s from (12.5, 6.5), then down to 0.3 m from the wall at z = 8.
        x, _, z = early[-1]["entities"]["player"]["at"]
        self.assertLess(x, 9)
        self.assertAlmostEqual(z, 7.7, delta=0.01)
        self.assertTrue(self.troupe("replay", "last")["ok"])


class Python(Live):
    def client(self, address: str, *commands: str, **variables: str) -> "subprocess.Popen[bytes]":
        return self.start("client", sys.executable, SOURCE / "examples/client.py", address,
                          *commands, stdin=subprocess.DEVNULL, **variables)

    def test_sends_a_command_and_follows_it_to_the_end(self) -> None:
        address = self.serve()
        client = self.client(address, '{"route": "player", "to": [11.5, 6.5]}')
        self.await_output("client", '"at": [11.5, 0, 6.5]')
        self.ctl(address, "stop")
        self.assertEqual(client.wait(PATIENCE_S), 0)
        self.await_server()
        messages = [json.loads(line) for line in self.output("client").splitlines()]
        cues = [message for message in messages if "cue" in message]
        self.assertEqual([cue["cue"] for cue in cues[:2]], ["hello", "state"])
        self.assertEqual([cue["points"] for cue in cues
                          if cue["cue"] == "move" and cue["actor"] == "player"][0],
                         [[12.5, 0, 6.5], [11.5, 0, 6.5]])
        self.assertEqual([{"tick": message["tick"]} for message in messages if "ack" in message],
                         self.troupe("sql", "SELECT tick FROM inputs WHERE kind = 'route'"))

    def test_fails_when_refused(self) -> None:
        address = self.serve()
        self.assertEqual(self.client(address, '{"cancel": "dogg"}').wait(PATIENCE_S), 1)
        self.assertRegex(self.output("client"), "refused: .*dogg")
        self.assertEqual(self.client(address, TROUPE_TOKEN="wrong").wait(PATIENCE_S), 1)
        self.assertNotIn("hello", self.output("client"))

    def test_fails_when_the_server_dies(self) -> None:
        client = self.client(self.serve())
        self.await_output("client", '"state"')
        self.server.kill()
        self.assertEqual(client.wait(PATIENCE_S), 1)
        self.assertNotIn("Traceback", self.output("client"))


class Console(Live):
    def test_prompts_and_goes_on_after_a_mistake(self) -> None:
        keyboard, terminal = pty.openpty()
        self.addCleanup(os.close, keyboard)
        self.addCleanup(os.close, terminal)
        console = self.start("console", TROUPE, "ctl", self.serve(), stdin=terminal)
        for typed, shown in [("", "troupe> "), ("puase", 'did you mean "pause"'),
                             ("cancel: dogg", "dogg"), ("watch", " move "),
                             ("\npause", "paused at ")]:
            os.write(keyboard, f"{typed}\n".encode())
            self.await_output("console", shown)
        os.write(keyboard, b"quit\n")
        self.assertEqual(console.wait(PATIENCE_S), 0)
        self.assertIsNone(self.server.poll())


if __name__ == "__main__":
    unittest.main()
