"""`ringside render` for several moments, and `ringctl video`."""

import os
import pty
import signal
import subprocess

import numpy as np
import pytest

from harness import BUILD, PATIENCE, decode, environment, json_lines, render, run, wait_until

TRIANGLE = "--config", "triangle", "--set", "display.size=120x90"
FLAT = """
[render]
background = #ff0000
[camera]
position = 0 0 1
hfov = 90
[node lower_half]
shape = quad
size = 10
position = 0 -5 0
color = #0000ff
lit = false
"""


def test_a_sequence_has_the_pixels_of_its_single_moments(tmp_path):
    run("ringside", "render", *TRIANGLE, "--time", 1, "--until", 2, "--fps", 2,
        "-o", tmp_path / "100%s-%03d.png")
    frames = sorted(tmp_path.iterdir())

    assert [frame.name for frame in frames] == [f"100%s-00{n}.png" for n in range(3)]
    for frame, moment in zip(frames, (1, 1.5, 2)):
        assert np.array_equal(decode(frame.read_bytes()), render(*TRIANGLE, "--time", moment))


def test_a_sheet_runs_in_rows_to_the_end_of_its_script(tmp_path):
    script = [{"at": 5, "cmd": "set", "section": "render", "values": {"background": "#000"}}]
    (tmp_path / "script.jsonl").write_text(json_lines(script))
    run("ringside", "render", *TRIANGLE, "--script", tmp_path / "script.jsonl", "--sheet", "3x2",
        "-o", tmp_path / "sheet.png")
    sheet = decode((tmp_path / "sheet.png").read_bytes())

    assert sheet.shape == (60, 120, 3)
    for moment in range(6):
        top, left = moment // 3 * 30, moment % 3 * 40
        tile = render(*TRIANGLE, "--set", "display.size=40x30", "--time", moment, script=script)
        assert np.array_equal(sheet[top:top + 30, left:left + 40], tile)


@pytest.mark.parametrize("scene, period", [("triangle", 12), ("boxing", 24)])
def test_hours_in_are_as_exact_as_the_first_seconds(scene, period):
    options = "--config", scene, "--set", "display.size=160x90"
    first = render(*options, "--time", 2.625)
    assert np.array_equal(render(*options, "--time", 2.625 + 150 * 100 * period), first)
    assert not np.array_equal(render(*options, "--time", 2.725), first)


def test_the_clock_stops_before_it_overflows():
    assert render("--set", "display.size=16x9", script=[
        {"cmd": "clock", "speed": 100}, {"at": 1e9, "cmd": "clock"}]).shape == (9, 16, 3)


def test_a_picture_is_written_through_a_link_and_stays_private(tmp_path):
    (tmp_path / "real.png").touch(0o600)
    (tmp_path / "link.png").symlink_to("real.png")
    run("ringside", "render", *TRIANGLE, "-o", tmp_path / "link.png")
    assert (tmp_path / "link.png").is_symlink()
    assert (tmp_path / "real.png").stat().st_mode & 0o777 == 0o600
    assert decode((tmp_path / "real.png").read_bytes()).shape == (90, 120, 3)


def test_the_bytes_do_not_depend_on_the_number_of_threads():
    command = "render", "--set", "display.size=160x90", "--time", 3.1, "-o", "-"
    files = {run("ringside", *command, stdin=b"", env=environment(LP_NUM_THREADS=threads)).stdout
             for threads in (0, 1, 5)}
    assert len(files) == 1


@pytest.mark.parametrize("arguments", [
    ("--until", 2, "-o", "one.png"), ("-o", "f%d.png"), ("--sheet", "2x2", "-o", "s.png"),
    ("--time", 3, "--until", 2, "-o", "f%d.png"), ("--until", 2, "--fps", 0, "-o", "f%d.png")])
def test_moments_that_make_no_sense_are_wrong_usage(tmp_path, arguments):
    run("ringside", "render", *arguments, status=2, cwd=tmp_path)
    assert not list(tmp_path.iterdir())


def test_a_long_job_shows_progress_on_a_terminal(tmp_path):
    reader, terminal = pty.openpty()
    with subprocess.Popen([BUILD / "ringside", "render", *TRIANGLE, "--until", "3000",
                           "-o", tmp_path / "%d.png"], stderr=terminal, env=environment()) as job:
        os.close(terminal)
        shown = os.read(reader, 200)
        job.kill()
    os.close(reader)
    assert b"% frame" in shown and b"of 90001" in shown


def frames_of(film):
    """The header's words, and each frame's three planes."""
    header, _, body = film.partition(b"\n")
    words = header.decode().split()
    width, height = int(words[1][1:]), int(words[2][1:])
    small = -(-height // 2), -(-width // 2)
    sizes = np.cumsum([6, width * height, np.prod(small), np.prod(small)])

    frames = np.frombuffer(body, np.uint8).reshape(-1, sizes[-1])
    planes = [np.split(frame, sizes[:-1]) for frame in frames]
    assert all(mark.tobytes() == b"FRAME\n" for mark, *_ in planes)
    return words, [(y.reshape(height, width), u.reshape(small), v.reshape(small))
                   for _, y, u, v in planes]


@pytest.mark.parametrize("size", ["96x64", "33x21"])
def test_video_is_y4m_in_broadcast_colours(start, size):
    film = start(FLAT).ctl("video", "--size", size, "--fps", 20, "--seconds", 0.25, stdin=b"")
    words, frames = frames_of(film.stdout)

    assert words[0] == "YUV4MPEG2" and "F20000:1000" in words
    assert len(frames) == 5
    red, blue = ([int(plane[corner, corner]) for plane in frames[-1]] for corner in (0, -1))
    np.testing.assert_allclose([red, blue], [[81, 90, 240], [41, 240, 110]], atol=1)


def launch_video(daemon, *arguments, **options):
    return subprocess.Popen([BUILD / "ringctl", "--socket", daemon.path, "video", *arguments],
                            env=environment(), **options)


def test_a_reader_that_stalls_holds_up_no_frame_and_may_just_leave(start):
    daemon = start("include = triangle", "display.refresh=60", size="320x240")
    with launch_video(daemon, stdout=subprocess.PIPE) as video:
        video.stdout.read(10)
        frames = daemon.ask("status")["frames"]
        wait_until(lambda: daemon.ask("status")["frames"] > frames + 20)
        video.stdout.close()
        assert video.wait(PATIENCE) == 0


def test_a_film_appears_whole_when_it_is_interrupted_and_keeps_its_size(start, tmp_path):
    daemon = start(FLAT)
    with launch_video(daemon, tmp_path / "film.y4m") as video:
        def written():
            return sum(draft.stat().st_size for draft in tmp_path.glob("film.y4m.*"))

        size = wait_until(written)
        daemon.set("display", size="40x40")
        wait_until(lambda: written() > size + 60_000)
        assert not (tmp_path / "film.y4m").exists()
        video.send_signal(signal.SIGINT)
        assert video.wait(PATIENCE) == 0

    _, frames = frames_of((tmp_path / "film.y4m").read_bytes())
    assert frames[-1][0].shape == (64, 96)
    assert not list(tmp_path.glob("film.y4m.*"))
