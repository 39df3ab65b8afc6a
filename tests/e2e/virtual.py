"""Scripts answered on their own clock, by tests/virtual_clock.c."""

import json

import numpy as np

from harness import BUILD, environment, json_lines, run


class Outcome:
    """Of a script in which every request must succeed. The figure is called red."""

    def __init__(self, config, requests):
        script = json_lines(sorted(requests, key=lambda request: request["at"]))
        lines = run("tests/virtual_clock", config, stdin=script, env=environment(
            RINGSIDE_IMPORTER=BUILD / "ringside-import")).stdout.splitlines()
        answers = [json.loads(line) for line in lines]
        self.events = [(answer["event"], round(answer["time"], 6))
                       for answer in answers if "event" in answer]
        self.replies = [answer for answer in answers if "event" not in answer]
        assert not [reply for reply in self.replies if not reply["ok"]][:1]

        places = [reply["places"] for reply in self.replies if "places" in reply]
        self.paths = {joint: np.array([look[joint] for look in places])
                      for joint in (places[0] if places else ())}

    def __getitem__(self, joint):
        """Its position at each look."""
        return self.paths[joint]

    def pose(self, look):
        return {joint: path[look] for joint, path in self.paths.items()}

    def all(self):
        """[look, joint, xyz]"""
        return np.stack(list(self.paths.values()), axis=1)


def plain(value):
    return value.round(6).tolist() if isinstance(value, np.ndarray) else value


def landmarks(at, points, layout="mediapipe33", **arguments):
    return {"at": at, "cmd": "landmarks", "figure": "red", "layout": layout,
            **{name: plain(value) for name, value in {"points": points, **arguments}.items()}}


def feed(frames, rate, layout="mediapipe33", start=0, **arguments):
    return [landmarks(round(start + index / rate, 6), points, layout, **arguments)
            for index, points in enumerate(frames)]


def looks(times):
    return [{"at": round(float(time), 6), "look": "red"} for time in times]


def each_frame(seconds, start=0):
    return looks(start + np.arange(round(seconds * 60)) / 60)
