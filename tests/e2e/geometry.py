"""The tests' own arithmetic, in doubles: 4x4 matrices for column vectors, and degrees."""

import numpy as np


def turn(axis, degrees):
    """Counter-clockwise, as seen from the tip of "x", "y" or "z"."""
    a, b = (("xyz".index(axis) + step) % 3 for step in (1, 2))
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    matrix = np.eye(4)
    matrix[[a, a, b, b], [a, b, a, b]] = cos, -sin, sin, cos
    return matrix


def euler(degrees, order="xyz"):
    """About the fixed axes, first to last."""
    return product(turn(axis, degrees["xyz".index(axis)]) for axis in order)


def move(*offset):
    matrix = np.eye(4)
    matrix[:3, 3] = offset
    return matrix


def stretch(*factors):
    return np.diag([*factors, 1.0])


def product(matrices):
    """Each later one on the left."""
    result = np.eye(4)
    for matrix in matrices:
        result = matrix @ result
    return result


def apply(matrix, point):
    return matrix[:3, :3] @ point + matrix[:3, 3]


def in_memory_order(matrix):
    return matrix.T.flatten().tolist()


def chain_product(chain):
    return product(np.reshape(link["matrix"], (4, 4)).T for link in chain)


def unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def degrees_between(a, b):
    return np.degrees(np.arctan2(np.linalg.norm(np.cross(a, b), axis=-1), (a * b).sum(axis=-1)))


def rotation_of(matrix):
    """The 3x3 rotation that is nearest to a matrix, which may also stretch."""
    left, _, right = np.linalg.svd(matrix[:3, :3])
    return left @ right


def degrees_apart(a, b):
    """Of two rotations, as 3x3 or 4x4 matrices."""
    return np.degrees(2 * np.arcsin(min(np.linalg.norm(a[:3, :3] - b[:3, :3]) / 8 ** 0.5, 1)))


def quaternion_of(matrix):
    """As x, y, z, w: the eigenvector that the rotation leaves alone in Davenport's matrix."""
    m = rotation_of(matrix)
    axis = np.array([[m[2, 1] - m[1, 2], m[0, 2] - m[2, 0], m[1, 0] - m[0, 1]]])
    return np.linalg.eigh(np.block([[m + m.T - np.trace(m) * np.eye(3), axis.T],
                                    [axis, np.trace(m).reshape(1, 1)]]))[1][:, -1]


def project(seen, hfov, width, height):
    """The pixel of a point in the camera's frame."""
    focal = width / 2 / np.tan(np.radians(hfov) / 2)
    return np.array([width / 2 - focal * seen[0] / seen[2], height / 2 + focal * seen[1] / seen[2]])


def assert_near(actual, expected, tolerance=1e-5):
    np.testing.assert_allclose(actual, expected, rtol=0, atol=tolerance, equal_nan=False)
