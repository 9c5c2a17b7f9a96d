"""What `render` writes, against a pinhole camera and rays that are worked out here."""

import io
import pickle
import subprocess
import zipfile

import numpy as np
import pytest

from seeing import FLOOR, SCENES, read_video, render, rotate, simulate

EYE, TARGET, FOV = np.array([0.3, -2.0, 0.9]), np.array([0, 0, 0.4]), 35
CAMERA = {"position": EYE.tolist(), "target": TARGET.tolist(), "fov_degrees": FOV}
FORWARD = (TARGET - EYE) / np.linalg.norm(TARGET - EYE)
RIGHT = np.cross(FORWARD, [0, 0, 1]) / np.linalg.norm(np.cross(FORWARD, [0, 0, 1]))
AXES = np.array([RIGHT, np.cross(FORWARD, RIGHT), FORWARD])

# A spinning box that flies behind a fixed one, and out of the picture. Nothing collides.
START, VELOCITY, SPIN = np.array([-0.7, 0.3, 0.5]), np.array([2.6, 0, 0]), np.array([0.5, 0, 0.9])
EDGE, SCREEN, SCREEN_EDGES = 0.16, np.array([0.1, -0.3, 0.5]), np.array([0.3, 0.05, 0.6])
PASSING = {
    "gravity": 0,
    "camera": CAMERA,
    "bodies": {
        "floor": FLOOR,
        "screen": {
            "shape": {"box": SCREEN_EDGES.tolist()},
            "fixed": True,
            "position": SCREEN.tolist(),
        },
        "box": {
            "shape": {"box": EDGE},
            "position": START.tolist(),
            "velocity": VELOCITY.tolist(),
            "spin": SPIN.tolist(),
        },
    },
}


def project(points, size=(832, 480)):
    own = (points - EYE) @ AXES.T
    return (
        np.array(size) / 2 + size[1] / 2 / np.tan(np.radians(FOV / 2)) * own[..., :2] / own[..., 2:]
    )


def rays(pixels, size=(832, 480)):
    """Each reaches a depth of 1."""
    across = (pixels - np.array(size) / 2) * np.tan(np.radians(FOV / 2)) / (size[1] / 2)
    return across @ AXES[:2] + FORWARD


def enter_box(origin, ways, edges):
    """How far along each way it enters a box about zero; infinite where it misses."""
    ends = (np.array([-0.5, 0.5])[:, None, None] * edges - origin) / ways
    near, far = ends.min(0).max(-1), ends.max(0).min(-1)
    return np.where(near <= far, near, np.inf)


def turn_at(time):
    half = np.linalg.norm(SPIN) * time / 2
    return np.array([np.cos(half), *(np.sin(half) * SPIN / np.linalg.norm(SPIN))])


def check_passing_box(tracks, visible):
    ways = rays(tracks[0])
    own = EYE + ways * enter_box(EYE - START, ways, EDGE)[:, None] - START
    assert np.isfinite(own).all() and visible[0].all()
    screened = mistakes = 0
    for frame, time in enumerate(np.linspace(0, 1, len(tracks))):
        middle, undo = START + VELOCITY * time, turn_at(-time)
        points = middle + rotate(turn_at(time), own)
        pixels = project(points)
        assert np.abs(pixels - tracks[frame]).max() < 0.01
        behind = enter_box(EYE - SCREEN, points - EYE, SCREEN_EDGES) < 1
        away = enter_box(rotate(undo, EYE - middle), rotate(undo, points - EYE), EDGE) < 1 - 1e-6
        inside = ((pixels >= 0) & (pixels < [832, 480])).all(1)
        mistakes += (visible[frame] != (inside & ~behind & ~away)).sum()
        screened += (behind & ~away).sum()
    assert mistakes == 0 and screened > 100 and not visible[-1].any()


def wan_tracks(folder):
    return np.load(folder / "out/tracks.npy"), np.load(folder / "out/visibility.npy")


def test_wan_move_tracks_follow_the_material_and_hide(tmp_path):
    simulate(tmp_path, PASSING, 1, 60)
    count = render(tmp_path, "wan-move")["tracks"]
    tracks, visible = wan_tracks(tmp_path)
    assert (tracks.shape, tracks.dtype) == ((1, 81, count, 2), np.float32) and count > 10
    assert (visible.shape, visible.dtype) == ((1, 81, count), bool)
    check_passing_box(tracks[0], visible[0])
    assert read_video(tmp_path / "out/first.png")[0].shape == (1, 480, 832, 3)
    assert "--track_visibility" in (tmp_path / "out/README.txt").read_text()


def test_ati_has_the_same_tracks_times_eight(tmp_path):
    simulate(tmp_path, PASSING, 1, 60)
    count = render(tmp_path, "ati")["tracks"]
    content = pickle.loads(zipfile.ZipFile(tmp_path / "out/tracks.pth").read("archive/data.pkl"))
    array = np.load(io.BytesIO(content))["array"]
    assert (array.shape, array.dtype) == ((count, 121, 1, 3), np.float32)
    assert set(array[..., 2].flat) == {0, 8}
    samples = array[:, :, 0].swapaxes(0, 1) / 8
    check_passing_box(samples[..., :2], samples[..., 2] > 0)


@pytest.mark.parametrize(
    "shape", [{"sphere": 1e-5}, {"box": 3e-4}, {"capsule": [1e-4, 0.05]}, None]
)
def test_a_body_smaller_than_a_pixel_has_a_track(tmp_path, shape):
    place = np.array([0.2013, 0, 0.6007])
    bodies = {
        "large": {"shape": {"sphere": 0.2}, "position": [-0.4, 0, 0.4]},
        "speck": {"shape": shape, "position": place.tolist(), "velocity": [0, 0, -0.3]},
        "hidden": {
            "shape": {"sphere": 1e-4},
            "position": (EYE + 1.3 * ([-0.4, 0, 0.4] - EYE)).tolist(),
        },
    }
    simulate(tmp_path, {"gravity": 0, "camera": CAMERA, "bodies": bodies}, 1)
    assert "hidden has no tracks" in render(tmp_path, "wan-move")["warnings"][0]
    tracks, visible = wan_tracks(tmp_path)
    own = np.linalg.norm(tracks[0, 0] - project(place), axis=1) < 12
    fall = project(place - [0, 0, 0.3]) - project(place)
    assert own.any() and visible[0, :, own].mean() > 0.9
    assert np.abs(tracks[0, -1, own] - tracks[0, 0, own] - fall).max() < 0.5


def test_tracks_of_a_soft_body_keep_to_its_points(tmp_path):
    """It is sheared evenly, so any point of its surface has a closed form."""
    rest = simulate(tmp_path, SCENES["soft"] | {"camera": CAMERA}, 0)["it.points"][0]
    shear = np.array([[0, 0, 0.8], [0, 0, 0], [0, 0, 0.3]])
    np.savez(tmp_path / "motion.npz", t=[0, 1], **{"it.points": [rest, rest + rest @ shear.T]})
    render(tmp_path, "wan-move")
    tracks = wan_tracks(tmp_path)[0][0]
    ways = rays(tracks[0])
    points = EYE + ways * enter_box(EYE - [0, 0, 0.2], ways, 0.2)[:, None]
    assert np.abs(project(points + 0.5 * points @ shear.T) - tracks[40]).max() < 0.05


def true_nearness(time, size):
    pixels = np.indices(size[::-1]).reshape(2, -1).T[:, ::-1] + 0.5
    ways, undo = rays(pixels, size), turn_at(-time)
    box = enter_box(rotate(undo, EYE - START - VELOCITY * time), rotate(undo, ways), EDGE)
    solids = 1 / np.minimum(box, enter_box(EYE - SCREEN, ways, SCREEN_EDGES))
    return np.maximum(solids, -ways[:, 2] / EYE[2]).reshape(size[::-1])


def test_vace_depth_is_stretched_nearness(tmp_path):
    simulate(tmp_path, PASSING, 1)
    render(tmp_path, "vace", "--size", "208x120")
    depth, stream = read_video(tmp_path / "out/depth.mp4")
    assert depth.shape == (81, 120, 208, 3) and stream["r_frame_rate"] == "16/1"
    assert np.ptp(depth, axis=3).max() <= 1
    for frame in (0, 16, 48):
        true = true_nearness(frame / 80, (208, 120))
        error = np.abs(depth[frame, ..., 0] - 255 * (true - true.min()) / np.ptp(true))
        assert np.quantile(error, 0.995) < 6
    mask = read_video(tmp_path / "out/mask.mp4")[0]
    assert mask.shape == depth.shape and mask.min() == 255


def test_a_photograph_is_the_first_frame(tmp_path):
    """It is too wide, so its green and blue margins are cut off."""
    simulate(tmp_path, PASSING, 1)
    photograph = np.zeros((120, 400, 3), np.uint8)
    photograph[:, :80, 1], photograph[:, 80:320, 0], photograph[:, 320:, 2] = 255, 200, 255
    (tmp_path / "photo.ppm").write_bytes(b"P6 400 120 255\n" + photograph.tobytes())
    subprocess.check_call(["ffmpeg", "-v", "error", "-i", "photo.ppm", "p.jpg"], cwd=tmp_path)
    name = "-my: photo%d; $x.jpg"
    (tmp_path / "p.jpg").rename(tmp_path / name)
    render(tmp_path, "vace", "--size", "104x60", f"--image={name}")
    first, depth, mask = (
        read_video(tmp_path / "out" / own)[0] for own in ("first.png", "depth.mp4", "mask.mp4")
    )
    assert np.abs(np.stack([first[0], depth[0]]) - np.array([200, 0, 0])).max() < 8
    assert mask[0].max() == 0 and mask[1:].min() == 255 and np.ptp(depth[1], axis=2).mean() < 2


def test_tracking_points_keep_their_first_colours(tmp_path):
    size = 720, 480
    simulate(tmp_path, PASSING, 0.25)
    render(tmp_path, "tracking")
    video, stream = read_video(tmp_path / "out/tracking.mp4")
    assert video.shape == (49, 480, 720, 3) and stream["codec_name"] == "h264"
    x, y = ((np.indices((70, 70)).reshape(2, -1).T + 0.5) * size / 70).astype(int).T
    near = true_nearness(0, size)[y, x]
    low, high = np.percentile(near, [2, 98])
    colours = 255 * np.stack([x / 720, y / 480, np.clip((near - low) / (high - low), 0, 1)], 1)
    assert np.median(np.abs(video[0, y, x] - colours), 0).max() < 12
    assert np.median(video[0, y[:-1], (x[:-1] + 5) % 720]) < 10
    first, later = (project(START + VELOCITY * t, size).astype(int) for t in (0, 0.125))
    patch = video[24, later[1] - 12 : later[1] + 12, later[0] - 12 : later[0] + 12, 0]
    assert abs(np.percentile(patch, 90) - 255 * first[0] / 720) < 15 and later[0] > first[0] + 80


def test_mp4_plays_in_real_time_with_smooth_edges_and_a_shadow(tmp_path):
    ball = {"kind": "particle", "shape": {"sphere": 0.15}, "position": [-0.3, 0, 0.4]}
    bodies = {"floor": FLOOR, "ball": ball | {"velocity": [1, 0, 0]}}
    simulate(tmp_path, {"gravity": 0, "camera": CAMERA, "bodies": bodies}, 0.5)
    render(tmp_path, "mp4", "--size", "416x240")
    video, stream = read_video(tmp_path / "out")
    assert video.shape == (16, 240, 416, 3) and stream["r_frame_rate"] == "30/1"
    for frame in (0, 15):
        blue = np.argwhere(video[frame, ..., 2].astype(int) - video[frame, ..., 0] > 50)
        middle = project(np.array([-0.3 + frame / 30, 0, 0.4]), (416, 240))
        assert np.abs(blue.mean(0)[::-1] + 0.5 - middle).max() < 1
    render(tmp_path, "png", "--size", "416x240")
    picture = read_video(tmp_path / "out")[0][0].astype(int)
    grey = picture[..., 2] - picture[..., 0] < 15
    assert (grey & (picture[..., 0] < 190)).sum() > 200  # the shadow
    assert len(np.unique(picture[picture[..., 2] - picture[..., 0] > 90, 2])) > 40  # shading
    rim = ~grey & (picture[..., 0] > 120)
    assert 40 < rim.sum() < 400
