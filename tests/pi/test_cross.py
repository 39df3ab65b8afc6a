"""The builds for 64-bit and 32-bit Pis, under qemu-user."""

import re
import subprocess

import pytest

from arm import cross_build

# The disassembler, and how it writes a product of four floats at once.
NEON = {
    "arm64": ("aarch64-linux-gnu-objdump", r"\bf(mul|mla)\s+v\d+\.4s"),
    "armhf": ("arm-linux-gnueabihf-objdump", r"\bv(mul|mla|fma)\.f32\s+q\d+"),
}
VECTOR_PRODUCTS_A_LINK = 18


@pytest.mark.parametrize("architecture", NEON)
def test_the_unit_tests_pass(architecture):
    result = subprocess.run(["meson", "test", "-C", cross_build(architecture), "--print-errorlogs",
                             "--timeout-multiplier", "5"], capture_output=True, text=True)
    assert result.returncode == 0, result.stdout
    assert re.search(r"^Ok: +[1-9]", result.stdout, re.MULTILINE)
    assert re.search(r"^Skipped: +0", result.stdout, re.MULTILINE)


@pytest.mark.parametrize("architecture", NEON)
def test_the_matrix_chain_is_neon(architecture):
    objdump, product = NEON[architecture]
    code = subprocess.check_output(
        [objdump, "--disassemble=chain_resolve", cross_build(architecture) / "ringside"], text=True)
    assert len(re.findall(product, code)) >= VECTOR_PRODUCTS_A_LINK, code
